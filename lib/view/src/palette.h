// The colours of a disparity scale, from far to near.
#pragma once

#include <opencv2/core/core.hpp>

namespace cstereo {
namespace view {

/// The BGR colour at `position`, which is clamped to 0 (far) to 1 (near).
cv::Vec3b palette_colour(double position);

}  // namespace view
}  // namespace cstereo
