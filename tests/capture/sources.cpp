#include "tests/capture/sources.h"

#include "cstereo/matcher.h"
#include "lib/capture/media_pipeline.h"

namespace cstereo {
namespace test {
namespace {

CaptureOptions telling(CaptureOptions options, std::string& notices) {
  options.on_notice = [&notices](const std::string& notice) { notices += notice + "\n"; };
  return options;
}

}  // namespace

Listener::Listener(CaptureOptions options) : capture(telling(std::move(options), notices)) {}

std::vector<CapturedPair> Listener::read_all() {
  std::vector<CapturedPair> pairs;
  for (CapturedPair pair; capture.read(pair);) pairs.push_back(pair);
  return pairs;
}

void Listener::read_until_notice(const std::string& part) {
  CapturedPair pair;
  while (notices.find(part) == std::string::npos) {
    ASSERT_NE(capture.read(pair, std::chrono::milliseconds(10)), Capture::Status::End) << notices;
  }
}

CaptureOptions from(const std::vector<std::string>& sources, FrameLayout layout) {
  CaptureOptions options;
  options.sources = sources;
  options.layout = layout;
  options.stall_s = 600;  // A busy machine is not a stalled camera.
  return options;
}

std::string capture_error(const CaptureOptions& options) {
  return error_of([&] { Listener(options).read_all(); });
}

std::string test_pattern(const std::string& properties, const std::string& caps) {
  return "videotestsrc " + properties + " ! video/x-raw,format=GRAY8,width=38,height=10" + caps;
}

void run_pipeline(const std::string& text) {
  capture::MediaPipeline pipeline(text);
  pipeline.set_state(GST_STATE_PLAYING);
  while (!pipeline.wait_for_end(std::chrono::seconds(1))) continue;
}

std::vector<std::uint8_t> grey_of(const InputImage& image) {
  Options options;
  options.backend = Backend::Cpu;
  options.disparities = 1;
  options.input_bits = 16;
  Image<Disparity> map(image.width, image.height);
  Image<std::uint8_t> grey(image.width, image.height);
  Outputs outputs(map);
  outputs.left = grey;
  Matcher(options).compute(image, image, outputs);
  return grey.pixels();
}

}  // namespace test
}  // namespace cstereo
