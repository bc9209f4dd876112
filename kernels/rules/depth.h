// From a disparity to a depth and a coloured point.
//
// These are the only floats in a result. Each operation is one that IEEE 754 rounds exactly, and no
// product feeds a sum, so no compiler can fuse a multiply-add: every processor gives the same bits.
#pragma once

#include <cmath>
#include <cstring>

#include "kernels/rules/colour.h"
#include "kernels/rules/output.h"

namespace cstereo {
namespace rules {

CSTEREO_RULE float float_with_bits(std::int32_t bits) {
#ifdef __CUDA_ARCH__
  return __int_as_float(bits);
#else
  float value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
#endif
}

/// Processors disagree on the NaN that arithmetic makes, so this one is only ever stored.
CSTEREO_RULE float unknown() {
  return float_with_bits(0x7FC00000);
}

CSTEREO_RULE float infinite() {
  return float_with_bits(0x7F800000);
}

CSTEREO_RULE float exact_quotient(float a, float b) {
#ifdef __CUDA_ARCH__
  return __fdiv_rn(a, b);
#else
  return a / b;
#endif
}

/// 0 for NaN, and for a depth that 16 bits cannot hold.
CSTEREO_RULE std::uint16_t millimetres(float depth_m) {
  const float scaled = depth_m * 1000;
  if (!(scaled > 0 && scaled < 65535.5F)) return 0;
#ifdef __CUDA_ARCH__
  return static_cast<std::uint16_t>(__float2int_rn(scaled));
#else
  return static_cast<std::uint16_t>(std::lrint(scaled));
#endif
}

/// The bytes of a CloudPoint, on a little-endian processor.
struct Point {
  float x, y, z;
  std::int32_t colour;
};

CSTEREO_RULE void store(Point* to, const Point& point) {
#ifdef __CUDA_ARCH__
  if (reinterpret_cast<std::uintptr_t>(to) % sizeof(int4) == 0) {
    *reinterpret_cast<int4*>(to) = make_int4(__float_as_int(point.x), __float_as_int(point.y),
                                             __float_as_int(point.z), point.colour);
  } else {
    *to = point;
  }
#else
  std::memcpy(to, &point, sizeof point);
#endif
}

struct Reprojection {
  float focal_baseline, offset;  ///< Both scaled for disparities in 1/16 px.
  float cx, cy, per_focal_x, per_focal_y;
  Plane<const std::int16_t> disparity;
  ColourSource colours;
  Plane<float> depth_m;  ///< Outputs without data are skipped.
  Plane<std::uint16_t> depth_mm;
  Plane<Point> points;
  int decimation;  ///< An output has a pixel for each square of this side, up to 64.

  CSTEREO_RULE int width() const { return divide_up(disparity.width, decimation); }
  CSTEREO_RULE int height() const { return divide_up(disparity.height, decimation); }

  /// As MetricOutputs::depth_m.
  CSTEREO_RULE float depth_of(int value) const {
    const float parallax = static_cast<float>(value) + offset;
    if (value == kInvalid) return unknown();
    return parallax > 0 ? exact_quotient(focal_baseline, parallax) : infinite();
  }

  /// Writes a pixel of the depth images, and returns its depth.
  CSTEREO_RULE float write_depth(int u, int v, int value) const {
    const float z = depth_of(value);
    if (depth_m.data != nullptr) depth_m(u, v) = z;
    if (depth_mm.data != nullptr) depth_mm(u, v) = millimetres(z);
    return z;
  }

  /// Moves (x, y) from a square's corner to its first nearest pixel, and returns that disparity. So
  /// a thin object stays, and no point is made up between it and its background.
  CSTEREO_RULE int nearest_in_square(int& x, int& y) const {
    const int columns = lesser(decimation, disparity.width - x);
    const int rows = lesser(decimation, disparity.height - y);
    int best = 0;  // The disparity, above the row and the column, which count down from 63.
    for (int j = 0; j < rows; ++j) {
      for (int i = 0; i < columns; ++i) {
        best = greater(best, (disparity(x + i, y + j) - kInvalid) * 4096 + 4095 - j * 64 - i);
      }
    }
    x += 63 - (best & 63);
    y += 63 - (best >> 6 & 63);
    return (best >> 12) + kInvalid;
  }

  /// Writes pixel (u, v) of the outputs.
  CSTEREO_RULE void operator()(int u, int v) const {
    int x = u * decimation, y = v * decimation;
    const float z = write_depth(u, v, decimation == 1 ? disparity(x, y) : nearest_in_square(x, y));
    if (points.data == nullptr) return;
    Point point = {unknown(), unknown(), unknown(), colours(x, y)};
    if (z < infinite()) {
      point.z = z;
      point.x = (static_cast<float>(x) - cx) * per_focal_x * z;
      point.y = (static_cast<float>(y) - cy) * per_focal_y * z;
    }
    store(&points(u, v), point);
  }
};

}  // namespace rules
}  // namespace cstereo
