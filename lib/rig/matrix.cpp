#include "lib/rig/matrix.h"

#include <algorithm>

#include "cstereo/rig.h"

namespace cstereo {
namespace geometry {
namespace {

double cofactor(const Matrix& m, int row, int column) {
  const auto at = [&](int down, int across) {
    return m[(row + down) % 3 * 3 + (column + across) % 3];
  };
  return at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
}

double determinant(const Matrix& m) {
  return m[0] * cofactor(m, 0, 0) + m[1] * cofactor(m, 0, 1) + m[2] * cofactor(m, 0, 2);
}

}  // namespace

Matrix times(const Matrix& a, const Matrix& b) {
  Matrix product = {};
  for (int i = 0; i < 9; ++i) {
    for (int k = 0; k < 3; ++k) product[i] += a[i / 3 * 3 + k] * b[k * 3 + i % 3];
  }
  return product;
}

Matrix inverse(const Matrix& m) {
  const double factor = 1 / determinant(m);
  Matrix result;
  for (int i = 0; i < 9; ++i) result[i] = cofactor(m, i % 3, i / 3) * factor;
  return result;
}

double distance(const Matrix& a, const Matrix& b) {
  double squares = 0;
  for (int i = 0; i < 9; ++i) squares += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(squares);
}

bool is_rotation(const Matrix& m) {
  return distance(times(m, transposed(m)), kNoRotation) < 5e-3 && determinant(m) > 0;
}

Matrix rotation_about(const Vector& axis_times_angle) {
  const double angle = length(axis_times_angle);
  if (angle == 0) return kNoRotation;
  const Vector axis = scaled(axis_times_angle, 1 / angle);
  const Matrix cross = {{0, -axis[2], axis[1], axis[2], 0, -axis[0], -axis[1], axis[0], 0}};
  const double cosine = std::cos(angle), sine = std::sin(angle);
  Matrix rotation;
  for (int i = 0; i < 9; ++i) {
    rotation[i] =
        cosine * kNoRotation[i] + (1 - cosine) * (axis[i / 3] * axis[i % 3]) + sine * cross[i];
  }
  return rotation;
}

Vector rotation_vector(Matrix rotation) {
  // Newton's iteration for the nearest true rotation. Each step squares the error.
  for (int step = 0; step < 4; ++step) {
    const Matrix other = transposed(inverse(rotation));
    for (int i = 0; i < 9; ++i) rotation[i] = (rotation[i] + other[i]) / 2;
  }
  const Matrix& r = rotation;
  const Vector axis = {{r[7] - r[5], r[2] - r[6], r[3] - r[1]}};
  const double sine = length(axis) / 2, cosine = std::min((r[0] + r[4] + r[8] - 1) / 2, 1.0);
  return scaled(axis, sine < 1e-5 ? 0 : std::acos(cosine) / (2 * sine));
}

}  // namespace geometry
}  // namespace cstereo
