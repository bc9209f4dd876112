// The colours of a disparity scale, as OpenCV holds them.
#pragma once

#include <opencv2/core/core.hpp>

#include "lib/pipeline/overlay/colour_scale.h"

namespace cstereo {
namespace view {

inline cv::Vec3b palette_colour(double position) {
  const BgrPixel colour = paint::palette_colour(position);
  return {colour.blue, colour.green, colour.red};
}

}  // namespace view
}  // namespace cstereo
