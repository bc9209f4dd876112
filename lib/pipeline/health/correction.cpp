#include "lib/pipeline/health/correction.h"

#include <cmath>

#include "lib/base/strings.h"
#include "lib/matcher/cuda/device.h"
#include "lib/rig/warp.h"

namespace cstereo {

std::shared_ptr<const RectifyMaps> correct_rows(const RectifyMaps& maps, double row_offset_px) {
  if (!std::isfinite(row_offset_px)) throw OptionError("row_offset_px must be a finite number");
  const std::shared_ptr<RectifyMaps> corrected = std::make_shared<RectifyMaps>(maps);
  for (int y = 0; y < maps.right.height(); ++y) {
    for (int x = 0; x < maps.right.width(); ++x) {
      corrected->right(x, y) = sample(maps.right, x, y + row_offset_px);
    }
  }
  return corrected;
}

std::shared_ptr<const RectifyMaps> correct_rows(int width, int height, double row_offset_px) {
  check_size("the image", width, height);
  RectifyMaps unchanged;
  unchanged.source_width = width;
  unchanged.source_height = height;
  unchanged.left = Image<SourcePoint>(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      unchanged.left(x, y) = {static_cast<float>(x), static_cast<float>(y)};
    }
  }
  unchanged.right = unchanged.left;
  return correct_rows(unchanged, row_offset_px);
}

namespace pipeline {
namespace {

// Measuring holds up the matching, and a camera may show nothing for a long time.
constexpr unsigned kRetryEvery = 16;

// A smaller offset is within the measurement's error.
constexpr double kLeastCorrectionPx = 0.1;

// Self-calibration does all that this correction does, so it takes its place if it is asked for.
bool corrects_rows(const Options& options) {
  return options.correct_rows && options.self_calibrate != Switch::On;
}

}  // namespace

RectifiedPair rectify_on_host(const TimedPair& pair, const Rectification& rectification,
                              const Options& options) {
  std::vector<char> left, right;
  const auto on_host = [](const InputImage& image, std::vector<char>& room) {
    return image.memory == Memory::Host ? image : copy_to_host(image, room);
  };
  return rectify_pair(on_host(pair.left, left), on_host(pair.right, right),
                      rectification.maps.get(), options.input_bits);
}

Rectification RowCorrector::corrected(Rectification calibrated, int width, int height,
                                      const Options& options) const {
  const auto found = by_size_.find({width, height});
  if (corrects_rows(options) && found != by_size_.end() && found->second.maps) {
    calibrated.maps = found->second.maps;
  }
  return calibrated;
}

void RowCorrector::learn_from(const TimedPair& pair, const Rectification& calibrated,
                              const Options& options, Notices& notices) {
  if (!corrects_rows(options)) return;
  Entry& entry = by_size_[{pair.left.width, pair.left.height}];
  if (entry.measured || entry.attempts++ % kRetryEvery != 0) return;

  const RectifiedPair grey = rectify_on_host(pair, calibrated, options);
  const Health health = check_health(grey.left, grey.right, options);
  if (health.evidence != Health::Evidence::Enough || health.has(HealthWarning::Kind::UnevenRows)) {
    if (entry.attempts > 1) return;
    return notices.waiting.push_back(
        {"the rows are not corrected: this pair shows no constant offset", false});
  }
  entry.measured = true;
  const double offset_px = health.row_offset_px;
  if (std::fabs(offset_px) < kLeastCorrectionPx) return;
  entry.maps = calibrated.maps ? correct_rows(*calibrated.maps, offset_px)
                               : correct_rows(pair.left.width, pair.left.height, offset_px);
  const std::string move =
      (offset_px > 0 ? "up by " : "down by ") + text::fixed(std::fabs(offset_px), 2);
  notices.waiting.push_back({"correcting the rows: the right image moves " + move + " px", false});
}

}  // namespace pipeline
}  // namespace cstereo
