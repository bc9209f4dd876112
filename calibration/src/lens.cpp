#include "calibration/src/lens.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cstereo {
namespace calibration {

std::vector<double> coefficients_of(const Camera& camera) {
  const int count = camera.lens == Lens::Rational ? 8 : camera.lens == Lens::Equidistant ? 4 : 5;
  return {camera.distortion.begin(), camera.distortion.begin() + count};
}

Projector::Projector(const Camera& camera) : camera_(camera), field_radius_(0) {
  // A fitted rational model often has a pole and a zero that all but cancel, well inside the
  // image. So the field ends only where the radius stays below its peak for good.
  constexpr int kSteps = 2000, kLongestDip = 40;
  const bool fisheye = camera.lens == Lens::Equidistant;
  const auto radius_at = [=](int step) {
    return fisheye ? CV_PI * step / kSteps : std::tan(CV_PI / 2 * step / kSteps);
  };
  double previous = 0;
  for (int step = 1, falling = 0; step < kSteps && falling < kLongestDip; ++step) {
    const double bent = bent_radius(radius_at(step));
    falling = bent > previous && bent > 0 ? 0 : falling + 1;
    if (falling == 0) field_radius_ = radius_at(step);
    previous = bent;
  }
}

double Projector::bent_radius(double radius) const {
  const std::array<double, 8>& k = camera_.distortion;
  const double r2 = radius * radius;
  if (camera_.lens == Lens::Equidistant) {
    return radius * (1 + r2 * (k[0] + r2 * (k[1] + r2 * (k[2] + r2 * k[3]))));
  }
  return radius * (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) /
         (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
}

cv::Point2d Projector::operator()(const cv::Vec3d& ray) const {
  const bool fisheye = camera_.lens == Lens::Equidistant;
  const double off_axis = std::sqrt(ray[0] * ray[0] + ray[1] * ray[1]);
  const double radius = fisheye ? std::atan2(off_axis, ray[2]) : off_axis / ray[2];
  if (!(radius <= field_radius_) || (!fisheye && ray[2] <= 0)) {
    const double nowhere = std::numeric_limits<double>::quiet_NaN();
    return {nowhere, nowhere};
  }
  const double scale = off_axis > 0 ? bent_radius(radius) / off_axis : 0;
  cv::Point2d bent(ray[0] * scale, ray[1] * scale);
  if (!fisheye) {
    const double x = ray[0] / ray[2], y = ray[1] / ray[2], r2 = radius * radius;
    const double p1 = camera_.distortion[2], p2 = camera_.distortion[3];
    bent.x += 2 * p1 * x * y + p2 * (r2 + 2 * x * x);
    bent.y += 2 * p2 * x * y + p1 * (r2 + 2 * y * y);
  }
  return {camera_.fx_px * bent.x + camera_.cx_px, camera_.fy_px * bent.y + camera_.cy_px};
}

}  // namespace calibration
}  // namespace cstereo
