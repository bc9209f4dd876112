// From a camera's pixels to the rectified left image in colour.
#pragma once

#include "kernels/rules/input.h"

namespace cstereo {
namespace rules {

/// U or V as a grey image of the luma's size, in which neighbours share a sample.
struct ChromaPlane {
  const std::uint8_t* data;
  std::size_t pitch_bytes;
  int width, height;
  int step_bytes;
  int first_x, first_y;  ///< The first pixel's place among those that share its sample.
  int shift_x, shift_y;

  CSTEREO_RULE int grey(int x, int y) const {
    return data[((first_y + y) >> shift_y) * pitch_bytes + ((first_x + x) >> shift_x) * step_bytes];
  }
};

struct YuvToRgb {
  static constexpr int kFraction = 14;  ///< Bits, in each weight.

  int black, luma_weight;
  int red_v, green_u, green_v, blue_u;

  static CSTEREO_RULE int level(int sum) { return lesser(greater(sum, 0) >> kFraction, 255); }

  /// 0xRRGGBB. `u` and `v` are 0 for grey.
  CSTEREO_RULE int operator()(int luma, int u, int v) const {
    const int grey = (luma - black) * luma_weight + (1 << (kFraction - 1));
    return level(grey + red_v * v) << 16 | level(grey - green_u * u - green_v * v) << 8 |
           level(grey + blue_u * u);
  }
};

struct ColourSource {
  RawImage raw;                   ///< Without data, all is white.
  Plane<const RemapPoint> remap;  ///< Without data if the image is rectified already.
  ChromaPlane u, v;               ///< Without data unless `raw` is the luma of a YUV image.
  YuvToRgb to_rgb;

  template <typename Raw>
  CSTEREO_RULE int rectified(const Raw& plane, int x, int y) const {
    return remap.data == nullptr ? plane.grey(x, y) : rectified_grey(plane, remap(x, y));
  }

  CSTEREO_RULE int channel_at(int x, int y, int channel) const {
    RawImage alone = raw;
    alone.red = alone.green = alone.blue = channel;
    return rectified(alone, x, y);
  }

  /// 0xRRGGBB, and black where the raw image ends.
  CSTEREO_RULE int operator()(int x, int y) const {
    if (raw.data == nullptr) return 0xFFFFFF;
    if (remap.data != nullptr && remap(x, y).x < 0) return 0;
    const int green = channel_at(x, y, raw.green);
    if (u.data != nullptr) return to_rgb(green, rectified(u, x, y) - 128, rectified(v, x, y) - 128);
    if (raw.red == raw.green) return green * 0x010101;
    return channel_at(x, y, raw.red) << 16 | green << 8 | channel_at(x, y, raw.blue);
  }
};

/// The bytes of a BgrPixel.
struct Bgr {
  std::uint8_t blue, green, red;
};

struct ColourImage {
  ColourSource source;
  Plane<Bgr> image;

  CSTEREO_RULE void operator()(int x, int y) const {
    const int colour = source(x, y);
    Bgr& pixel = image(x, y);
    pixel.blue = static_cast<std::uint8_t>(colour);
    pixel.green = static_cast<std::uint8_t>(colour >> 8);
    pixel.red = static_cast<std::uint8_t>(colour >> 16);
  }
};

}  // namespace rules
}  // namespace cstereo
