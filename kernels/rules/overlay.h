// From a map and its image to a coloured picture of any size.
#pragma once

#include "kernels/rules/output.h"

namespace cstereo {
namespace rules {

/// Where the centres of a picture's columns, or of its rows, lie in the source.
struct Scaling {
  int step;  ///< Source pixels for each of the picture's, in 1/65536.
  int last;  ///< The source's last pixel.

  static CSTEREO_RULE Scaling between(int source, int picture) {
    return {(source << 16) / picture, source - 1};
  }

  CSTEREO_RULE int nearest(int index) const { return (index * step + step / 2) >> 16; }

  /// In 1/256 px, from the centre of the first pixel.
  CSTEREO_RULE int position(int index) const {
    return clamped((index * step + step / 2 - (1 << 15)) >> 8, 0, last << 8);
  }
};

/// `first` and `second` mixed by the fraction of `position`, times 256.
CSTEREO_RULE int interpolated(int first, int second, int position) {
  return first * 256 + (second - first) * (position & 255);
}

/// The grey level of a value that was interpolated along both axes.
CSTEREO_RULE int rounded_grey(int twice_interpolated) {
  return (twice_interpolated + (1 << 15)) >> 16;
}

constexpr int kOpaque = 256;

/// Colours are 0xRRGGBB.
struct Blending {
  const std::uint32_t* colours;  ///< Of each disparity from `first` to `last`.
  int first, last;
  int opacity;  ///< Up to kOpaque.

  CSTEREO_RULE int index_of(int disparity) const { return clamped(disparity, first, last) - first; }

  /// Blue and red share their multiplications: a channel's sum stays under 2^16.
  CSTEREO_RULE std::uint32_t operator()(int disparity, std::uint32_t colour,
                                        std::uint32_t under) const {
    const std::uint32_t cover = disparity == kInvalid ? 0 : opacity;
    const std::uint32_t rest = kOpaque - cover, half = kOpaque / 2;
    const std::uint32_t blue_red =
        (colour & 0xFF00FFU) * cover + (under & 0xFF00FFU) * rest + half * 0x10001U;
    const std::uint32_t green = (colour >> 8 & 0xFFU) * cover + (under >> 8 & 0xFFU) * rest + half;
    return (blue_red >> 8 & 0xFF00FFU) | (green & 0xFF00U);
  }
};

struct Overlay {
  Plane<const std::int16_t> disparity;
  Grey image;    ///< Its width is in bytes. Without data, it is black.
  int channels;  ///< Of the image: 1 for grey, or 3 for blue, green and red.
  int width, height;
  Scaling columns, rows;
  Blending blend;

  CSTEREO_RULE bool scales() const {
    return width != disparity.width || height != disparity.height;
  }
};

}  // namespace rules
}  // namespace cstereo
