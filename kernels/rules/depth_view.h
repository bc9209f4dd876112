// A map as the ground and the scan read it: before holes are filled and the limits are applied.
//
// Their formulas use floats, but only in operations that IEEE 754 rounds exactly. Every file that
// evaluates them is compiled without fused multiply-adds, so all processors give the same bits.
#pragma once

#include "kernels/rules/limits.h"

namespace cstereo {
namespace rules {

/// In the optical frame: x right, y down, z forward.
struct Vector {
  float x, y, z;
};

CSTEREO_RULE Vector operator*(float factor, Vector v) {
  return {factor * v.x, factor * v.y, factor * v.z};
}
CSTEREO_RULE Vector operator+(Vector a, Vector b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
CSTEREO_RULE float dot(Vector a, Vector b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
CSTEREO_RULE Vector cross(Vector a, Vector b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
CSTEREO_RULE float length(Vector v) {
  return sqrtf(dot(v, v));
}

CSTEREO_RULE float smaller(float a, float b) {
  return a < b ? a : b;
}
CSTEREO_RULE float larger(float a, float b) {
  return a > b ? a : b;
}

/// One pixel of disparity. A parallax is a disparity counted from the horizon's, in 1/16 px.
constexpr float kPixel = 16;

struct DepthView {
  Plane<const std::int16_t> map;
  Grey confidence, left, right;
  Limits limits;
  int x_begin, x_end, y_begin, y_end;  ///< The area that was matched.
  int most_searched;                   ///< The greatest disparity that can be found, in 1/16 px.

  float focal_x, focal_y, cx, cy;
  float focal_baseline, offset;  ///< depth = focal_baseline / (disparity + offset), in 1/16 px.

  /// The point at depth 1 that a pixel sees.
  CSTEREO_RULE Vector ray(float x, float y) const {
    return {(x - cx) / focal_x, (y - cy) / focal_y, 1};
  }

  CSTEREO_RULE float parallax(int disparity) const {
    return static_cast<float>(disparity) + offset;
  }

  /// That of the nearest point that can have a depth.
  CSTEREO_RULE float most_parallax() const { return parallax(lesser(most_searched, limits.most)); }
};

/// A plane is the vector m for which its points p have m . p = 1. It points from the camera
/// straight at the plane, and its length is 1 / distance. The zero vector is no plane.
CSTEREO_RULE bool is_plane(Vector plane) {
  return dot(plane, plane) > 0;
}

}  // namespace rules
}  // namespace cstereo
