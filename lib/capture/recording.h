// Reads what a Recorder wrote.
#pragma once

#include <cstdio>

#include "cstereo/recorder.h"
#include "lib/capture/video_frame.h"

namespace cstereo {
namespace capture {

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

class RecordingReader {
 public:
  explicit RecordingReader(const std::string& path);

  /// The next pair, as one side-by-side frame. False at the end. Throws Error.
  bool read(VideoFrame& frame);

  bool cut_short() const { return cut_short_; }

 private:
  bool read_header(VideoFrame& frame);
  bool rest_is_zeros();
  bool stop_short();

  OpenFile file_;
  long long pairs_ = 0;
  bool cut_short_ = false;
};

}  // namespace capture
}  // namespace cstereo
