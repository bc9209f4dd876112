#include "cstereo/capture.h"

#include <algorithm>
#include <list>
#include <system_error>
#include <thread>
#include <utility>

#include "lib/base/strings.h"
#include "lib/capture/background_task.h"
#include "lib/capture/frame_views.h"
#include "lib/capture/supervisor.h"

namespace cstereo {

using capture::Clock;

namespace {

// A paced file does not sit out a longer gap in its timestamps.
constexpr std::chrono::seconds kLongestGap(2);

// The reader checks give_up_s itself, this often, as a source may be stuck inside a driver.
constexpr std::chrono::milliseconds kGiveUpPoll(100);

// GStreamer posts no error when it cannot make a thread: its pipeline just never runs. So a source
// that is slow to start has us try to make one.
void require_threads_possible() {
  try {
    std::thread([] {}).join();
  } catch (const std::system_error&) {
    throw Error("cannot start a thread: out of memory or processes (see ulimit -v and -u)");
  }
}

void require_range(const char* field, double value, double least, double most) {
  if (value >= least && value <= most) return;
  throw OptionError(field + (" is " + text::rounded(value, 6)) + ", but must be " +
                    text::rounded(least, 6) + " to " + text::rounded(most, 6));
}

void validate(const CaptureOptions& options) {
  require_range("the number of sources", options.sources.size(), 1, 2);
  require_range("camera_width", options.camera_width, 0, 2 * kMaxImageSide);
  require_range("camera_height", options.camera_height, 0, 2 * kMaxImageSide);
  require_range("camera_fps", options.camera_fps, 0, 10000);
  require_range("max_skew_ms", options.max_skew_ms, 0, 10000);
  require_range("stall_s", options.stall_s, 0.01, 86400);
  require_range("give_up_s", options.give_up_s, 0, 86400);
  require_range("sensor_mode", options.csi.sensor_mode, -1, 255);
  require_range("exposure_ms", options.csi.exposure_ms, 0, 10000);
  if (options.csi.gain != 0) require_range("gain", options.csi.gain, 1, 1000);
  for (const std::array<int, 2>& size : options.calibrated_sizes) {
    for (const int side : size) require_range("a calibrated side", side, 1, kMaxImageSide);
  }
  if (!capture::are_given(options.views)) return;
  capture::validate_views(options.views);
  if (options.sources.size() == 2)
    throw OptionError(spelt(capture::kViews) +
                      " splits the frames of one source, but two were given");
}

}  // namespace

struct Capture::State {
  ~State() { close(); }

  // A source that is stuck in a driver or a read is left behind, so that the caller never hangs.
  void close() {
    if (queue) queue->close();
    for (capture::BackgroundTask& task : supervisors) task.finishes_within(capture::kStopLimit);
    supervisors.clear();
  }

  void open() {
    close();
    const CaptureCounts so_far = queue ? queue->summary().counts : CaptureCounts();
    queue = std::make_shared<capture::PairQueue>(options, so_far);
    pass_has_pairs = false;
    threads_checked = Clock::now();
    for (std::size_t side = 0; side < sources.size(); ++side) {
      supervisors.emplace_back(std::bind(capture::supervise, sources[side], side, options, queue));
    }
  }

  // Fills `next`, unless it is full already.
  Status fetch(Clock::time_point deadline) {
    while (!next.pixels) {
      if (!waiting) waiting_since = Clock::now();
      const Status status = queue->pop(next, std::min(deadline, Clock::now() + kGiveUpPoll));
      waiting = status == Status::Timeout;
      for (const std::string& notice : queue->take_notices()) {
        if (options.on_notice) options.on_notice(notice);
      }
      if (status == Status::Pair) {
        schedule();
      } else if (status == Status::End) {
        if (!pass_has_pairs) throw Error("no two frames were near enough in time to be a pair");
        if (!options.loop || queue->summary().live) return Status::End;
        open();
      } else if (options.give_up_s > 0 &&
                 capture::seconds_since(waiting_since) > options.give_up_s) {
        throw Error("gave up: no pair for " + text::rounded(options.give_up_s, 6) + " s");
      } else if (!pass_has_pairs && Clock::now() > threads_checked + std::chrono::seconds(2)) {
        threads_checked = Clock::now();
        require_threads_possible();
      } else if (Clock::now() >= deadline) {
        return Status::Timeout;
      }
    }
    return Status::Pair;
  }

  // Each pass of a loop carries on from the time of the one before.
  void schedule() {
    summary = queue->summary();
    if (!pass_has_pairs) shift_ns = (last_ns < 0 ? 0 : last_ns + summary.period_ns) - next.time_ns;
    pass_has_pairs = true;
    next.time_ns += shift_ns;
    const Clock::duration step = std::chrono::nanoseconds(next.time_ns - last_ns);
    // A reader that falls behind is not made to catch up.
    due = std::max(due + std::min<Clock::duration>(step, kLongestGap), Clock::now());
    last_ns = next.time_ns;
  }

  CaptureOptions options;
  std::vector<capture::Source> sources;
  std::shared_ptr<capture::PairQueue> queue;
  std::list<capture::BackgroundTask> supervisors;

  CapturedPair next;
  capture::PairQueue::Summary summary;
  Clock::time_point due, waiting_since, threads_checked;
  std::int64_t last_ns = -1, shift_ns = 0;
  bool pass_has_pairs = false, waiting = false;
};

FrameLayout parse_frame_layout(const std::string& name) {
  if (name == "side-by-side") return FrameLayout::SideBySide;
  if (name == "top-bottom") return FrameLayout::TopBottom;
  if (name == "interleaved") return FrameLayout::Interleaved;
  throw OptionError("layout is '" + name +
                    "', but must be side-by-side, top-bottom or interleaved");
}

Capture::Capture(const CaptureOptions& options) : state_(new State) {
  validate(options);
  state_->options = options;
  const bool two = options.sources.size() == 2;
  std::vector<std::string>& names = state_->options.sources;
  if (options.swap) std::reverse(names.begin(), names.end());
  for (const std::string& name : names) {
    capture::Source source = capture::parse_source(name, options);
    const bool is_folder = source.kind == capture::Source::Kind::Folder;
    if (is_folder && two)
      throw OptionError(name + " is a folder: give only the one that holds both cameras' folders");
    if (is_folder && !options.open_folder) throw Error(name + " is a folder, not a video");
    if (is_folder || source.kind == capture::Source::Kind::Recording) {
      if (two) throw OptionError(name + " is a recording of both cameras: give it alone");
      state_->options.layout = FrameLayout::SideBySide;
      state_->options.views = FrameViews();
    }
    if (two) source.label += state_->sources.empty() ? " (left)" : " (right)";
    state_->sources.push_back(source);
  }
  state_->open();
}

Capture::~Capture() = default;
Capture::Capture(Capture&&) noexcept = default;
Capture& Capture::operator=(Capture&&) noexcept = default;

Capture::Status Capture::read(CapturedPair& pair, std::chrono::milliseconds timeout) {
  State& state = *state_;
  const std::chrono::milliseconds longest = std::chrono::hours(24 * 365);  // Cannot overflow.
  const Clock::time_point deadline = Clock::now() + std::min(timeout, longest);
  const Status status = state.fetch(deadline);
  if (status != Status::Pair) return status;
  if (!live()) {
    if (state.options.paced) {
      std::this_thread::sleep_until(std::min(state.due, deadline));
      if (Clock::now() < state.due) return Status::Timeout;
    }
    state.next.arrival = Clock::now();
  }
  pair = std::move(state.next);
  return Status::Pair;
}

bool Capture::read(CapturedPair& pair) {
  Status status = Status::Timeout;
  while (status == Status::Timeout) status = read(pair, std::chrono::hours(1));
  return status == Status::Pair;
}

bool Capture::live() const {
  return state_->summary.live;
}

double Capture::frame_rate() const {
  return state_->summary.period_ns > 0 ? 1e9 / state_->summary.period_ns : 0;
}

TimedPair Capture::timed(const CapturedPair& pair) const {
  TimedPair timed(pair.left, pair.right, pair.time_ns, pair.after_cut);
  timed.period_ns = state_->summary.period_ns;
  timed.capture_time_ns = pair.capture_time_ns;
  // A stalled camera's pairs never get this far, unless they are on the GPU.
  if (!state_->summary.may_stall_unseen) {
    timed.origin = live() ? TimedPair::Origin::Capture : TimedPair::Origin::Video;
  }
  return timed;
}

CaptureCounts Capture::counts() const {
  return state_->queue->summary().counts;
}

}  // namespace cstereo
