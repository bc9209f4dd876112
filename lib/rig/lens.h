// The lens models: between rays and raw pixels.
#pragma once

#include <vector>

#include "cstereo/rig.h"
#include "lib/rig/matrix.h"

namespace cstereo {
namespace geometry {

struct Point {
  double x, y;
};

/// The coefficients that the camera's lens model has: 5, 8 or 4 of them.
std::vector<double> coefficients_of(const Camera& camera);

bool has_prism_or_tilt(const Camera& camera);

/// Where the lens's formula puts a ray.
Point project(const Camera& camera, const Vector& ray);

/// The unit ray that lands on a pixel, or NaN if the formula reaches no such ray.
Vector unproject(const Camera& camera, const Point& pixel);

/// Where a pinhole's pixel lies without the distortion, in focal lengths from the axis, by the five
/// steps that OpenCV takes. Unlike unproject() it always answers, but only roughly for a wide lens.
Point roughly_undistorted(const Camera& camera, const Point& pixel);

/// True if the formula runs to infinity inside an image of this size, which tears it along a ring.
bool has_pole(const Camera& camera, int width, int height);

/// The rays for which a lens's formula holds. A polynomial turns back beyond the field that it was
/// fitted to, and would show the scene there a second time. Camera::trusted_angle_rad may end it
/// sooner.
class FieldOfView {
 public:
  explicit FieldOfView(const Camera& camera);
  bool contains(const Vector& ray) const { return ray[2] >= least_cosine_ * length(ray); }

 private:
  double least_cosine_ = 1;
};

/// One of RectifyMaps' tables, for a camera that `rotation` turns into the `ideal` one, whose
/// principal point is in column `cx_px`.
Image<SourcePoint> map_of(const Camera& camera, const Rotation& rotation,
                          const RectifiedGeometry& ideal, double cx_px);

}  // namespace geometry
}  // namespace cstereo
