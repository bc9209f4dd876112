#include "lib/pipeline/self_calibration/model.h"

#include "lib/rig/rig.h"
#include "lib/rig/warp.h"

namespace cstereo {
namespace self_calibration {
namespace {

using geometry::Matrix;
using geometry::Point;
using geometry::times;
using geometry::Vector;

// One pixel of the right camera's raw image, in the direction that is down in its rectified one.
// That is not the raw image's own down if the rig is vertical, or the camera upside down.
Point raw_down(const RectifiedView& view) {
  const double x = view.right_rotation[3], y = view.right_rotation[4];
  return std::fabs(y) >= std::fabs(x) ? Point{0, std::copysign(1.0, y)}
                                      : Point{std::copysign(1.0, x), 0};
}

// Allows for a camera's turn about the rectified axes, and returns the rotation from its old axes
// to its new ones.
Matrix turn(Rotation& to_rectified, const Vector& angles) {
  const Matrix before = to_rectified;
  to_rectified = times(geometry::rotation_about(angles), before);
  return times(geometry::inverse(to_rectified), before);
}

// In focal lengths from the rectified axis.
Point rectified(const Camera& camera, const Rotation& rotation, const Point& raw) {
  const Vector ray = times(rotation, geometry::unproject(camera, raw));
  return {ray[0] / ray[2], ray[1] / ray[2]};
}

RectifyMaps unchanging_maps(int width, int height) {
  RectifyMaps maps;
  maps.source_width = width;
  maps.source_height = height;
  maps.left = Image<SourcePoint>(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x)
      maps.left(x, y) = {static_cast<float>(x), static_cast<float>(y)};
  }
  maps.right = maps.left;
  return maps;
}

}  // namespace

Model::Model(const Rig& calibrated, const Terms& terms) : rig_(calibrated), terms_(terms) {
  RectifiedView& view = rig_.view = geometry::view_of(calibrated);
  const Point down = raw_down(view);
  rig_.right.cx_px += down.x * terms[kShift];
  rig_.right.cy_px += down.y * terms[kShift];
  (down.x != 0 ? rig_.right.fx_px : rig_.right.fy_px) *= 1 + terms[kScale];

  const Matrix left = turn(view.left_rotation, {{0, 0, terms[kLeftRoll]}});
  const Matrix right = turn(view.right_rotation, {{terms[kPitch], 0, terms[kRoll]}});
  rig_.rotation = times(times(right, rig_.rotation), geometry::inverse(left));
  rig_.translation_m = times(right, rig_.translation_m);
}

double Model::bent_row(double x, double y) const {
  const RectifiedGeometry& ideal = rig_.view.geometry;
  const double across = (x - ideal.right_cx_px) / ideal.focal_px;
  return ideal.cy_px + (y - ideal.cy_px) / (1 + terms_[kYaw] * across);
}

std::shared_ptr<const RectifyMaps> Model::maps() const {
  std::shared_ptr<const RectifyMaps> turned = rectify(rig_).maps;
  if (terms_[kYaw] == 0) return turned;
  if (!turned) turned = std::make_shared<RectifyMaps>(unchanging_maps(rig_.width, rig_.height));
  const std::shared_ptr<RectifyMaps> maps = std::make_shared<RectifyMaps>(*turned);
  for (int y = 0; y < maps->right.height(); ++y) {
    for (int x = 0; x < maps->right.width(); ++x) {
      maps->right(x, y) = sample(turned->right, x, bent_row(x, y));
    }
  }
  return maps;
}

Match Model::match(const sparse::Corner& corner, const sparse::Shift& shift) const {
  const Point left = {corner.x - 0.5, corner.y - 0.5};
  const Point right = {left.x + shift.x_px, bent_row(left.x + shift.x_px, left.y + shift.y_px)};
  const RectifiedGeometry& ideal = rig_.view.geometry;
  const auto raw = [&](const Camera& camera, const Rotation& rotation, Point point, double cx_px) {
    const Vector ray = {
        {(point.x - cx_px) / ideal.focal_px, (point.y - ideal.cy_px) / ideal.focal_y_px, 1}};
    return geometry::project(camera, times(geometry::inverse(rotation), ray));
  };
  Match match = {};
  match.corner = corner;
  match.left = raw(rig_.left, rig_.view.left_rotation, left, ideal.left_cx_px);
  match.right = raw(rig_.right, rig_.view.right_rotation, right, ideal.right_cx_px);
  match.variance_px2 = shift.y_variance_px2;
  linearise(match);
  return match;
}

void Model::linearise(Match& match) const {
  const RectifiedView& view = rig_.view;
  const double focal_px = view.geometry.focal_y_px;
  const Point down = raw_down(view), raw = match.right;
  const Point left = rectified(rig_.left, view.left_rotation, match.left);
  const Point right = rectified(rig_.right, view.right_rotation, raw);
  const Point below = rectified(rig_.right, view.right_rotation, {raw.x + down.x, raw.y + down.y});

  Terms& slopes = match.slopes;
  slopes[kPitch] = focal_px * (1 + right.y * right.y);
  slopes[kRoll] = -focal_px * right.x;
  slopes[kYaw] = -focal_px * right.x * right.y;
  slopes[kLeftRoll] = focal_px * left.x;
  slopes[kShift] = focal_px * (below.y - right.y);
  slopes[kScale] =
      slopes[kShift] * (down.x * (raw.x - rig_.right.cx_px) + down.y * (raw.y - rig_.right.cy_px));
  const double straightened = right.y * (1 + terms_[kYaw] * right.x);
  match.uncorrected_px = focal_px * (straightened - left.y) + dot(slopes, terms_);
}

}  // namespace self_calibration
}  // namespace cstereo
