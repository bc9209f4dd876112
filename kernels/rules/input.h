// From a camera's pixels to the 8-bit grey, rectified image that is matched.
#pragma once

#include "kernels/rules/plane.h"

namespace cstereo {
namespace rules {

/// Of BT.601 luma, in 1/32768.
constexpr unsigned kRedWeight = 9798, kGreenWeight = 19235, kBlueWeight = 3735;

/// How a sample becomes 8 bits: by a curve (see tone.h), or without one by a shift.
struct Tone {
  static constexpr int kBinShift = 4, kBins = 65536 >> kBinShift, kKnots = kBins + 1;
  static constexpr int kFraction = 7, kTop = 256 << kFraction;

  int shift;
  const std::uint16_t* curve;  ///< The level at each bin's start, with kFraction more bits.

  CSTEREO_RULE int operator()(int sample) const {
    if (curve == nullptr) return lesser(sample >> shift, 255);
    const int bin = sample >> kBinShift, across = sample - (bin << kBinShift);
    const int level = (curve[bin] << kBinShift) + (curve[bin + 1] - curve[bin]) * across;
    return lesser(level >> (kBinShift + kFraction), 255);
  }
};

/// An image in any pixel format. The channel fields count samples from the pixel's start, and are
/// equal for a grey format.
struct RawImage {
  const std::uint8_t* data;
  std::size_t pitch_bytes;
  int width, height;
  int pixel_bytes, sample_bytes;
  int red, green, blue;
  Tone tone;

  CSTEREO_RULE int sample(int x, int y, int channel) const {
    const std::uint8_t* pixel = data + y * pitch_bytes + x * pixel_bytes;
    if (sample_bytes == 1) return pixel[channel];
    return reinterpret_cast<const std::uint16_t*>(pixel)[channel];
  }

  /// BT.601 luma, rounded as OpenCV rounds it.
  CSTEREO_RULE int grey(int x, int y) const {
    const int g = tone(sample(x, y, green));
    if (red == green) return g;
    const int r = tone(sample(x, y, red)), b = tone(sample(x, y, blue));
    return (kRedWeight * r + kGreenWeight * g + kBlueWeight * b + (1 << 14)) >> 15;
  }
};

/// Where a rectified pixel lies in the raw image, in 1/256 px. A negative x: nowhere.
struct alignas(8) RemapPoint {
  std::int32_t x, y;
};

/// Bilinear, with black where the raw image ends. `Raw` has a size and grey(), as RawImage has.
template <typename Raw>
CSTEREO_RULE int rectified_grey(const Raw& raw, RemapPoint point) {
  if (point.x < 0) return 0;
  const int x0 = point.x >> 8, x1 = lesser(x0 + 1, raw.width - 1), across = point.x & 255;
  const int y0 = point.y >> 8, y1 = lesser(y0 + 1, raw.height - 1), down = point.y & 255;
  const int top = raw.grey(x0, y0) * (256 - across) + raw.grey(x1, y0) * across;
  const int bottom = raw.grey(x0, y1) * (256 - across) + raw.grey(x1, y1) * across;
  return (top * (256 - down) + bottom * down + (1 << 15)) >> 16;
}

}  // namespace rules
}  // namespace cstereo
