// `cstereo live`: its flags, and the life of its three stages.
#include <exception>
#include <future>

#include "apps/cstereo/common/calibration_flags.h"
#include "apps/cstereo/common/option_flags.h"
#include "apps/cstereo/common/signals.h"
#include "apps/cstereo/common/source_flags.h"
#include "apps/cstereo/common/streams.h"
#include "apps/cstereo/live/corrected_rig.h"
#include "apps/cstereo/live/display.h"
#include "apps/cstereo/live/saving.h"
#include "cstereo/io.h"
#include "lib/io/files.h"

namespace cstereo {
namespace app {
namespace live {
namespace {

// Two being matched, one in each other stage, and the one on the screen.
constexpr int kResults = 5;

struct Request {
  CaptureOptions capture;
  Strings calibration_paths;
  Saving::Paths saving;
  Display::Parts display;
  std::string overlay, saved_calibration;
  std::unique_ptr<web::Access> web;
  std::function<void()> on_first_result;
  int frames = 0;
  bool headless = false, loop = false, paced = false;
};

void declare(CommandLine& line, Request& request) {
  line.add("frames", "N", "stop after this many pairs", [&](const std::string& text) {
    request.frames = parse_int("--frames", text);
    if (request.frames < 1) throw UsageError("--frames is " + text + ", but must be 1 or more");
  });
  line.add_switch("headless", "print the statistics instead of opening a window",
                  &request.headless);
  line.add("web", "[ADDRESS:]PORT", "serve a page for a browser instead of opening a window",
           [&](const std::string& text) { request.web.reset(new web::Access(text)); });
  line.add_switch("loop", "play a file again and again", &request.loop);
  line.add_switch("paced", "play a file at its own rate when headless too", &request.paced);
  Saving::declare(line, request.saving);
  line.add("overlay", "FILE|PIPELINE", "send the picture to a video file or a GStreamer sink",
           &request.overlay);
  line.add_choice("view", {"overlay", "map", "pair"}, "what to show (overlay)",
                  [&](int index) { request.display.screen.view = static_cast<View>(index); });
  line.add("snapshots", "FOLDER", "where the s key saves (.)", &request.display.snapshot_folder);
  line.add("save-calibration", "FILE", "at the end, write the rig as self-calibration has it",
           &request.saved_calibration);
}

void adopt_data_set(CaptureOptions& capture, CalibrationFlags& calibration) {
  const std::string& folder = capture.sources.front();
  if (capture.sources.size() != 1 || !support::is_folder(folder)) return;
  const CalibrationHints& hints = calibration.hints;
  const DataSet set = list_sequence(folder, hints.left_camera, hints.right_camera);
  capture.open_folder = [set](const std::string&) { return play(set); };
  calibration.default_to(*set.pairs.front().sequence);
}

// The text itself, which may be a path, and each `location` in it, as it may be a pipeline.
Strings files_named_in(const std::string& text) {
  const std::string key = "location=";
  Strings files = {text};
  for (std::size_t at = text.find(key); at != std::string::npos; at = text.find(key, at)) {
    at += key.size();
    const bool quoted = text[at] == '"';
    at += quoted;
    files.push_back(text.substr(at, text.find_first_of(quoted ? "\"" : " \t\n", at) - at));
  }
  return files;
}

// A filesink empties its file as it starts.
void require_inputs_spared(const std::string& sink, const Strings& inputs) {
  for (const std::string& output : files_named_in(sink)) {
    for (const std::string& input : inputs) {
      for (const std::string& file : files_named_in(input)) {
        if (support::has_content(file) && support::same_file(file, output)) {
          throw UsageError("--overlay would replace the input " + file);
        }
      }
    }
  }
}

std::unique_ptr<VideoWriter> open_video(const Request& request) {
  if (request.overlay.empty()) return nullptr;
  std::unique_ptr<VideoWriter> video(new VideoWriter(request.overlay));
  if (!video->writes_file()) return video;
  require_new(request.overlay);
  const std::string& recording = request.saving.recording;
  if (support::name_of(recording) == support::name_of(request.overlay) &&
      support::same_file(support::folder_of(recording), support::folder_of(request.overlay))) {
    throw UsageError("--record and --overlay are the same file");
  }
  return video;
}

// Keeps the first failure. Any failure stops the matching, after which the other stages drain.
class Failure {
 public:
  explicit Failure(Matching& matching) : matching_(matching) {}

  void guard(const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      const std::lock_guard<std::mutex> lock(mutex_);
      if (!first_) first_ = std::current_exception();
      matching_.stop();
    }
  }

  void rethrow() const {
    if (first_) std::rethrow_exception(first_);
  }

 private:
  Matching& matching_;
  std::mutex mutex_;
  std::exception_ptr first_;
};

void run_stages(Matching& matching, Saving& saving, Display& display, CorrectedRig& rig,
                Failure& failure, std::function<void()> on_first_result) {
  Channel spare, matched, saved;
  for (int i = 0; i < kResults; ++i) spare.push(std::unique_ptr<Result>(new Result));
  const auto start = [&failure](const std::function<void()>& work, Channel& output) {
    return std::async(std::launch::async, [work, &output, &failure] {
      failure.guard(work);
      output.close();
    });
  };
  std::future<void> stages[2];  // Their destructors wait for the threads.
  failure.guard([&] {
    stages[0] = start([&] { matching.run(spare, matched); }, matched);
    stages[1] = start([&] { saving.run(matched, saved); }, saved);
    while (!saved.drained()) {
      if (support::interrupted()) matching.stop();
      std::unique_ptr<Result> next = saved.pop(kPollInterval);
      if (next) rig.follow(next->frame);
      if (next && on_first_result) {
        on_first_result();
        on_first_result = nullptr;
      }
      std::unique_ptr<Result> done = display.step(std::move(next));
      if (done) spare.push(std::move(done));
    }
  });
}

void run(Request& request, const Options& options, const Calibration* calibration) {
  support::catch_signals();
  never_wait_for_stderr();
  CorrectedRig corrected(request.saved_calibration, options, calibration);
  const std::unique_ptr<VideoWriter> video = open_video(request);
  require_inputs_spared(request.overlay, request.capture.sources);
  require_inputs_spared(request.overlay, request.calibration_paths);
  require_inputs_spared(request.overlay, {options.mask});
  const std::unique_ptr<Window> window(
      request.headless || request.web
          ? nullptr
          : new Window("cstereo live", "add --headless, and --overlay to see the picture"));
  Saving saving(request.saving, options);

  Pipeline pipeline(options, Pipeline::Mode::Live, read_mask);
  results::fit_range_to(results::files_in(request.saving.folders, request.saving.formats, "0"),
                        pipeline);
  if (calibration) pipeline.set_rig(*calibration);
  for (const Rig& rig : calibration ? calibration->rigs() : std::vector<Rig>()) {
    if (rig.width > 0) request.capture.calibrated_sizes.push_back({{rig.width, rig.height}});
  }
  request.capture.allow_repeats = !options.health_check;
  request.capture.device_memory =
      pipeline.options().backend == Backend::Cuda && request.saving.recording.empty();
  request.capture.loop = request.loop;
  request.capture.paced = request.paced || !request.headless;
  const Options in_force = pipeline.options();
  const unsigned images = window || video ? Frame::kLeft | Frame::kRight | Frame::kColour : 0;
  Matching matching(request.capture, std::move(pipeline),
                    Frame::kDisparity | images | results::needs_of(request.saving.folders),
                    request.frames, [&](const Options& next) {
                      require_metric_for(next, calibration);
                      saving.require_fit(next);
                    });

  std::unique_ptr<web::View> browser;
  if (request.web) {
    browser.reset(
        new web::View(*request.web, in_force, [&](const OptionRow& row, const std::string& value) {
          return matching.change_options([&](Options& next) { row.set(next, value); }).get();
        }));
    print_line("Open " + browser->url());
  }

  request.display.screen.opacity = options.opacity;
  request.display.window = window.get();
  request.display.video = video.get();
  request.display.browser = browser.get();
  request.display.prints_status = request.headless;
  request.display.two_sources = request.capture.sources.size() == 2;
  Display display(request.display, matching);

  Failure failure(matching);
  run_stages(matching, saving, display, corrected, failure, request.on_first_result);
  failure.guard([&] { corrected.save(); });
  if (video) failure.guard([&] { video->finish(); });
  if (display.statistics().pairs() > 0) {
    print_line(display.statistics().summary(matching.source().counts));
  }
  failure.rethrow();
}

}  // namespace
}  // namespace live

int run_live(const Strings& arguments) {
  CommandLine line(
      "live --source SOURCE [--source SOURCE] [options]",
      "Shows the depth that a stereo camera or video sees. In the window, h lists the keys.");
  const SourceFlags source_flags(line);
  CalibrationFlags calibration_flags(line);
  live::Request request;
  live::declare(line, request);
  const OptionFlags option_flags(line);
  // The stray word is not repeated: it may be a URL with a password.
  if (!line.parse(arguments).empty()) {
    throw UsageError(
        "live takes only options: name the source with --source, and quote a pipeline");
  }
  request.capture = source_flags.options();
  live::adopt_data_set(request.capture, calibration_flags);
  const Options options = option_flags.options();
  const std::shared_ptr<const Calibration> calibration = calibration_flags.load();
  request.calibration_paths = calibration_flags.files();
  require_metric_for(options, calibration.get());
  require_metric_for(request.saving.folders, calibration.get());
  option_flags.require_saving_possible();
  request.on_first_result = [&] { option_flags.save_config(); };
  live::run(request, options, calibration.get());
  return 0;
}

}  // namespace app
}  // namespace cstereo
