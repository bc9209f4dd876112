// Where a patch of one image lies in another, to a fraction of a pixel, by Lucas and Kanade's
// method. The patch may shear along its rows, as a floor does between two cameras, and may change
// its brightness and contrast.
#pragma once

#include <array>
#include <cstring>

#include "lib/pipeline/sparse/band.h"

namespace cstereo {
namespace sparse {

constexpr int kPatchSide = 16;

/// The pixels from a top left corner on, row after row. Compilers vectorise one long loop over them
/// far better than a short one for each row.
template <int kSide>
std::array<std::uint8_t, kSide * kSide> square_at(const Grey& image, int x, int y) {
  std::array<std::uint8_t, kSide * kSide> pixels;
  for (int row = 0; row < kSide; ++row)
    std::memcpy(&pixels[row * kSide], &image(x, y + row), kSide);
  return pixels;
}

struct Shift {
  double x_px, y_px;
  double shear;           ///< What each row adds to x_px.
  double y_variance_px2;  ///< From the patch's texture, and what is left unexplained.
};

/// Improves `shift`, which must be right to about a pixel, for the patch of `from` whose top left
/// corner is (x, y). Returns false, and leaves it as it is, if the two do not come to look alike.
bool refine(const Grey& from, int x, int y, const Grey& to, Shift& shift);

}  // namespace sparse
}  // namespace cstereo
