// Checking, resizing and reordering rigs.
#include <cmath>
#include <opencv2/calib3d/calib3d.hpp>
#include <utility>

#include "calibration/src/geometry.h"
#include "calibration/src/lens.h"
#include "lib/text/text.h"

namespace cstereo {
namespace calibration {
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
}

// The line from the left camera to the right one, as the two see it on average.
cv::Vec3d baseline_direction(const Rig& rig) {
  const Pose pose = pose_of(rig);
  return pose.inverse().translation - pose.translation;
}

void validate_pose(const Rig& rig) {
  const cv::Matx33d rotation = matrix_of(rig.rotation);
  if (!is_rotation(rotation)) throw Error("the rotation between the cameras is not a rotation");
  if (!is_positive(baseline_of(rig))) throw Error("the two cameras are at the same place");
  if (rotation(2, 2) < 0.5) throw Error("the cameras look over 60 degrees apart");
  if (rotation(0, 0) < 0) throw Error("one camera is upside down or on its side");
  const cv::Vec3d line = baseline_direction(rig);
  if (std::fabs(line[2]) > std::max(std::fabs(line[0]), std::fabs(line[1]))) {
    throw Error("one camera is in front of the other, but they must be side by side");
  }
  if (std::fabs(line[1]) >= std::fabs(line[0])) {
    throw Error(
        "the rig is vertical, one camera above the other, but matching runs along rows: turn the "
        "images a quarter turn and calibrate those");
  }
  if (is_swapped(rig)) throw Error("the cameras are swapped: the right one is on the left");
}

double resized_position(double position_px, double scale) {
  return (position_px + 0.5) * scale - 0.5;
}

}  // namespace

Rotation rotation_about(const cv::Vec3d& axis_times_angle) {
  cv::Matx33d matrix;
  cv::Rodrigues(axis_times_angle, matrix);
  return rotation_of(matrix);
}

bool is_rotation(const cv::Matx33d& matrix) {
  return cv::norm(matrix * matrix.t() - cv::Matx33d::eye()) < 5e-3 && cv::determinant(matrix) > 0;
}

bool is_swapped(const Rig& rig) {
  return baseline_direction(rig)[0] < 0;
}

Rig exchanged(const Rig& rig) {
  Rig other = rig;
  std::swap(other.left, other.right);
  set_pose(other, pose_of(rig).inverse());
  std::swap(other.view.left_rotation, other.view.right_rotation);
  std::swap(other.view.geometry.left_cx_px, other.view.geometry.right_cx_px);
  return other;
}

bool view_aligns_rows(const Rig& rig) {
  const cv::Matx33d left = matrix_of(rig.view.left_rotation);
  const cv::Matx33d right = matrix_of(rig.view.right_rotation);
  const Pose pose = pose_of(rig);
  const cv::Vec3d line = right * pose.translation;
  // KITTI's colour cameras, rectified together with its grey ones, are 0.4 degrees off their line.
  return is_rotation(left) && is_rotation(right) && cv::norm(right * pose.rotation - left) < 2e-3 &&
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

void validate_for_writing(const Rig& rig) {
  validate(rig);
  if (!rig.metric) throw Error("the baseline's unit is unknown, and the file must state metres");
}

}  // namespace calibration

void validate(const Rig& rig) {
  calibration::validate_size("image", rig.width, rig.height);
  calibration::validate_model(rig);
}

Rig resized(const Rig& rig, int width, int height) {
  using calibration::resized_position;
  validate(rig);
  calibration::validate_size("image", width, height);
  const double across = static_cast<double>(width) / rig.width;
  const double down = static_cast<double>(height) / rig.height;
  Rig out = rig;
  out.width = width;
  out.height = height;
  for (Camera* camera : {&out.left, &out.right}) {
    camera->fx_px *= across;
    camera->fy_px *= down;
    camera->cx_px = resized_position(camera->cx_px, across);
    camera->cy_px = resized_position(camera->cy_px, down);
  }
  if (!calibration::has_view(rig)) return out;
  RectifiedGeometry& ideal = out.view.geometry;
  ideal.width = std::max(1, cvRound(ideal.width * across));
  ideal.height = std::max(1, cvRound(ideal.height * down));
  ideal.focal_px *= across;
  ideal.focal_y_px *= down;
  ideal.left_cx_px = resized_position(ideal.left_cx_px, across);
  ideal.right_cx_px = resized_position(ideal.right_cx_px, across);
  ideal.cy_px = resized_position(ideal.cy_px, down);
  return out;
}

}  // namespace cstereo
