#include "lib/capture/src/timeline.h"

#include <algorithm>
#include <cstdlib>

namespace cstereo {
namespace capture {
namespace {

// More than any camera's or jitter buffer's delay.
constexpr std::int64_t kJumpNs = 5 * GST_SECOND;

}  // namespace

std::string Timeline::place(Frame& frame, std::int64_t now_ns) {
  const bool declared = frame.period_ns > 0;
  if (declared) period_ns_ = frame.period_ns;
  std::string notice = now_ns >= 0 ? place_live(frame, now_ns) : place_filed(frame);
  if (last_ns_ >= 0) {
    frame.time_ns = std::max(frame.time_ns, last_ns_ + 1);
    if (!declared && !frame.after_cut) period_ns_ += (frame.time_ns - last_ns_ - period_ns_) / 4;
    if (frame.image.width != width_ || frame.image.height != height_) {
      notice = "its frames changed size to " + size_of(frame.image);
    }
  }
  frame.period_ns = period_ns_;
  frame.after_cut = frame.after_cut || !notice.empty();
  last_ns_ = frame.time_ns;
  width_ = frame.image.width;
  height_ = frame.image.height;
  return notice;
}

std::string Timeline::place_live(Frame& frame, std::int64_t now_ns) {
  const bool stamped = frame.time_ns >= 0;
  const bool strayed = stamped && std::llabs(frame.time_ns - now_ns) > kJumpNs;
  const bool news = strayed && !by_arrival_;
  by_arrival_ = strayed;
  if (strayed || !stamped) frame.time_ns = now_ns;
  return news ? "its timestamps jumped; frames are timed by their arrival instead" : "";
}

std::string Timeline::place_filed(Frame& frame) {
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
