// Semi-global aggregation (Hirschmueller, 2008). Along each path,
//
//     L(p, d) = C(p, d) + min(L(q, d), L(q, d +- 1) + P1, min L(q) + P2) - min L(q)
//
// where q is the pixel before p. A pixel's sum is C plus each path's L - C, so C counts once.
#pragma once

#include "kernels/rules/census.h"

namespace cstereo {
namespace rules {

/// The step from q to p on a path. The first four run along the axes.
struct Direction {
  int dx, dy;
};

CSTEREO_RULE Direction direction(int path) {
  const int sign = path % 2 == 0 ? 1 : -1;
  return {path / 2 == 1 ? 0 : sign, path < 2 ? 0 : path < 6 ? sign : -sign};
}

/// P1 (low byte) and P2 (high byte) by the grey step from q to p.
struct PenaltyTable {
  std::uint16_t horizontal[256], vertical[256];  ///< Diagonal paths take the vertical ones.

  CSTEREO_RULE const std::uint16_t* along(Direction step) const {
    return step.dy == 0 ? horizontal : vertical;
  }

  /// Into pixel (x, y) of the searched area. They are 0 where a path starts, or outside the area.
  CSTEREO_RULE std::uint32_t into(const Grey& area, int x, int y, Direction step) const {
    if (!area.contains(x, y) || !area.contains(x - step.dx, y - step.dy)) return 0;
    return along(step)[distance(area(x, y), area(x - step.dx, y - step.dy))];
  }
};

/// The GPU's fused engine has a byte a cell, for what both paths along a row and one along a column
/// add. Larger penalties take the staged engine.
inline bool fits_fused_volume(int horizontal_p2, int vertical_p2) {
  return 2 * horizontal_p2 + vertical_p2 <= 255;
}

/// The disparity with a block's lowest sum. A tie goes to the lowest disparity.
struct Winner {
  static constexpr int kMarginShift = 10, kMostMargin = 31;
  static constexpr std::uint32_t kCarried = 0x200, kAmbiguous = 0x8000;
  std::uint32_t bits;

  CSTEREO_RULE int sum() const { return static_cast<int>(bits >> 16); }
  CSTEREO_RULE int disparity() const { return static_cast<int>(bits % kCarried); }
  /// Its lead over the best sum that is beyond its own slopes. A fence, or a blank wall, has none.
  CSTEREO_RULE int margin() const { return static_cast<int>(bits >> kMarginShift & kMostMargin); }
  CSTEREO_RULE bool ambiguous() const { return (bits & kAmbiguous) != 0; }
  /// The block's own costs say nothing of it: the paths brought it from elsewhere.
  CSTEREO_RULE bool carried() const { return (bits & kCarried) != 0; }

  CSTEREO_RULE Winner with_margin(int lead) const {
    return {bits | lesser(lead, kMostMargin) << kMarginShift};
  }

  /// Marks the winner if the best sum more than one disparity away is too near its own.
  CSTEREO_RULE Winner against(int runner_up, int uniqueness_percent) const {
    const bool exists = runner_up < 3000;  // No real sum is that high.
    const bool near = sum() * 100 >= runner_up * (100 - uniqueness_percent);
    return {uniqueness_percent > 0 && exists && near ? bits | kAmbiguous : bits};
  }
};

/// How winners are chosen.
struct Selection {
  int slope_reach;  ///< The disparities this near a winner are its own slopes, and no rivals.
  int uniqueness_percent;
};

}  // namespace rules
}  // namespace cstereo
