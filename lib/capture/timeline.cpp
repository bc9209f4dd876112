#include "lib/capture/timeline.h"

#include <algorithm>
#include <cstdlib>

namespace cstereo {
namespace capture {
namespace {

// More than any camera's or jitter buffer's delay.
constexpr std::int64_t kJumpNs = 5 * GST_SECOND;

constexpr std::int64_t kJitterNs = 200 * GST_MSECOND;

}  // namespace

std::string Timeline::place(VideoFrame& frame, std::int64_t now_ns) {
  const bool declared = frame.period_ns > 0;
  if (declared) period_ns_ = frame.period_ns;
  std::string notice = now_ns >= 0 ? place_live_frame(frame, now_ns) : place_file_frame(frame);
  if (last_ns_ >= 0) {
    frame.time_ns = std::max(frame.time_ns, last_ns_ + 1);
    if (!declared && !frame.after_cut) period_ns_ += (frame.time_ns - last_ns_ - period_ns_) / 4;
    if (frame.image.width != width_ || frame.image.height != height_) {
      notice = "its frames changed size to " + size_of(frame.image);
    }
  }
  if (now_ns >= 0) {
    const std::int64_t age_ns = std::max<std::int64_t>(now_ns - frame.time_ns, 0);
    frame.capture_time_ns = g_get_real_time() * GST_USECOND - age_ns;
  }
  frame.period_ns = period_ns_;
  frame.after_cut = frame.after_cut || !notice.empty();
  last_ns_ = frame.time_ns;
  width_ = frame.image.width;
  height_ = frame.image.height;
  return notice;
}

// A frame that is merely late, or follows dropped ones, is neither earlier than the last nor ahead
// of the clock.
bool Timeline::has_jumped(std::int64_t stamp_ns, std::int64_t lag_ns) const {
  if (std::llabs(lag_ns) > kJumpNs) return true;
  if (stamp_ns_ < 0) return false;
  const std::int64_t jitter_ns = std::max(kJitterNs, 2 * period_ns_);
  if (by_arrival_) return std::llabs(lag_ns - lag_ns_) > jitter_ns;
  const std::int64_t step_ns = stamp_ns - stamp_ns_;
  return step_ns < -jitter_ns ||
         (step_ns > jitter_ns && lag_ns < std::min<std::int64_t>(lag_ns_, 0) - jitter_ns);
}

std::string Timeline::place_live_frame(VideoFrame& frame, std::int64_t now_ns) {
  if (frame.time_ns < 0) {
    frame.time_ns = now_ns - lag_ns_;
    return "";
  }
  if (frame.after_cut && by_arrival_) stamp_ns_ = -1;  // A new connection may keep time again.
  const std::int64_t lag_ns = now_ns - frame.time_ns;
  const bool jumped = has_jumped(frame.time_ns, lag_ns), news = jumped && !by_arrival_;
  if (!jumped) lag_ns_ += (lag_ns - lag_ns_) / (stamp_ns_ < 0 ? 1 : 8);
  by_arrival_ = jumped;
  stamp_ns_ = frame.time_ns;
  if (jumped) frame.time_ns = now_ns - lag_ns_;
  return news ? "its timestamps jumped; frames are timed by their arrival instead" : "";
}

std::string Timeline::place_file_frame(VideoFrame& frame) {
  const std::int64_t expected = last_ns_ < 0 ? 0 : last_ns_ + period_ns_;
  if (frame.time_ns < 0) {
    frame.time_ns = expected;
    return "";
  }
  frame.time_ns += shift_ns_;
  if (last_ns_ < 0) return "";
  const std::int64_t step = frame.time_ns - last_ns_;
  // A step forward is kept: the other file of a pair may have frames in the gap.
  if (step > 0) {
    return step > kJumpNs + period_ns_ && !frame.after_cut ? "its timestamps jumped forward" : "";
  }
  shift_ns_ += expected - frame.time_ns;
  frame.time_ns = expected;
  return step < -2 * period_ns_ ? "its timestamps jumped back" : "";
}

}  // namespace capture
}  // namespace cstereo
