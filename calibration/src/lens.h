// The lens models: from rays to raw pixels.
#pragma once

#include <opencv2/core/core.hpp>
#include <vector>

#include "cstereo/rig.h"

namespace cstereo {
namespace calibration {

/// The coefficients that the camera's lens model has: 5, 8 or 4 of them.
std::vector<double> coefficients_of(const Camera& camera);

class Projector {
 public:
  explicit Projector(const Camera& camera);

  /// Where a ray lands, or NaN if it is outside the model's field.
  cv::Point2d operator()(const cv::Vec3d& ray) const;

 private:
  double bent_radius(double radius) const;

  Camera camera_;
  // A polynomial turns back beyond the field that it was fitted to, and would show the scene there
  // a second time. This is the radius (the angle, for a fisheye) at which it does.
  double field_radius_;
};

}  // namespace calibration
}  // namespace cstereo
