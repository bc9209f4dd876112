#include "calibration/src/lens.h"

#include <cmath>
#include <limits>

#include "lib/text/text.h"

namespace cstereo {
namespace calibration {
namespace {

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
  return radius * (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / denominator(camera, r2);
}

// The ray that would land here, in focal lengths, if every coefficient were 0.
cv::Vec3d undistorted_ray(const Camera& camera, const cv::Vec2d& point) {
  const double angle = cv::norm(point);
  if (camera.lens != Lens::Equidistant || angle == 0) return {point[0], point[1], 1};
  const double scale = std::sin(angle) / angle;
  return {point[0] * scale, point[1] * scale, std::cos(angle)};
}

}  // namespace

std::vector<double> coefficients_of(const Camera& camera) {
  const int count = camera.lens == Lens::Rational ? 8 : camera.lens == Lens::Equidistant ? 4 : 5;
  return {camera.distortion.begin(), camera.distortion.begin() + count};
}

cv::Point2d project(const Camera& camera, const cv::Vec3d& ray) {
  const bool fisheye = camera.lens == Lens::Equidistant;
  const double off_axis = std::sqrt(ray[0] * ray[0] + ray[1] * ray[1]);
  const double radius = fisheye ? std::atan2(off_axis, ray[2]) : off_axis / ray[2];
  const double scale = off_axis > 0 ? bent_radius(camera, radius) / off_axis : 0;
  cv::Point2d bent(ray[0] * scale, ray[1] * scale);
  if (!fisheye) {
    const double x = ray[0] / ray[2], y = ray[1] / ray[2], r2 = radius * radius;
    const double p1 = camera.distortion[2], p2 = camera.distortion[3];
    bent.x += 2 * p1 * x * y + p2 * (r2 + 2 * x * x);
    bent.y += 2 * p2 * x * y + p1 * (r2 + 2 * y * y);
  }
  return {camera.fx_px * bent.x + camera.cx_px, camera.fy_px * bent.y + camera.cy_px};
}

// Newton's method.
cv::Vec3d unproject(const Camera& camera, const cv::Point2d& pixel) {
  constexpr double kNudge = 1e-7;
  const auto miss = [&](const cv::Vec2d& point) {
    const cv::Point2d off = project(camera, undistorted_ray(camera, point)) - pixel;
    return cv::Vec2d(off.x, off.y);
  };
  cv::Vec2d point((pixel.x - camera.cx_px) / camera.fx_px, (pixel.y - camera.cy_px) / camera.fy_px);
  for (int step = 0; step < 30; ++step) {
    const cv::Vec2d here = miss(point);
    if (cv::norm(here) < 1e-6) return cv::normalize(undistorted_ray(camera, point));
    const cv::Vec2d dx = miss(point + cv::Vec2d(kNudge, 0)) - here;
    const cv::Vec2d dy = miss(point + cv::Vec2d(0, kNudge)) - here;
    point -= cv::Matx22d(dx[0], dy[0], dx[1], dy[1]).inv() * here * kNudge;
  }
  return cv::Vec3d::all(std::numeric_limits<double>::quiet_NaN());
}

bool has_pole(const Camera& camera, const cv::Size& size) {
  constexpr double kStep = 0.002;
  const double corner = std::hypot(size.width / camera.fx_px, size.height / camera.fy_px) / 2;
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
Field::Field(const Camera& camera) {
  constexpr int kSteps = 2000, kLongestDip = 40;
  const bool fisheye = camera.lens == Lens::Equidistant;
  double previous = 0;
  for (int step = 1, falling = 0; step < kSteps && falling < kLongestDip; ++step) {
    const double angle = (fisheye ? CV_PI : CV_PI / 2) * step / kSteps;
    const double bent = bent_radius(camera, fisheye ? angle : std::tan(angle));
    falling = bent > previous && bent > 0 ? 0 : falling + 1;
    if (falling == 0) least_cosine_ = std::cos(angle);
    previous = bent;
  }
}

}  // namespace calibration

const char* to_string(Lens lens) {
  return lens == Lens::Rational      ? "rational"
         : lens == Lens::Equidistant ? "equidistant"
                                     : "radial-tangential";
}

Lens parse_lens(const std::string& name) {
  for (const Lens lens : {Lens::RadialTangential, Lens::Rational, Lens::Equidistant}) {
    if (name == to_string(lens)) return lens;
  }
  if (name == "fisheye") return Lens::Equidistant;
  throw OptionError("lens is " + text::quoted(name) +
                    ", but must be radial-tangential, rational or equidistant (fisheye)");
}

}  // namespace cstereo
