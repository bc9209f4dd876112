// Pictures out, to a video file or any GStreamer sink.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "cstereo/api.h"
#include "cstereo/error.h"
#include "cstereo/image.h"

namespace cstereo {

/// Encodes on GStreamer's threads while the caller works. Failures throw Error, with no password in
/// the message. One thread may use a writer at a time.
class CSTEREO_API VideoWriter {
 public:
  /// `target` is a file ending in .mkv, .avi, .mov (Motion JPEG), .webm (VP8) or .mp4 (H.264 if an
  /// encoder is installed, else Motion JPEG); or a pipeline that takes raw video, such as
  /// "jpegenc ! rtpjpegpay ! udpsink". Its elements are checked now, and it starts with the first
  /// picture. Throws OptionError if `target` is neither.
  explicit VideoWriter(const std::string& target);
  ~VideoWriter();

  /// Whether `target` is a file.
  bool writes_file() const;

  /// Sets the nominal rate, before the first picture. The default is 30 frames a second.
  void set_frame_rate(double frames_per_second);

  /// Copies an 8-bit grey or colour picture, of the first one's size and format, to be shown at
  /// `time_ns`. Waits while the sink is behind, and throws if it has stopped taking pictures.
  void write(const InputImage& picture, std::int64_t time_ns);

  /// Ends the stream and waits for the sink. Without this, a file has no index.
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cstereo
