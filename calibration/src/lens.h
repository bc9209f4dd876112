// The lens models: between rays and raw pixels.
#pragma once

#include <opencv2/core/core.hpp>
#include <vector>

#include "cstereo/rig.h"

namespace cstereo {
namespace calibration {

/// The coefficients that the camera's lens model has: 5, 8 or 4 of them.
std::vector<double> coefficients_of(const Camera& camera);

/// Where the lens's formula puts a ray.
cv::Point2d project(const Camera& camera, const cv::Vec3d& ray);

/// The unit ray that lands on a pixel, or NaN if the formula reaches no such ray.
cv::Vec3d unproject(const Camera& camera, const cv::Point2d& pixel);

/// True if the formula runs to infinity inside an image of this size, which tears it along a ring.
bool has_pole(const Camera& camera, const cv::Size& size);

/// The rays for which a lens's formula holds. A polynomial turns back beyond the field that it was
/// fitted to, and would show the scene there a second time.
class Field {
 public:
  explicit Field(const Camera& camera);
  bool contains(const cv::Vec3d& ray) const { return ray[2] >= least_cosine_ * cv::norm(ray); }

 private:
  double least_cosine_ = 1;
};

}  // namespace calibration
}  // namespace cstereo
