#include "apps/cstereo/live/matching.h"

#include <algorithm>
#include <exception>
#include <thread>

#include "apps/cstereo/common/option_flags.h"
#include "lib/base/size_text.h"

namespace cstereo {
namespace app {
namespace live {

// While a GPU finishes one pair, the next is taken if it has come, but is never waited for.
void Matching::run(Channel& spare, Channel& matched) {
  std::exception_ptr failure;
  try {
    while (wants_pairs()) {
      if (in_flight_.empty()) {
        start_next(spare, kPollInterval);
        continue;
      }
      if (pipeline_.wait_until_nearly_done()) start_next(spare, std::chrono::milliseconds(0));
      deliver(matched);
    }
  } catch (...) {
    failure = std::current_exception();
  }
  apply_changes(true);
  while (!in_flight_.empty()) deliver(matched);
  if (failure) std::rethrow_exception(failure);
  report_notices(pipeline_.finish(), "");
}

bool Matching::wants_pairs() const {
  return !stopped_ && !ended_ && (frames_ == 0 || pairs_ < frames_);
}

// A pair is read only once there is room for its result, so that it is as new as it can be.
void Matching::start_next(Channel& spare, std::chrono::milliseconds timeout) {
  apply_changes(false);
  if (!next_) next_ = spare.pop(timeout);
  const bool paused = paused_;
  if (!next_ || (paused && !in_flight_.empty())) return;
  if (paused && !(changed_ && pair_.pixels)) return wait_in_pause();
  if (!paused) {
    const Capture::Status status = read(pair_, timeout);
    ended_ = status == Capture::Status::End;
    if (status != Capture::Status::Pair) return;
    ++pairs_;
  }
  next_->repeat = paused;
  next_->number = pairs_ - 1;
  next_->pair = pair_;
  submit(*next_);
  changed_ = false;
  in_flight_.push_back(std::move(next_));
  next_ = nullptr;
}

Capture::Status Matching::read(CapturedPair& pair, std::chrono::milliseconds timeout) {
  if (!waiting_) waiting_since_ = Clock::now();
  const Capture::Status status = capture_.read(pair, timeout);
  waiting_ = status == Capture::Status::Timeout;

  const double rate = capture_.frame_rate(), waited_s = seconds(Clock::now() - waiting_since_);
  const bool overdue = waiting_ && waited_s > std::max(1.0, rate > 0 ? 2 / rate : 0);
  if (overdue) pair = CapturedPair();  // A camera cannot be reopened while its buffer is held.
  if (status == Capture::Status::Pair) {
    pair.after_cut = pair.after_cut || missed_pairs_;
    missed_pairs_ = false;
  }
  const Lock lock(mutex_);
  source_.counts = capture_.counts();
  source_.live = capture_.live();
  source_.frame_rate = rate;
  source_.silent_s = overdue ? waited_s : 0;
  return status;
}

// A camera is still read, so that its faults are told and the pause is not counted as drops.
void Matching::wait_in_pause() {
  CapturedPair unseen;
  if (!capture_.live() || read(unseen, kPollInterval) == Capture::Status::End) {
    std::this_thread::sleep_for(kPollInterval);
    waiting_ = false;
  }
  missed_pairs_ = capture_.live();
}

// After the last call nobody is left waiting, or can begin to.
void Matching::apply_changes(bool last) {
  std::vector<std::packaged_task<Options()>> changes;
  {
    const Lock lock(mutex_);
    changes.swap(changes_);
    over_ = last;
  }
  for (std::packaged_task<Options()>& change : changes) change();
}

// A file's frames were probably resized. A camera's other modes are as likely to be crops.
void Matching::warn_if_rescaled(const CapturedPair& pair) {
  const std::array<int, 2> size = {{pair.left.width, pair.left.height}};
  const auto& sizes = calibrated_sizes_;
  if (size != size_ && capture_.live() && !sizes.empty() &&
      std::count(sizes.begin(), sizes.end(), size) == 0) {
    report("warning: the calibration is fitted to this camera's " + size_text(size[0], size[1]) +
           " images; if that mode crops the sensor differently, all depths are wrong: use the "
           "calibrated size, or calibrate in this mode");
  }
  size_ = size;
}

void Matching::submit(Result& result) {
  result.frame = Frame();  // Its memory can serve again.
  unsigned outputs = outputs_ | more_outputs_ | (pipeline_.options().show_scan ? Frame::kScan : 0U);
  {
    const Lock lock(mutex_);
    if (wants_overlay_) outputs |= Frame::kOverlay;
    pipeline_.set_overlay_style(overlay_style_);
  }
  pipeline_.submit(capture_.timed(result.pair), outputs);
}

void Matching::deliver(Channel& matched) {
  std::unique_ptr<Result> result = std::move(in_flight_.front());
  in_flight_.pop_front();
  try {
    result->frame = pipeline_.receive();
  } catch (...) {
    pipeline_.finish();
    in_flight_.clear();  // No result is saved after a gap.
    throw;
  }
  result->finished = Clock::now();
  report_notices(result->frame.notices, "");
  warn_if_rescaled(result->pair);
  matched.push(std::move(result));
}

void Matching::ask_for_overlay(bool wanted, const OverlayStyle& style) {
  const Lock lock(mutex_);
  wants_overlay_ = wanted;
  overlay_style_ = style;
}

std::future<Options> Matching::change_options(const Change& change) {
  const Lock lock(mutex_);
  if (over_)
    return std::async(std::launch::deferred, []() -> Options { throw Error("the run has ended"); });
  changes_.emplace_back([this, change] {
    Options options = pipeline_.options();
    change(options);
    check_(options);
    pipeline_.set_options(options);
    changed_ = true;
    return pipeline_.options();
  });
  return changes_.back().get_future();
}

SourceState Matching::source() const {
  const Lock lock(mutex_);
  return source_;
}

}  // namespace live
}  // namespace app
}  // namespace cstereo
