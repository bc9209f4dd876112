// Reads what a Recorder wrote.
#pragma once

#include <gst/app/gstappsrc.h>

#include <atomic>
#include <cstdio>
#include <memory>
#include <string>

namespace cstereo {
namespace capture {

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// By its content, whatever its version.
bool is_recording(const std::string& path);

class RecordingReader {
 public:
  explicit RecordingReader(const std::string& path);

  /// Pushes the next pair, as one side-by-side frame. False at the end. Throws Error.
  bool feed(GstAppSrc* source);

  bool cut_short() const { return cut_short_; }

 private:
  struct Header;
  bool read_header(Header& header);
  bool read_pixels(const Header& header, GstBuffer* buffer);
  bool rest_is_zeros();
  bool stop_short();

  OpenFile file_;
  std::string caps_;
  long long pairs_ = 0;
  std::atomic<bool> cut_short_{false};
};

}  // namespace capture
}  // namespace cstereo
