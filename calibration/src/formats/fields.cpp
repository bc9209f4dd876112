#include "calibration/src/formats/fields.h"

#include <cmath>

#include "lib/text/text.h"

namespace cstereo {
namespace calibration {

std::vector<double> numbers_in(const Node& matrix, std::size_t count) {
  std::vector<double> numbers =
      (matrix.kind() == Node::Kind::Map ? matrix.at("data") : matrix).numbers();
  if (count != 0 && numbers.size() != count) {
    matrix.fail("has " + std::to_string(numbers.size()) + " numbers, but needs " +
                std::to_string(count));
  }
  return numbers;
}

Camera camera_from_matrix(const Node& matrix) {
  const std::vector<double> k = numbers_in(matrix, 9);
  if (k[0] == 0 && k[4] == 0) matrix.fail("has no focal length: the camera is not calibrated");
  if (k[3] != 0 || k[6] != 0 || k[7] != 0 || k[8] != 1) {
    matrix.fail("must be [fx 0 cx, 0 fy cy, 0 0 1], row by row");
  }
  // A ten-thousandth moves no pixel of a 1000-row image by more than 0.05 px.
  if (std::fabs(k[1]) > 1e-4 * std::fabs(k[4])) {
    matrix.fail("has a skew of " + text::rounded(k[1]) + ", which is not supported");
  }
  Camera camera;
  camera.fx_px = k[0];
  camera.fy_px = k[4];
  camera.cx_px = k[2];
  camera.cy_px = k[5];
  return camera;
}

void set_distortion(Camera& camera, bool fisheye, const Node& coefficients) {
  std::vector<double> k = numbers_in(coefficients);
  const std::size_t given = k.size();
  while (!k.empty() && k.back() == 0) k.pop_back();
  if (fisheye && (given < 4 || k.size() > 4)) {
    coefficients.fail("has " + std::to_string(given) + " numbers, but a fisheye has 4");
  }
  if (!k.empty() && given != 4 && given != 5 && given != 8 && given != 12 && given != 14) {
    coefficients.fail("has " + std::to_string(given) + " numbers, but needs 4, 5 or 8");
  }
  if (k.size() > 8) coefficients.fail("has thin-prism or tilt terms, which are not supported");
  camera.lens = fisheye        ? Lens::Equidistant
                : k.size() > 5 ? Lens::Rational
                               : Lens::RadialTangential;
  std::copy(k.begin(), k.end(), camera.distortion.begin());
}

Rotation rotation_from(const Node& matrix) {
  const cv::Matx33d rotation(numbers_in(matrix, 9).data());
  if (!is_rotation(rotation)) matrix.fail("is not a rotation matrix");
  return rotation_of(rotation);
}

void set_size(Rig& rig, const Node& size) {
  const std::vector<double> sides = numbers_in(size, 2);
  for (const double side : sides) {
    if (side >= 1 && side <= kMaxImageSide && side == std::floor(side)) continue;
    size.fail("must be a width and a height of 1 to " + std::to_string(kMaxImageSide) + " pixels");
  }
  rig.width = static_cast<int>(sides[0]);
  rig.height = static_cast<int>(sides[1]);
}

std::string list_text(const double* numbers, std::size_t count) {
  std::vector<std::string> words(count);
  std::transform(numbers, numbers + count, words.begin(), text::exact);
  return "[" + text::join(words, ", ") + "]";
}

}  // namespace calibration
}  // namespace cstereo
