// Vectors and 3x3 matrices in the form that a Rig holds them, so that core needs no OpenCV.
#pragma once

#include <array>
#include <cmath>

namespace cstereo {
namespace geometry {

using Vector = std::array<double, 3>;
using Matrix = std::array<double, 9>;  ///< Row by row.

inline double length(const Vector& v) {
  return std::sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

inline Vector scaled(const Vector& v, double factor) {
  return {{v[0] * factor, v[1] * factor, v[2] * factor}};
}

inline Vector times(const Matrix& m, const Vector& v) {
  return {{m[0] * v[0] + m[1] * v[1] + m[2] * v[2], m[3] * v[0] + m[4] * v[1] + m[5] * v[2],
           m[6] * v[0] + m[7] * v[1] + m[8] * v[2]}};
}

inline Matrix transposed(const Matrix& m) {
  return {{m[0], m[3], m[6], m[1], m[4], m[7], m[2], m[5], m[8]}};
}

Matrix times(const Matrix& a, const Matrix& b);
Matrix inverse(const Matrix& m);

/// The Frobenius norm of a - b.
double distance(const Matrix& a, const Matrix& b);

/// Allows for a matrix that was typed with three decimals.
bool is_rotation(const Matrix& m);

/// Rodrigues's formula, and its inverse for a rotation of less than a half turn.
Matrix rotation_about(const Vector& axis_times_angle);
Vector rotation_vector(Matrix rotation);

}  // namespace geometry
}  // namespace cstereo
