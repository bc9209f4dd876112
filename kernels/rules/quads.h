// After the paths, the matcher works on quads, which are squares of 2x2 descriptors. That is a
// quarter of the work, and four costs together are quieter than one. upsampling.h returns to
// pixels.
#pragma once

#include "kernels/rules/descriptor.h"

namespace cstereo {
namespace rules {

/// A quad's descriptors, and what they meet in the right image.
class Quad {
 public:
  CSTEREO_RULE Quad(const Descriptors& descriptors, int column, int row) {
    CSTEREO_UNROLL
    for (int j = 0; j < 2; ++j) {
      const int x = 2 * column, y = 2 * row + j;
      const std::uint32_t* left = &descriptors.left(x, y);
      left_[j][0] = left[0];
      left_[j][1] = left[1];
      right_[j] = held(&descriptors.right(descriptors.right_index(x, 0), y));
    }
  }

  /// Of its pixel (i, j).
  CSTEREO_RULE int pixel_cost(int i, int j, int d) const {
    return cost(left_[j][i], (right_[j] - d)[i]);
  }
  CSTEREO_RULE int cost_at(int d) const {
    return pixel_cost(0, 0, d) + pixel_cost(1, 0, d) + pixel_cost(0, 1, d) + pixel_cost(1, 1, d);
  }

 private:
  std::uint32_t left_[2][2];
  const std::uint32_t* right_[2];
};

/// Each quad takes the winner that suits it best, of the blocks that it lies in or touches. That
/// puts edges in their place, and serves the rows of quads that lie between two rows of blocks.
struct Propagation {
  /// In 1/32 bits of the quad's cost: against a block in another column, and in another row.
  static constexpr int kAcross = 16, kDown = 240;
  static constexpr int kSteepest = 3;  ///< In disparities, from a block to the next on one surface.

  Blocks blocks;
  Descriptors descriptors;
  Plane<const Winner> winners;

  /// The rows of blocks that a row of quads lies in or touches.
  CSTEREO_RULE int first_row(int row) const {
    return greater(blocks.row_of(row - 1 + blocks.shift), 0);
  }
  CSTEREO_RULE int last_row(int row) const {
    return lesser(blocks.row_of(row + 1), winners.height - 1);
  }

  CSTEREO_RULE Winner operator()(int column, int row) const {
    const Quad quad(descriptors, column, row);
    const int own_row = blocks.row_of(row);
    const int before = greater(column - 1, 0), after = lesser(column + 1, winners.width - 1);
    Winner best = {};
    int least = 1 << 30;
    const auto consider = [&](Winner winner, int penalty) {
      const int score =
          32 * quad.cost_at(winner.disparity()) + winner.sum() - 2 * winner.margin() + penalty;
      if (score < least) best = winner;
      least = lesser(score, least);
    };
    for (int v = first_row(row); v <= last_row(row); ++v) {
      const int down = penalty_down(row, v);
      consider(winners(column, v), down);
      if (down != 0) continue;
      consider(winners(before, v), kAcross);
      consider(winners(after, v), kAcross);
    }
    if (lies_between(row))
      consider(halfway(winners(column, own_row), winners(column, own_row + 1)), 0);
    return best;
  }

  /// Against row v of the blocks. Of those that are two quads high, all that it tries are equally
  /// far.
  CSTEREO_RULE int penalty_down(int row, int v) const {
    return blocks.shift == 0 && v != row ? kDown : 0;
  }

  CSTEREO_RULE bool lies_between(int row) const {
    return blocks.shift != 0 && last_row(row) != first_row(row);
  }

  /// On a steep floor, neither block has the disparity of the quad between them.
  static CSTEREO_RULE Winner halfway(Winner above, Winner below) {
    const int rise = below.disparity() - above.disparity();
    return {above.bits + (distance(rise, 0) <= kSteepest ? rise >> 1 : 0)};
  }
};

}  // namespace rules
}  // namespace cstereo
