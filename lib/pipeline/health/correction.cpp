#include <cmath>

#include "cstereo/health.h"
#include "lib/base/image_checks.h"
#include "lib/rig/warp.h"

namespace cstereo {

std::shared_ptr<const RectifyMaps> correct_rows(const RectifyMaps& maps, double row_offset_px) {
  if (!std::isfinite(row_offset_px)) throw OptionError("row_offset_px must be a finite number");
  const std::shared_ptr<RectifyMaps> corrected = std::make_shared<RectifyMaps>(maps);
  for (int y = 0; y < maps.right.height(); ++y) {
    for (int x = 0; x < maps.right.width(); ++x) {
      corrected->right(x, y) = pipeline::sample(maps.right, x, y + row_offset_px);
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

}  // namespace cstereo
