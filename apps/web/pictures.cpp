#include "apps/web/pictures.h"

#include <algorithm>
#include <opencv2/imgproc/imgproc.hpp>

#include "apps/web/scene.h"
#include "cstereo/io.h"
#include "cstereo/opencv.h"
#include "lib/base/strings.h"

namespace cstereo {
namespace web {
namespace {

constexpr std::chrono::milliseconds kShortestInterval(66);
constexpr double kNarrowest = 800, kLongestSide = 1280;  // The legend needs room to be read.

// No value is made up at the edge of an object.
template <typename Pixel>
cv::Mat scaled(ImageView<const Pixel> image, int filter = cv::INTER_NEAREST, int across = 1) {
  const double scale = std::min(std::max(1.0, kNarrowest / image.width),
                                kLongestSide / std::max(image.width * across, image.height));
  cv::Mat result;
  const auto side = [scale](int length) { return std::max(1, cvRound(length * scale)); };
  cv::resize(mat_of(image), result, {side(image.width), side(image.height)}, 0, 0, filter);
  return result;
}

}  // namespace

Picture parse_picture(const std::string& name) {
  const std::vector<std::string> names = {"overlay", "map", "confidence", "pair", "cloud", "scan"};
  const auto found = std::find(names.begin(), names.end(), name);
  if (found != names.end()) return static_cast<Picture>(found - names.begin());
  throw OptionError("view is " + text::quoted(name) + ", but must be " + text::alternatives(names));
}

unsigned outputs_for(Picture picture) {
  const unsigned outputs[] = {Frame::kColour,
                              0,
                              Frame::kConfidence,
                              Frame::kLeft | Frame::kRight,
                              Frame::kPoints | Frame::kScan,
                              Frame::kScan};
  return Frame::kDisparity | outputs[static_cast<int>(picture)];
}

bool has_outputs(const Frame& frame, unsigned outputs) {
  const auto has = [outputs](Frame::Output output, bool present) {
    return present || (outputs & output) == 0;
  };
  const bool scanned = !frame.scan.empty() || frame.ground.state == Ground::State::Missing;
  return has(Frame::kDisparity, !frame.disparity.empty()) &&
         has(Frame::kConfidence, !frame.confidence.empty()) &&
         has(Frame::kLeft, !frame.left.empty()) && has(Frame::kRight, !frame.right.empty()) &&
         has(Frame::kColour, !frame.colour.empty()) &&
         has(Frame::kDepthM, !frame.depth_m.empty()) &&
         has(Frame::kPoints, !frame.points.empty()) && has(Frame::kScan, scanned);
}

ViewStyle Pictures::steady_style(const Frame& frame) {
  if (scene_.next_frame() || scene_.range().empty()) scene_.look_at(frame.disparity);
  return scene_.range().applied_to(style_for(frame));
}

cv::Mat Pictures::draw(Picture picture, const Frame& frame) {
  if (picture == Picture::Confidence) return scaled(frame.confidence);
  cv::Mat result;
  if (picture == Picture::Pair) {
    cv::hconcat(scaled(frame.left, cv::INTER_LINEAR, 2), scaled(frame.right, cv::INTER_LINEAR, 2),
                result);
    return result;
  }
  const cv::Mat map = scaled(frame.disparity);
  if (picture == Picture::Map) {
    colourise(view_of<const Disparity>(map), steady_style(frame), result);
  } else {
    const cv::Mat left = scaled(frame.colour, cv::INTER_LINEAR);
    overlay(ImageView<const BgrPixel>(left.ptr<BgrPixel>(), left.cols, left.rows, left.step),
            view_of<const Disparity>(map), steady_style(frame), result);
  }
  return result;
}

std::string Pictures::encode(Picture picture, const Frame& frame) {
  if (picture == Picture::Cloud) return encode_scene_with_cloud(frame);
  if (picture == Picture::Scan) return encode_scene(frame);
  return encode_image("picture.jpg", draw(picture, frame));
}

const std::string& Pictures::bytes(Picture picture, const Frame& frame, std::uint64_t serial) {
  Kept& kept = kept_[picture];
  if (kept.serial == serial || Clock::now() < kept.time + kShortestInterval) return kept.bytes;
  kept.bytes.clear();
  if (!has_outputs(frame, outputs_for(picture))) return kept.bytes;
  kept.time = Clock::now();
  kept.bytes = encode(picture, frame);
  kept.serial = serial;
  ++encoded_;
  return kept.bytes;
}

}  // namespace web
}  // namespace cstereo
