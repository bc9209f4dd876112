// A pixel's distance in words, for the window, the terminal and the browser alike.
#pragma once

#include <cmath>
#include <string>

#include "cstereo/pipeline.h"
#include "lib/base/strings.h"

namespace cstereo {
namespace view {

/// What the map says of a pixel: "2.41 m" with a metric calibration, else its disparity.
inline std::string distance_at(const Frame& frame, int x, int y) {
  const Disparity value = frame.disparity(x, y);
  if (value == kInvalidDisparity) return "no depth";
  const double disparity_px = static_cast<double>(value) / kDisparityScale;
  const double depth_m = frame.geometry.depth_m(disparity_px);
  if (std::isnan(depth_m)) return text::fixed(disparity_px, 2) + " px";
  if (std::isinf(depth_m)) return "infinity";
  return text::fixed(depth_m, depth_m < 1 ? 3 : depth_m < 10 ? 2 : 1) + " m";
}

}  // namespace view
}  // namespace cstereo
