// The latency that the element declares. A sink that synchronises drops every frame that takes
// longer. But it also holds up the element until the latency is over, so too much costs frames too.
#pragma once

#include <gst/gst.h>

#include <algorithm>
#include <array>
#include <atomic>

namespace cstereo {
namespace gst {

class Latency {
 public:
  /// Any thread may ask.
  GstClockTime declared() const { return declared_; }

  /// Takes the latency that a frame needed. True if that changes the declared one. Small changes
  /// are not made, since each makes the sinks skip or pause.
  bool follow(GstClockTime of_frame) {
    recent_[frames_++ % recent_.size()] = of_frame;
    const GstClockTime needed = slow_time();
    if (needed <= declared_ + kSlack && 4 * (needed + kSlack) >= 3 * declared_) return false;
    declared_ = needed + needed / 8;
    return true;
  }

 private:
  static constexpr GstClockTime kSlack = 2 * GST_MSECOND;
  using Times = std::array<GstClockTime, 8>;

  // The second slowest of the recent frames, as one hiccup is better dropped than waited for.
  GstClockTime slow_time() const {
    Times times = recent_;
    const std::size_t count = std::min(frames_, times.size()), rank = count < 2 ? 0 : count - 2;
    std::nth_element(times.begin(), times.begin() + rank, times.begin() + count);
    return times[rank];
  }

  std::atomic<GstClockTime> declared_{0};
  Times recent_{};
  std::size_t frames_ = 0;
};

}  // namespace gst
}  // namespace cstereo
