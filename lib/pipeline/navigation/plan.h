// From options in metres and degrees to the numbers that the engines work with.
#pragma once

#include "lib/pipeline/navigation/navigation.h"

namespace cstereo {
namespace pipeline {

/// `options` have the range that is searched. `mask` is empty, or 0 where it hides a pixel. Throws
/// OptionError if it has another size than the geometry's.
std::shared_ptr<const NavigationPlan> make_navigation_plan(const Options& options,
                                                           const RectifiedGeometry& geometry,
                                                           const Image<std::uint8_t>& mask);

/// Of a depth image that has a pixel for each square block of this side.
RectifiedGeometry decimated(RectifiedGeometry geometry, int side);

double radians(double degrees);

/// Straight down from the camera, by the options' tilt and roll, and of this length.
rules::Vector downward(const Options& options, double length);

}  // namespace pipeline
}  // namespace cstereo
