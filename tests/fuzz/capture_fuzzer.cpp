// Recordings, and the names of sources. A name is only parsed: no pipeline is ever made of it.
#include <new>

#include "cstereo/error.h"
#include "lib/base/passwords.h"
#include "lib/capture/media_pipeline.h"
#include "lib/capture/recording.h"
#include "lib/capture/source.h"
#include "tests/fuzz/harness.h"

namespace cstereo {
namespace fuzzing {
namespace {

void replay(const std::string& path) {
  capture::RecordingReader reader(path);
  try {
    for (capture::VideoFrame frame; reader.read(frame);) continue;
  } catch (const std::bad_alloc&) {  // scripts/fuzz refuses large allocations.
  }
}

void hide_password(const std::string& middle) {
  const std::string url = "rtsp://user:Opening" + middle + "Closing@camera.invalid/stream";
  const std::string shown = capture::parse_source(url, CaptureOptions()).label + ": " +
                            support::without_passwords("cannot open " + url, url);
  require(shown.find("Opening") == std::string::npos && shown.find("Closing") == std::string::npos,
          "the password is hidden in " + shown);
}

}  // namespace

void fuzz(const std::string& input) {
  const std::string path = file_of(input);
  if (is_recording(path)) return replay(path);

  const std::string name = input.substr(0, input.find('\0'));
  hide_password(name);
  support::without_passwords("cannot open " + name, name);
  try {
    require(capture::parse_source(name, CaptureOptions()).given == name, "the name is kept");
  } catch (const Error&) {  // It may repeat the name, which may be of several lines.
  }
}

}  // namespace fuzzing
}  // namespace cstereo
