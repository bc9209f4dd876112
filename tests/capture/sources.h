// Real GStreamer sources with known pixels, and what a Matcher sees of them.
#pragma once

#include <string>
#include <vector>

#include "cstereo/capture.h"
#include "tests/common/environment.h"

namespace cstereo {
namespace test {

/// A Capture that keeps its notices.
struct Listener {
  explicit Listener(CaptureOptions options);

  /// Reads until the source ends.
  std::vector<CapturedPair> read_all();

  /// Reads until a notice holds `part`.
  void read_until_notice(const std::string& part);

  std::string notices;
  Capture capture;
};

CaptureOptions from(const std::vector<std::string>& sources,
                    FrameLayout layout = FrameLayout::SideBySide);

/// The message of the Error with which capturing ends.
std::string capture_error(const CaptureOptions& options);

/// The text of a pipeline of small grey frames.
std::string test_pattern(const std::string& properties, const std::string& caps = "");

/// Runs a whole pipeline to its end.
void run_pipeline(const std::string& text);

/// The 8-bit grey pixels that a Matcher makes of an image.
std::vector<std::uint8_t> grey_of(const InputImage& image);

}  // namespace test
}  // namespace cstereo
