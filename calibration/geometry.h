// A rig's parts as OpenCV's small matrices, in which the readers and the solver work.
#pragma once

#include <algorithm>
#include <opencv2/core/core.hpp>
#include <utility>

#include "lib/base/size_text.h"
#include "lib/rig/lens.h"
#include "lib/rig/rig.h"

namespace cstereo {
namespace calibration {

using geometry::baseline_of;
using geometry::coefficients_of;
using geometry::geometry_of;
using geometry::has_view;
using geometry::is_swapped;
using geometry::view_of;

inline geometry::Vector vector_of(const cv::Vec3d& vector) {
  return {{vector[0], vector[1], vector[2]}};
}

inline cv::Matx33d matrix_of(const Rotation& rotation) {
  return cv::Matx33d(rotation.data());
}

inline cv::Matx33d matrix_of(const Camera& camera) {
  return {camera.fx_px, camera.skew_px, camera.cx_px, 0, camera.fy_px, camera.cy_px, 0, 0, 1};
}

inline Camera pinhole(double fx_px, double fy_px, double cx_px, double cy_px) {
  Camera camera;
  camera.fx_px = fx_px;
  camera.fy_px = fy_px;
  camera.cx_px = cx_px;
  camera.cy_px = cy_px;
  return camera;
}

inline Rotation rotation_of(const cv::Matx33d& matrix) {
  Rotation rotation;
  std::copy(matrix.val, matrix.val + 9, rotation.begin());
  return rotation;
}

/// Takes a point p to rotation * p + translation.
struct Pose {
  cv::Matx33d rotation;
  cv::Vec3d translation;

  cv::Vec3d operator*(const cv::Vec3d& point) const { return rotation * point + translation; }
  Pose operator*(const Pose& first) const {
    return {rotation * first.rotation, *this * first.translation};
  }
  Pose inverse() const { return {rotation.t(), -(rotation.t() * translation)}; }
};

/// From the left camera's axes to the right one's.
inline Pose pose_of(const Rig& rig) {
  return {matrix_of(rig.rotation), cv::Vec3d(rig.translation_m.data())};
}

inline void set_pose(Rig& rig, const Pose& pose) {
  rig.rotation = rotation_of(pose.rotation);
  std::copy(pose.translation.val, pose.translation.val + 3, rig.translation_m.begin());
}

inline Rotation rotation_about(const cv::Vec3d& axis_times_angle) {
  return geometry::rotation_about(vector_of(axis_times_angle));
}

inline bool is_rotation(const cv::Matx33d& matrix) {
  return geometry::is_rotation(rotation_of(matrix));
}

inline cv::Point2d project(const Camera& camera, const cv::Vec3d& ray) {
  const geometry::Point pixel = geometry::project(camera, vector_of(ray));
  return {pixel.x, pixel.y};
}

inline cv::Vec3d unproject(const Camera& camera, const cv::Point2d& pixel) {
  return cv::Vec3d(geometry::unproject(camera, {pixel.x, pixel.y}).data());
}

/// The same rig with the names left and right exchanged.
inline Rig exchanged(const Rig& rig) {
  Rig other = rig;
  std::swap(other.left, other.right);
  set_pose(other, pose_of(rig).inverse());
  std::swap(other.view.left_rotation, other.view.right_rotation);
  std::swap(other.view.geometry.left_cx_px, other.view.geometry.right_cx_px);
  return other;
}

/// Tells how rectifying turns the rig's images, if it does.
inline void note_turns(const Rig& rig, std::vector<std::string>& notes) {
  const geometry::QuarterTurns turns = geometry::quarter_turns(rig);
  if (turns.left % 2 == 1) {
    notes.push_back(std::string("the rig is vertical, so the rectified images and all outputs are "
                                "given a quarter turn ") +
                    (turns.left == 1 ? "anticlockwise" : "clockwise"));
  } else if (turns.left != turns.right) {
    notes.push_back(std::string("the ") + (turns.left == 2 ? "left" : "right") +
                    " camera is upside down, and its images are turned upright in rectifying");
  }
}

/// Gives a rig, and its view if that had the raw size, another size and no other change.
inline void set_size(Rig& rig, const cv::Size& size) {
  RectifiedGeometry& ideal = rig.view.geometry;
  if (has_view(rig) && ideal.width == rig.width && ideal.height == rig.height) {
    ideal.width = size.width;
    ideal.height = size.height;
  }
  rig.width = size.width;
  rig.height = size.height;
}

}  // namespace calibration
}  // namespace cstereo
