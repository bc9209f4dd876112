// The fields that several formats share. Each reader throws Error with the field's file and line.
#pragma once

#include <string>
#include <vector>

#include "calibration/src/formats/format.h"
#include "calibration/src/geometry.h"

namespace cstereo {
namespace calibration {

/// The numbers of a flat list, a list of rows, or a map with `data`: `count` of them unless it is
/// 0.
std::vector<double> numbers_in(const Node& matrix, std::size_t count = 0);

/// An undistorted camera from a 3x3 matrix.
Camera camera_from_matrix(const Node& matrix);

/// Sets the lens. A pinhole's coefficients are in OpenCV's order, and their count picks its model.
void set_distortion(Camera& camera, bool fisheye, const Node& coefficients);

Rotation rotation_from(const Node& matrix);

/// Sets the rig's size from [width, height].
void set_size(Rig& rig, const Node& size);

/// A YAML list, to the last digit.
std::string list_text(const double* numbers, std::size_t count);

template <typename Numbers>
std::string list_text(const Numbers& numbers) {
  return list_text(numbers.data(), numbers.size());
}

}  // namespace calibration
}  // namespace cstereo
