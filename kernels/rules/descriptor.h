// The matcher's census descriptors, and their cost.
//
// They are taken from the denoised image, which keeps three more bits so that faint texture
// survives. A comparison has a threshold, of either sign, that follows the noise: in a blank area
// both cameras then give the same bits, in place of chance ones.
#pragma once

#include "kernels/rules/adaptation.h"

namespace cstereo {
namespace rules {

/// In 1/8 grey levels: a Gaussian along the column, then a 3x3 one. Each moves a pixel by no more
/// than its limit, and so keeps edges and thin objects. The first removes the faint detail that
/// cameras a row out of line see differently, and the second the noise.
CSTEREO_RULE int denoised(const Grey& image, int x, int y, DenoiseLimits limits) {
  int columns[3];
  for (int i = 0; i < 3; ++i) {
    const int u = x + i - 1;
    columns[i] = image.nearest(u, y - 1) + 2 * image.nearest(u, y) + image.nearest(u, y + 1);
  }
  int value = 8 * image.nearest(x, y);
  value += clamped(2 * columns[1] - value, -limits.vertical, limits.vertical);
  const int blurred = (columns[0] + 2 * columns[1] + columns[2]) / 2;
  return value + clamped(blurred - value, -limits.square, limits.square);
}

/// Bit i of a descriptor is its comparison i. Most compare pixels of one row, which a camera that
/// is a row or two out of line still sees alike.
struct Census {
  static constexpr int kMostCost = 32;

  /// The last bits are not comparisons but the grey level's code,
  /// which tells a thin object from the background behind it.
  static constexpr int kComparisons = 32 - AdaptationRule::kCodeBits;

  static CSTEREO_RULE Comparison comparison(int bit) {
    // clang-format off
    const Comparison list[32] = {
        {1, 0, 0, 0}, {-1, 0, 0, 0},  {2, 0, 0, 0},  {-2, 0, 0, 0},
        {4, 0, 0, 0}, {-4, 0, 0, 0},  {1, 1, 0, 0},  {1, -1, 0, 0},
        {-1, 1, 0, 0}, {-1, -1, 0, 0}, {1, 1, -1, 1}, {-1, -1, 1, -1},
        {3, 1, 0, 1}, {3, -1, 0, -1}, {-3, 1, 0, 1}, {-3, -1, 0, -1},
        {2, 2, 0, 0}, {2, -2, 0, 0},  {-2, 2, 0, 0}, {-2, -2, 0, 0},
        {0, 1, 0, 0}, {0, -1, 0, 0},  {1, 2, -1, 2}, {-1, -2, 1, -2},
        {2, 3, 0, 3}, {2, -3, 0, -3}, {-2, 3, 0, 3}, {-2, -3, 0, -3},
        {0, 0, 0, 0}, {0, 0, 0, 0},   {0, 0, 0, 0},  {0, 0, 0, 0}};
    // clang-format on
    return list[bit];
  }

  /// The threshold is added to pixel b, or taken from it.
  static CSTEREO_RULE int threshold_sign(int bit) { return (bit ^ bit >> 1) % 2 * 2 - 1; }

  /// Two rows can share one descriptor. Each gives the bits that face away from the other.
  static CSTEREO_RULE int row_of(int bit) {
    const Comparison c = comparison(bit);
    return c.ay + c.by == 0 ? bit % 2 : c.ay + c.by > 0 ? 1 : 0;
  }
  static CSTEREO_RULE std::uint32_t bits_of_lower_row() {
    std::uint32_t bits = 0;
    CSTEREO_UNROLL
    for (int bit = 0; bit < 32; ++bit) bits |= static_cast<std::uint32_t>(row_of(bit)) << bit;
    return bits;
  }
};

CSTEREO_RULE std::uint32_t merge_rows(std::uint32_t upper, std::uint32_t lower,
                                      std::uint32_t from_lower) {
  return (upper & ~from_lower) | (lower & from_lower);
}

/// The Hamming distance.
CSTEREO_RULE int cost(std::uint32_t left, std::uint32_t right) {
  return count_bits(left ^ right);
}

/// The quads that cover so many rows or columns of descriptors: see quads.h.
CSTEREO_RULE int quads_in(int descriptors) {
  return (descriptors + 1) / 2;
}

/// The descriptors that a search meets, in whole quads, at every disparity from -1 to its count. A
/// pixel beyond the image repeats the descriptor at the edge, so that a match there costs what a
/// chance match costs, and draws no path toward it or away.
struct Descriptors {
  Plane<std::uint32_t> left, right;
  Plane<std::uint8_t> levels;  ///< The left image's denoised grey.
  int disparities;

  static CSTEREO_RULE int left_width(const SearchSpace& search) {
    return 2 * quads_in(search.width);
  }
  static CSTEREO_RULE int right_width(const SearchSpace& search) {
    return left_width(search) + search.disparities + 1;
  }
  static CSTEREO_RULE int height(const SearchSpace& search) { return 2 * quads_in(search.height); }
  CSTEREO_RULE int right_index(int x, int d) const { return x - d + disparities; }
};

/// Rows that are taken in pairs, if `shift` is 1, or singly, if it is 0.
struct RowPairing {
  int shift;

  CSTEREO_RULE int count(int rows) const { return (rows + shift) >> shift; }
};

/// The paths run over blocks, which are one quad wide and one or two high. A block's descriptor
/// merges those of its upper quad's first column. The right image is merged in every column, so
/// disparity keeps its full resolution.
struct Blocks {
  std::uint32_t from_lower;  ///< The bits that the quad's lower row gives.
  int shift;                 ///< 1 for blocks of two quads, and else 0.

  /// The row of blocks that a row of quads lies in.
  CSTEREO_RULE int row_of(int quad_row) const { return quad_row >> shift; }
  /// The first row of descriptors in row y of the blocks.
  CSTEREO_RULE int top(int y) const { return 2 * y << shift; }

  /// Of column x of `words`, in row y of the blocks.
  CSTEREO_RULE std::uint32_t descriptor(const Plane<std::uint32_t>& words, int x, int y) const {
    return merge_rows(words(x, top(y)), words(x, top(y) + 1), from_lower);
  }

  /// Of block (x, y). The penalties follow the steps between these.
  CSTEREO_RULE int level(const Plane<std::uint8_t>& levels, int x, int y) const {
    return (levels(2 * x, top(y)) + levels(2 * x, top(y) + 1) + 1) / 2;
  }
};

}  // namespace rules
}  // namespace cstereo
