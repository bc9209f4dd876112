#include "cstereo/pipeline.h"

#include <algorithm>
#include <exception>
#include <tuple>
#include <utility>

#include "cstereo/option_table.h"
#include "lib/base/image_checks.h"
#include "lib/pipeline/access.h"
#include "lib/pipeline/frame_pool.h"
#include "lib/pipeline/gpu_queue.h"
#include "lib/pipeline/health/cameras.h"
#include "lib/pipeline/health/monitor.h"
#include "lib/pipeline/health/row_error.h"
#include "lib/pipeline/navigation/navigator.h"
#include "lib/pipeline/navigation/plan.h"
#include "lib/pipeline/overlay/painter.h"
#include "lib/pipeline/overlay/scene_range.h"
#include "lib/pipeline/overlay/under.h"
#include "lib/pipeline/self_calibration/calibrator.h"
#include "lib/rig/rectifier.h"

namespace cstereo {
namespace pipeline {
namespace {

constexpr double kSecondNs = 1e9;
constexpr int kMostInFlight = 4;
static_assert(kMostInFlight <= self_calibration::kDelay, "a result is due before its pair is done");

bool follows_on(const TimedPair& pair, std::int64_t last_time_ns) {
  const double step_ns = static_cast<double>(pair.time_ns) - static_cast<double>(last_time_ns);
  return !pair.after_cut && step_ns >= 0 && step_ns <= std::max(kSecondNs, 2.0 * pair.period_ns);
}

// A camera that stalls or reconnects is still where it was on its robot.
bool is_another_mount(const TimedPair& pair, const Options& options) {
  if (pair.origin == TimedPair::Origin::Stills && !options.temporal) return true;
  return pair.after_cut && pair.origin != TimedPair::Origin::Capture;
}

bool same(const Rectification& a, const Rectification& b) {
  const auto fields = [](const RectifiedGeometry& g) {
    return std::tie(g.width, g.height, g.focal_px, g.focal_y_px, g.left_cx_px, g.right_cx_px,
                    g.cy_px, g.baseline_m);
  };
  return a.maps == b.maps && fields(a.geometry()) == fields(b.geometry());
}

bool need_another_engine(const Options& a, const Options& b) {
  return std::any_of(option_table().begin(), option_table().end(), [&](const OptionRow& row) {
    return row.of_matcher && row.get(a) != row.get(b);
  });
}

OverlayStyle without_defaults(OverlayStyle style, const Frame& frame) {
  if (style.width == 0) {
    style.width = frame.geometry.width;
    style.height = frame.geometry.height;
  }
  if (style.far_px == style.near_px) {
    style.far_px = frame.options.min_disparity;
    style.near_px = style.far_px + std::max(frame.options.disparities - 1, 1);
  }
  if (style.opacity < 0) style.opacity = frame.options.opacity;
  return style;
}

// A pair between submit() and receive().
struct Job {
  Frame frame;
  std::shared_ptr<FrameBuffers> buffers;
  FrameImages images;
  unsigned outputs = 0;  // As they were asked for.
  bool watched = false, checked = false;
  self_calibration::Role role = self_calibration::Role::None;
  bool matched = false, paints_on_cpu = false;
  bool sets_colours = false;  // The overlays' colours are fitted to its map.
  unsigned under_overlay = 0;

  // Its pixels have a bearing on the next pair, which therefore cannot start until it is complete.
  bool feeds_back = false;

  bool complete = false;
  std::exception_ptr error;
};

}  // namespace
}  // namespace pipeline

// Hidden, or its member templates would inherit CSTEREO_API.
struct __attribute__((visibility("hidden"))) Pipeline::State {
  State(Mode given, const Options& first)
      : mode(given), processor(first), health(mode), cameras(mode) {
    jobs.reserve(pipeline::kMostInFlight);
  }

  const Mode mode;
  Processor processor;
  EngineSetup setup;
  Options options;  // Its backend is never Auto, and it has no maps.
  pipeline::Notices notices;
  Rectifier rectifier;
  pipeline::HealthMonitor health;
  pipeline::CameraMonitor cameras;
  pipeline::FramePool pool;
  std::int64_t last_time_ns = 0;
  TimedPair::Origin last_origin = TimedPair::Origin::Camera;
  MaskReader read_mask;
  pipeline::NavigationSetup navigation;
  pipeline::Navigator navigator;

  // The stages, and what they were made for. They are null until there is a size.
  std::unique_ptr<pipeline::Stages> stages;
  Rectification rectification;
  int width = 0, height = 0;
  std::unique_ptr<self_calibration::Calibrator> calibrator;  // Null until the rig's first pair.
  bool resized = false;                                      // Since the calibrator was made.

  OverlayStyle overlay_style;
  paint::SceneRange scene;
  paint::Painter painter;

  // The queue is null on the CPU. It goes first, as it waits for the work that uses the rest.
  std::vector<pipeline::Job> jobs;
  std::unique_ptr<pipeline::GpuQueue> gpu;

  // If this throws, the earlier stages stay.
  void make_stages(const Processor& on, Options wanted) {
    wanted.rectification = rectification.maps;
    const MatchPlan plan = make_plan(resolve_preset(wanted), width, height);
    std::unique_ptr<pipeline::Stages> made(
        new pipeline::Stages(on, plan, rectification.geometry(), setup));
    gpu = on.backend == Backend::Cuda ? pipeline::make_gpu_queue(*made, setup) : nullptr;
    stages = std::move(made);
    pool.set_page_locked(gpu ? gpu->page_locked_outputs() : 0);
  }

  // A note opens with its file's name. A data set may have hundreds of files with the same note.
  void tell(const std::vector<std::string>& notes) {
    for (const std::string& note : notes) notices.add_once(note.substr(note.find(": ") + 1), note);
  }

  const Rectifier::Sized& calibrated(int raw_width, int raw_height) {
    std::vector<std::string> notes;
    const Rectifier::Sized& sized = rectifier.for_size(raw_width, raw_height, &notes);
    tell(notes);
    return sized;
  }

  // A rig that is a guess is settled by the first pair of its size.
  void settle_rig(const TimedPair& pair) {
    const Rig* rig = calibrated(pair.left.width, pair.left.height).rig.get();
    if (!rig || !rig->settle) return;
    std::vector<std::string> notes;
    const auto error_px = [&](const Rig& tried) {
      return pipeline::row_error_px(pair, tried, options);
    };
    rectifier.settle(pair.left.width, pair.left.height, error_px, &notes);
    tell(notes);
  }

  void fit_to(int raw_width, int raw_height) {
    const Rectification& now = calibrated(raw_width, raw_height).rectification;
    if (stages && raw_width == width && raw_height == height &&
        pipeline::same(now, rectification)) {
      return;
    }
    complete_all();
    gpu.reset();
    stages.reset();  // Two need not fit in memory at once.
    resized = true;
    health.forget();
    scene = {};
    rectification = now;
    width = raw_width;
    height = raw_height;
    navigation.fit(options, rectification.geometry(), notices);
    make_stages(processor, navigation.options);
  }

  void reset_history() {
    if (stages) stages->engine().reset_history();
    scene = {};
  }

  void self_calibrate(const TimedPair& pair, Frame& frame) {
    if (!calibrator || resized) {
      calibrator.reset(new self_calibration::Calibrator(
          mode, rectification, calibrated(width, height).rig, calibrator.get()));
      resized = false;
    }
    if (calibrator->correct(pair, stages->engine(), frame, notices)) health.forget();
  }

  void replace_rig(Rectifier next) {
    complete_all();
    calibrator.reset();
    rectifier = std::move(next);
    health.forget();
    navigator.forget();
    reset_history();
  }

  // A pair's way: plan, start, review and complete. Its review comes before the next pair's plan:
  // at once, or within complete() if it needs the pixels.
  pipeline::Job plan(const TimedPair& pair, unsigned outputs) {
    pipeline::Job job;
    Frame& frame = job.frame;
    frame.time_ns = pair.time_ns;
    frame.capture_time_ns = pair.capture_time_ns;
    frame.geometry = rectification.geometry();
    frame.depth_geometry = pipeline::decimated(frame.geometry, options.decimate);
    frame.options = navigation.options;
    self_calibrate(pair, frame);
    const bool paints = (outputs & Frame::kOverlay) != 0;
    const bool follows_scene = paints && overlay_style.far_px == overlay_style.near_px;
    if (pair.origin == TimedPair::Origin::Stills) scene = {};
    job.sets_colours = follows_scene && scene.next_frame();
    frame.overlay_style = pipeline::without_defaults(
        follows_scene ? scene.range().applied_to(overlay_style) : overlay_style, frame);
    frame.pixels = job.buffers = pool.take();

    const int row_step = std::max(1, height / pipeline::CameraMonitor::kLeastRows);
    const bool sampled_on_gpu = gpu && options.health_check;
    unsigned needed =
        outputs |
        cameras.sample(sampled_on_gpu ? gpu->rows_on_host(pair, row_step) : pair, options);
    job.outputs = outputs;
    job.watched = options.health_check && outputs != 0;
    job.checked = job.watched && health.is_due();
    job.feeds_back = job.checked || job.sets_colours || cameras.suspects_fault();
    job.paints_on_cpu =
        paints && (!gpu || cameras.suspects_fault() || (job.sets_colours && scene.range().empty()));
    job.under_overlay = paint::output_under(overlay_style, pair);
    if (job.sets_colours) needed |= Frame::kDisparity;
    if (job.checked || calibrator->wants_pair()) needed |= Frame::kLeft | Frame::kRight;
    if (job.paints_on_cpu) needed |= Frame::kDisparity | job.under_overlay;
    if ((outputs & Frame::kScan) != 0 && !gpu) needed |= Frame::kConfidence;
    job.images = pipeline::place_images(frame, *job.buffers, needed);
    job.images.navigation = navigator.request(navigation, outputs, frame, *job.buffers);
    job.matched = needed != 0 || options.temporal;
    return job;
  }

  void start(const TimedPair& pair, pipeline::Job& job) {
    if (!job.matched) return;
    if (!gpu) return stages->run(pair, job.images, nullptr);
    pipeline::FrameImages images = job.images;
    if (job.paints_on_cpu) images.overlay = {};
    gpu->start(pair, images, job.frame.overlay_style);
  }

  // All that a pair teaches the pipeline.
  void review(pipeline::Job& job) {
    Frame& frame = job.frame;
    cameras.judge(frame, notices);
    job.role = calibrator->count_pair(frame.camera_fault.empty() && !cameras.out_of_step());
    if (!frame.camera_fault.empty()) {
      pipeline::clear_depth(job.images);
      reset_history();
      health.forget();
    } else if (job.watched) {
      health.observe(frame, job.checked && !cameras.out_of_step(), calibrator->warnings(), notices);
    }
    if (job.sets_colours) fit_colours(frame);
    frame.notices.swap(notices.waiting);
  }

  // A GPU paints before the host has the map, so a fit serves the later pairs. Only the first
  // serves its own pair too, which the CPU then paints.
  void fit_colours(Frame& frame) {
    const bool first = scene.range().empty();
    scene.look_at(frame.disparity);
    if (first) frame.overlay_style = scene.range().applied_to(frame.overlay_style);
  }

  // Jobs are completed in order. A failure is kept for receive().
  void complete(pipeline::Job& job) {
    if (job.complete) return;
    job.complete = true;
    Frame& frame = job.frame;
    try {
      if (gpu && job.matched) gpu->wait();
      if (job.feeds_back) review(job);
      calibrator->learn_from(frame, job.role);
      navigator.deliver(job.images.navigation, frame);
      if (job.paints_on_cpu) {
        painter.paint(frame.overlay_style, frame.disparity,
                      paint::image_under(job.under_overlay, frame), job.images.overlay);
      }
      pipeline::keep_only(job.outputs, frame);
    } catch (...) {
      job.error = std::current_exception();
    }
  }

  void complete_all() {
    for (pipeline::Job& job : jobs) complete(job);
  }
};

Pipeline::Pipeline(const Options& options, Mode mode, MaskReader read_mask)
    : state_(new State(mode, options)) {
  state_->read_mask = std::move(read_mask);
  set_options(options);
  set_rig(Rectification{options.rectification, RectifiedView()});
}

Pipeline::~Pipeline() = default;
Pipeline::Pipeline(Pipeline&&) noexcept = default;
Pipeline& Pipeline::operator=(Pipeline&&) noexcept = default;

void Pipeline::set_rig(const Rig& rig) {
  state_->replace_rig(Rectifier(rig));
}

void Pipeline::set_rig(const Rectification& rectification) {
  state_->replace_rig(Rectifier(rectification));
}

void Pipeline::set_rig(RigForSize rig_for) {
  state_->replace_rig(Rectifier(Rectification(), std::move(rig_for)));
}

void Pipeline::set_options(const Options& options) {
  State& state = *state_;
  Options next = options;
  next.rectification = nullptr;
  const Processor processor(next);
  next.backend = processor.backend;
  pipeline::NavigationSetup navigation = state.navigation;
  navigation.options = next;
  navigation.read_mask(next, state.read_mask);
  if (state.stages) navigation.fit(next, state.rectification.geometry(), state.notices);
  const bool rebuild = pipeline::need_another_engine(navigation.options, state.navigation.options);
  state.complete_all();
  if (rebuild && state.stages) state.make_stages(processor, navigation.options);
  if (rebuild || !next.health_check) state.health.forget();
  if (!processor.fallback_reason.empty()) {
    state.notices.add_once("fallback", "matching on the CPU: " + processor.fallback_reason);
  }
  state.processor = processor;
  state.options = next;
  state.navigation = std::move(navigation);
}

void Pipeline::set_greatest_disparity(int disparity) {
  state_->navigation.greatest_disparity =
      rules::clamped(disparity, -kFarthestDisparity, kFarthestDisparity);
  set_options(state_->options);
}

void Pipeline::set_overlay_style(const OverlayStyle& style) {
  const bool sized = std::min(style.width, style.height) >= 1 &&
                     std::max(style.width, style.height) <= kMaxImageSide;
  if (!sized && (style.width != 0 || style.height != 0)) {
    throw OptionError("the overlay is " + size_text(style.width, style.height) +
                      ", but each side must be 1 to " + std::to_string(kMaxImageSide));
  }
  if (style.far_px != 0 || style.near_px != 0) paint::check_range(style.far_px, style.near_px);
  if (style.opacity != -1) paint::check_opacity(style.opacity);
  state_->overlay_style = style;
}

const Options& Pipeline::options() const {
  return state_->options;
}

RectifiedGeometry Pipeline::prepare(int width, int height) {
  state_->fit_to(width, height);
  return state_->rectification.geometry();
}

Frame Pipeline::process(const TimedPair& pair, unsigned outputs) {
  if (in_flight() > 0) throw Error("process needs the pairs in flight to be received first");
  submit(pair, outputs);
  return receive();
}

void Pipeline::submit(const TimedPair& given, unsigned outputs) {
  State& state = *state_;
  TimedPair pair = given;
  state.processor.check_pair(pair.left, pair.right);
  if (in_flight() == pipeline::kMostInFlight) {
    throw Error(std::to_string(in_flight()) +
                " pairs are in flight, which is the most: receive one");
  }
  if (in_flight() > 0 && (state.jobs.back().feeds_back || pair.origin != state.last_origin))
    state.complete_all();
  state.last_origin = pair.origin;
  state.settle_rig(pair);
  state.fit_to(pair.left.width, pair.left.height);
  if (state.rectification.maps && state.rectification.maps->swapped)
    std::swap(pair.left, pair.right);
  if (!pipeline::follows_on(pair, state.last_time_ns)) state.reset_history();
  if (pipeline::is_another_mount(pair, state.options)) state.navigator.forget();
  state.last_time_ns = pair.time_ns;

  pipeline::Job planned = state.plan(pair, outputs);
  state.start(pair, planned);
  state.jobs.push_back(std::move(planned));
  pipeline::Job& job = state.jobs.back();
  try {
    if (!job.feeds_back) state.review(job);
  } catch (...) {
    job.error = std::current_exception();  // The pair is running, so it has to be received.
  }
}

Frame Pipeline::receive() {
  State& state = *state_;
  if (state.jobs.empty()) throw Error("no pair is in flight: submit one before receiving");
  state.complete(state.jobs.front());
  pipeline::Job job = std::move(state.jobs.front());
  state.jobs.erase(state.jobs.begin());
  if (!job.error) return std::move(job.frame);
  std::vector<Notice>& waiting = state.notices.waiting;
  waiting.insert(waiting.begin(), job.frame.notices.begin(), job.frame.notices.end());
  std::rethrow_exception(job.error);
}

int Pipeline::in_flight() const {
  return static_cast<int>(state_->jobs.size());
}

bool Pipeline::wait_until_nearly_done() {
  const State& state = *state_;
  if (!state.gpu || state.jobs.empty() || state.jobs.back().feeds_back) return false;
  const pipeline::Job& oldest = state.jobs.front();
  return oldest.matched && !oldest.complete && state.gpu->wait_until_nearly_done();
}

std::vector<Notice> Pipeline::finish() {
  state_->complete_all();
  state_->health.finish(state_->options, state_->notices);
  std::vector<Notice> notices;
  notices.swap(state_->notices.waiting);
  return notices;
}

EngineSetup& PipelineAccess::setup(Pipeline& pipeline) {
  return pipeline.state_->setup;
}

}  // namespace cstereo
