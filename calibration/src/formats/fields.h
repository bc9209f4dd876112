// The fields that several formats share. Each reader throws Error with the field's file and line.
#pragma once

#include <string>
#include <vector>

#include "calibration/src/formats/format.h"
#include "calibration/src/geometry.h"

namespace cstereo {
namespace calibration {

/// In lower case and without separators, so that "Camera_Matrix" equals "cameraMatrix".
std::string plain_name(const std::string& name);

/// The numbers of a flat list, a list of rows, or a map with `data`: `count` of them unless it is
/// 0.
std::vector<double> numbers_in(const Node& matrix, std::size_t count = 0);

/// An undistorted camera from a 3x3 matrix.
Camera camera_from_matrix(const Node& matrix);

/// A camera as Kalibr and EuRoC describe it, from the map that holds `intrinsics`.
Camera camera_from_intrinsics(const Node& sensor);

/// Tells the fisheye's names from the pinhole's, in any tool's spelling, and refuses other models.
bool names_fisheye(const Node& model);

/// Sets the lens. A pinhole's coefficients are in OpenCV's order, and their count picks its model.
void set_distortion(Camera& camera, bool fisheye, const Node& coefficients);

Rotation rotation_from(const Node& matrix);

/// From a 4x4 matrix, or its first three rows.
Pose pose_from(const Node& matrix);

/// From [width, height].
cv::Size size_from(const Node& size);

/// Sets the rig's size, which must be that of both cameras. `place` is where the second is stated.
void set_size(Rig& rig, const cv::Size& first, const cv::Size& second, const Node& place);

/// One camera's rectifying rotation and 3x4 projection, as ROS, OpenCV and KITTI store them.
struct Projection {
  Rotation rotation;
  Camera ideal;
  cv::Vec3d offset;  ///< Of the common origin, seen from this rectified camera.
};

Projection projection_from(const Node& matrix, const Rotation& rotation = kNoRotation);

/// The pose between two raw cameras that their projections imply.
Pose pose_between(const Projection& first, const Projection& second);

/// Sets the rig's view, at its raw size, or adds a note if the projections do not share their rows.
void set_view(Rig& rig, const Projection& first, const Projection& second, Notes& notes);

/// A YAML list, to the last digit.
std::string list_text(const double* numbers, std::size_t count);

template <typename Numbers>
std::string list_text(const Numbers& numbers) {
  return list_text(numbers.data(), numbers.size());
}

}  // namespace calibration
}  // namespace cstereo
