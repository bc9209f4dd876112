// Closes the small gaps that the filters leave within a surface.
#pragma once

#include "kernels/rules/filters.h"

namespace cstereo {
namespace rules {

/// A quad and those round it.
struct Around {
  const Estimate* centre;
  int stride;
  int before, after, above, below;  ///< How many there are on each side.

  static CSTEREO_RULE Around of(const Plane<const Estimate>& estimates, int column, int row) {
    return {
        held(&estimates(column, row)), estimates.stride, column, estimates.width - 1 - column, row,
        estimates.height - 1 - row};
  }

  CSTEREO_RULE bool has(int i, int j) const {
    return (i == 0 || (i < 0 ? -i <= before : i <= after)) &&
           (j == 0 || (j < 0 ? -j <= above : j <= below));
  }
  /// A quad outside has no value.
  CSTEREO_RULE Estimate operator()(int i, int j) const {
    return load_whole(centre + j * stride + i, has(i, j), Estimate{kNoMatch, 0, 0});
  }
};

/// A quad with no value takes the offer that is nearest in grey, or the farthest of those, with the
/// least confidence that a value can have. It is offered:
/// - the value of a quad that it touches, if that is within the adaptation's gap_grey;
/// - the mean of two opposite ones that agree, which may be kBetweenGrey further in grey;
/// - the mean of two that agree and are kReach quads away, which may be kAcrossGrey further.
struct GapFilling {
  static constexpr int kBetweenGrey = 16, kAcrossGrey = 3, kReach = 3;

  bool on;
  int tolerance;  ///< Of two that agree, in 1/16 px.

  CSTEREO_RULE Estimate operator()(const Around& around, const Adaptation& adaptation) const {
    const Estimate own = around(0, 0);
    if (!on || own.disparity != kNoMatch) return own;
    std::uint32_t best = ~0U;
    const auto offer = [&](int unlike, int disparity) {
      const std::uint32_t key = unlike << 16 | disparity;  // The sign of a hole makes it too large.
      best = key < best ? key : best;
    };
    const auto offer_mean = [&](Estimate a, Estimate b, int handicap) {
      const bool agree = distance(a.disparity, b.disparity) <= tolerance;
      offer((distance(a.level + b.level, 2 * own.level) >> 1) + handicap,
            agree ? (a.disparity + b.disparity) >> 1 : kNoMatch);
    };
    CSTEREO_UNROLL
    for (int i = 0; i < 8; i += 2) {
      const Direction step = direction(i);
      const Estimate a = around(step.dx, step.dy), b = around(-step.dx, -step.dy);
      offer(distance(a.level, own.level) + kBetweenGrey, a.disparity);
      offer(distance(b.level, own.level) + kBetweenGrey, b.disparity);
      offer_mean(a, b, 0);
    }
    offer_mean(around(-kReach, 0), around(kReach, 0), kBetweenGrey - kAcrossGrey);
    offer_mean(around(0, -kReach), around(0, kReach), kBetweenGrey - kAcrossGrey);
    const bool is_alike = static_cast<int>(best >> 16) <= adaptation.gap_grey + kBetweenGrey;
    return is_alike ? Estimate{static_cast<std::int16_t>(best), 1, own.level} : own;
  }
};

}  // namespace rules
}  // namespace cstereo
