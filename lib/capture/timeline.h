// Gives one source's frames times that can be paired, whatever their timestamps do.
#pragma once

#include <cstdint>
#include <string>

#include "lib/capture/video_frame.h"

namespace cstereo {
namespace capture {

class Timeline {
 public:
  /// Makes the frame's time later than the last one's, gives it a period and, if live, a capture
  /// time, and marks a cut after a jump or a change of size. A live frame's time must be on the
  /// clock that reads `now_ns`; for a file that is -1. Returns what the user should be told, if
  /// anything.
  std::string place(VideoFrame& frame, std::int64_t now_ns);

 private:
  bool has_jumped(std::int64_t stamp_ns, std::int64_t lag_ns) const;
  std::string place_live_frame(VideoFrame& frame, std::int64_t now_ns);
  std::string place_file_frame(VideoFrame& frame);

  std::int64_t last_ns_ = -1;
  std::int64_t period_ns_ = 1000000000 / 30;
  std::int64_t shift_ns_ = 0;   ///< What a file's backward jumps add to its timestamps.
  std::int64_t stamp_ns_ = -1;  ///< A live source's last timestamp, as it gave it.
  std::int64_t lag_ns_ = 0;     ///< How long after their timestamps its frames usually arrive.
  bool by_arrival_ = false;
  int width_ = 0, height_ = 0;
};

}  // namespace capture
}  // namespace cstereo
