#include "lib/rig/lens.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "lib/base/also_for_avx2.h"

namespace cstereo {
namespace geometry {
namespace {

Point operator-(const Point& a, const Point& b) {
  return {a.x - b.x, a.y - b.y};
}

double numerator(const Camera& camera, double r2) {
  const std::array<double, 8>& k = camera.distortion;
  return 1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]));
}

double denominator(const Camera& camera, double r2) {
  const std::array<double, 8>& k = camera.distortion;
  return 1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7]));
}

// How far from the principal point, in focal lengths, a ray at this angle to the axis lands. A
// pinhole takes the angle's tangent.
double bent_radius(const Camera& camera, double radius) {
  const std::array<double, 8>& k = camera.distortion;
  const double r2 = radius * radius;
  if (camera.lens == Lens::Equidistant) {
    return radius * (1 + r2 * (k[0] + r2 * (k[1] + r2 * (k[2] + r2 * k[3]))));
  }
  return radius * numerator(camera, r2) / denominator(camera, r2);
}

Point tangential_shift(const Camera& camera, double x, double y, double r2) {
  const double p1 = camera.distortion[2], p2 = camera.distortion[3];
  return {2 * p1 * x * y + p2 * (r2 + 2 * x * x), 2 * p2 * x * y + p1 * (r2 + 2 * y * y)};
}

Point prism_shift(const Camera& camera, double r2) {
  const std::array<double, 6>& s = camera.prism_and_tilt;
  return {r2 * (s[0] + r2 * s[1]), r2 * (s[2] + r2 * s[3])};
}

// The homography from the upright image plane to a tilted sensor's.
Matrix tilt_of(const Camera& camera) {
  const double about_x = camera.prism_and_tilt[4], about_y = camera.prism_and_tilt[5];
  const double cos_x = std::cos(about_x), sin_x = std::sin(about_x);
  const double cos_y = std::cos(about_y), sin_y = std::sin(about_y);
  return {{cos_x, 0, 0, -sin_x * sin_y, cos_y, 0, sin_y, -cos_y * sin_x, cos_y * cos_x}};
}

Point mapped(const Matrix& homography, const Point& point) {
  const Vector ray = times(homography, Vector{{point.x, point.y, 1}});
  return {ray[0] / ray[2], ray[1] / ray[2]};
}

// The ray that would land here, in focal lengths, if every coefficient were 0.
Vector undistorted_ray(const Camera& camera, double x, double y) {
  const double angle = std::sqrt(x * x + y * y);
  if (camera.lens != Lens::Equidistant || angle == 0) return {{x, y, 1}};
  const double scale = std::sin(angle) / angle;
  return {{x * scale, y * scale, std::cos(angle)}};
}

// A row of a map. The loop for the usual lens is apart, so that it has no call and is vectorised.
CSTEREO_ALSO_FOR_AVX2 void map_row(Camera camera, FieldOfView field, Matrix to_raw,
                                   RectifiedGeometry ideal, double cx_px, int y, SourcePoint* to) {
  const auto point_at = [&](int x) -> SourcePoint {
    const Vector ideal_ray = {
        {(x - cx_px) / ideal.focal_px, (y - ideal.cy_px) / ideal.focal_y_px, 1}};
    const Vector ray = times(to_raw, ideal_ray);
    const Point raw = project(camera, ray);
    const float nowhere = std::numeric_limits<float>::quiet_NaN();
    const bool seen = field.contains(ray);
    return {seen ? static_cast<float>(raw.x) : nowhere, seen ? static_cast<float>(raw.y) : nowhere};
  };
  if (camera.lens != Lens::Equidistant && !has_prism_or_tilt(camera)) {
    camera.prism_and_tilt = Camera().prism_and_tilt;
    for (int x = 0; x < ideal.width; ++x) to[x] = point_at(x);
  } else {
    for (int x = 0; x < ideal.width; ++x) to[x] = point_at(x);
  }
}

}  // namespace

std::vector<double> coefficients_of(const Camera& camera) {
  const int count = camera.lens == Lens::Rational ? 8 : camera.lens == Lens::Equidistant ? 4 : 5;
  return {camera.distortion.begin(), camera.distortion.begin() + count};
}

bool has_prism_or_tilt(const Camera& camera) {
  return camera.prism_and_tilt != Camera().prism_and_tilt;
}

Point project(const Camera& camera, const Vector& ray) {
  const bool fisheye = camera.lens == Lens::Equidistant;
  const double off_axis = std::sqrt(ray[0] * ray[0] + ray[1] * ray[1]);
  const double radius = fisheye ? std::atan2(off_axis, ray[2]) : off_axis / ray[2];
  const double scale = off_axis > 0 ? bent_radius(camera, radius) / off_axis : 0;
  Point bent = {ray[0] * scale, ray[1] * scale};
  if (!fisheye) {
    const Point shift = tangential_shift(camera, ray[0] / ray[2], ray[1] / ray[2], radius * radius);
    bent = {bent.x + shift.x, bent.y + shift.y};
  }
  if (has_prism_or_tilt(camera)) {
    const Point shift = prism_shift(camera, radius * radius);
    bent = mapped(tilt_of(camera), {bent.x + shift.x, bent.y + shift.y});
  }
  return {camera.fx_px * bent.x + camera.skew_px * bent.y + camera.cx_px,
          camera.fy_px * bent.y + camera.cy_px};
}

// Newton's method.
Vector unproject(const Camera& camera, const Point& pixel) {
  constexpr double kNudge = 1e-7;
  const auto lands = [&](double x, double y) {
    return project(camera, undistorted_ray(camera, x, y));
  };
  double x = (pixel.x - camera.cx_px) / camera.fx_px, y = (pixel.y - camera.cy_px) / camera.fy_px;
  for (int step = 0; step < 30; ++step) {
    const Point here = lands(x, y), miss = here - pixel;
    if (std::hypot(miss.x, miss.y) < 1e-6) {
      const Vector ray = undistorted_ray(camera, x, y);
      return scaled(ray, 1 / length(ray));
    }
    const Point dx = lands(x + kNudge, y) - here, dy = lands(x, y + kNudge) - here;
    const double determinant = dx.x * dy.y - dy.x * dx.y;
    x -= (dy.y * miss.x - dy.x * miss.y) / determinant * kNudge;
    y -= (dx.x * miss.y - dx.y * miss.x) / determinant * kNudge;
  }
  const double nowhere = std::numeric_limits<double>::quiet_NaN();
  return {{nowhere, nowhere, nowhere}};
}

// A fixed-point iteration.
Point roughly_undistorted(const Camera& camera, const Point& pixel) {
  const Point bent = mapped(inverse(tilt_of(camera)), {(pixel.x - camera.cx_px) / camera.fx_px,
                                                       (pixel.y - camera.cy_px) / camera.fy_px});
  Point point = bent;
  for (int step = 0; step < 5; ++step) {
    const double r2 = point.x * point.x + point.y * point.y;
    const double shrink = denominator(camera, r2) / numerator(camera, r2);
    if (shrink < 0) return bent;
    const Point radial =
        bent - tangential_shift(camera, point.x, point.y, r2) - prism_shift(camera, r2);
    point = {radial.x * shrink, radial.y * shrink};
  }
  return point;
}

bool has_pole(const Camera& camera, int width, int height) {
  constexpr double kStep = 0.002;
  const double corner = std::hypot(width / camera.fx_px, height / camera.fy_px) / 2;
  for (int step = 1; step < 5000; ++step) {
    const double radius = step * kStep;
    const double below = denominator(camera, radius * radius);
    if (below <= 0) return true;
    // Just short of a pole the radius shoots past the corner, which is no sign of having got there.
    if (below > 0.1 && bent_radius(camera, radius) > corner) break;
  }
  return false;
}

// A fitted rational model often has a pole and a zero that all but cancel, well inside the image.
// So the field ends only where the radius keeps falling, for 2 % of the widest angle.
FieldOfView::FieldOfView(const Camera& camera) {
  constexpr int kSteps = 2000, kLongestDip = 40;
  const bool fisheye = camera.lens == Lens::Equidistant;
  double previous = 0;
  for (int step = 1, falling = 0; step < kSteps && falling < kLongestDip; ++step) {
    const double angle = (fisheye ? M_PI : M_PI / 2) * step / kSteps;
    const double bent = bent_radius(camera, fisheye ? angle : std::tan(angle));
    falling = bent > previous && bent > 0 ? 0 : falling + 1;
    if (falling == 0) least_cosine_ = std::cos(angle);
    previous = bent;
  }
  if (camera.trusted_angle_rad > 0)
    least_cosine_ = std::max(least_cosine_, std::cos(camera.trusted_angle_rad));
}

Image<SourcePoint> map_of(const Camera& camera, const Rotation& rotation,
                          const RectifiedGeometry& ideal, double cx_px) {
  const FieldOfView field(camera);
  const Matrix to_raw = inverse(rotation);
  Image<SourcePoint> map(ideal.width, ideal.height);
  for (int y = 0; y < ideal.height; ++y)
    map_row(camera, field, to_raw, ideal, cx_px, y, &map(0, y));
  return map;
}

}  // namespace geometry
}  // namespace cstereo
