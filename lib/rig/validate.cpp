// What makes a rig impossible, or one that cannot be rectified along rows.
#include <algorithm>
#include <cmath>

#include "lib/base/size_text.h"
#include "lib/base/strings.h"
#include "lib/rig/lens.h"
#include "lib/rig/rig.h"

namespace cstereo {
namespace geometry {
namespace {

bool is_positive(double value) {
  return std::isfinite(value) && value > 0;
}

void validate_pinhole(const std::string& name, double fx, double fy, double cx, double cy) {
  if (!is_positive(fx) || !is_positive(fy)) {
    throw Error("the " + name + " focal lengths are " + text::rounded(fx) + " and " +
                text::rounded(fy) + " px, but must be positive");
  }
  if (!std::isfinite(cx + cy)) throw Error("the " + name + " principal point is not finite");
}

// Some tools give intrinsics in millimetres, or as parts of the image. The bounds are far outside
// any lens: a fisheye of 360 degrees has a focal length of a sixth of the image.
void validate_scale(const std::string& name, const Camera& camera, double side) {
  if (std::min(camera.fx_px, camera.fy_px) > side / 20 &&
      std::max(camera.fx_px, camera.fy_px) < side * 1000 &&
      std::hypot(camera.cx_px, camera.cy_px) < side * 100) {
    return;
  }
  throw Error("the " + name + " focal length (" + text::rounded(camera.fx_px) + ", " +
              text::rounded(camera.fy_px) + ") or principal point is not in this image's pixels");
}

void validate_camera(const std::string& name, const Camera& camera, const Rig& rig) {
  validate_pinhole(name, camera.fx_px, camera.fy_px, camera.cx_px, camera.cy_px);
  if (rig.width != 0) validate_scale(name, camera, std::max(rig.width, rig.height));
  const std::size_t count = coefficients_of(camera).size();
  for (std::size_t i = 0; i < camera.distortion.size(); ++i) {
    if (i < count ? std::isfinite(camera.distortion[i]) : camera.distortion[i] == 0) continue;
    throw Error("the " + name + " distortion must be " + std::to_string(count) + " finite numbers");
  }
  if (!(std::fabs(camera.skew_px) < camera.fx_px / 10))
    throw Error("the " + name + " skew is over a tenth of its focal length");
  if (!(camera.trusted_angle_rad >= 0 && camera.trusted_angle_rad <= M_PI))
    throw Error("the " + name + " trusted angle must be from 0 to 180 degrees");
  for (const double term : camera.prism_and_tilt) {
    if (camera.lens == Lens::Rational ? std::fabs(term) < 1 : term == 0) continue;
    throw Error("the " + name + " thin-prism and tilt terms must be under 1, of a rational lens");
  }
}

bool one_is_upside_down(const Rig& rig) {
  return rig.rotation[0] < 0;
}

void validate_pose(const Rig& rig) {
  const Rotation& rotation = rig.rotation;
  if (!is_rotation(rotation)) throw Error("the rotation between the cameras is not a rotation");
  if (!is_positive(baseline_of(rig))) throw Error("the two cameras are at the same place");
  if (rotation[8] < 0.5) throw Error("the cameras look over 60 degrees apart");
  const Vector line = baseline_direction(rig);
  if (std::fabs(line[2]) > std::max(std::fabs(line[0]), std::fabs(line[1]))) {
    throw Error("one camera is in front of the other, but they must be side by side");
  }
  if (is_swapped(rig)) throw Error("the cameras are swapped: the right one is on the left");
}

}  // namespace

Vector baseline_direction(const Rig& rig) {
  const Vector& from_right = rig.translation_m;
  const double sign = one_is_upside_down(rig) ? -1 : 1;
  const Vector line = times(transposed(rig.rotation), from_right);
  return {
      {-line[0] - sign * from_right[0], -line[1] - sign * from_right[1], -line[2] - from_right[2]}};
}

// Where one camera is upside down, it is the one that sees the other on the wrong side.
QuarterTurns quarter_turns(const Rig& rig) {
  const Vector line = baseline_direction(rig);
  const int between = one_is_upside_down(rig) ? 2 : 0;
  int left = line[0] < 0 ? between : 0;
  if (std::fabs(line[1]) >= std::fabs(line[0])) left = line[1] > 0 ? 1 : 3;
  return {left, (left + between) % 4};
}

bool is_swapped(const Rig& rig) {
  return quarter_turns(rig).left == 0 && baseline_direction(rig)[0] < 0;
}

bool view_aligns_rows(const Rig& rig) {
  const Rotation &left = rig.view.left_rotation, &right = rig.view.right_rotation;
  const Vector line = times(right, rig.translation_m);
  // KITTI's colour cameras, rectified together with its grey ones, are 0.4 degrees off their line.
  return is_rotation(left) && is_rotation(right) &&
         distance(times(right, rig.rotation), left) < 2e-3 &&
         std::hypot(line[1], line[2]) < -0.02 * line[0];
}

void validate_size(const std::string& name, int width, int height) {
  if (std::min(width, height) >= 1 && std::max(width, height) <= kMaxImageSide) return;
  throw Error("the " + name + " size is " + size_text(width, height) +
              ", but each side must be 1 to " + std::to_string(kMaxImageSide));
}

void validate_model(const Rig& rig) {
  if (rig.width != 0 || rig.height != 0) validate_size("image", rig.width, rig.height);
  validate_camera("left camera's", rig.left, rig);
  validate_camera("right camera's", rig.right, rig);
  validate_pose(rig);
  if (!has_view(rig)) return;
  const RectifiedGeometry& ideal = rig.view.geometry;
  if (rig.width != 0) validate_size("rectified", ideal.width, ideal.height);
  validate_pinhole("rectified", ideal.focal_px, ideal.focal_y_px,
                   ideal.left_cx_px + ideal.right_cx_px, ideal.cy_px);
  if (!view_aligns_rows(rig)) throw Error("the rectifying rotations do not fit the cameras' pose");
}

}  // namespace geometry

}  // namespace cstereo
