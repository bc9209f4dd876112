// From a pixel's winner to a match: whether to believe it, its fraction of a pixel, its quality.
#pragma once

#include "kernels/rules/margins.h"
#include "kernels/rules/paths.h"

namespace cstereo {
namespace rules {

constexpr int kNoMatch = -1;

struct alignas(4) Match {
  std::int16_t disparity;  ///< In 1/16 px above the least that is searched, or kNoMatch.
  std::uint16_t quality;   ///< 0 to 255.
};

/// The left-right check. Every left pixel claims the right pixel that it has matched, and the least
/// claim owns it. That needs no second map, and no work for each cell.
constexpr std::uint32_t kUnclaimed = ~0U;
CSTEREO_RULE std::uint32_t claim(int cost, int d) {
  return cost << 16 | d;
}

struct Check {
  Search search;
  Margins left_margins, right_margins;
  bool left_right, subpixel;
  int near_slack;  ///< A claim stands against a farther owner whose cost is less better than this.
  int least_slope;
  int slope_gain,
      sum_weight;  ///< Quality rises with the costs' slope, and falls by 1/16ths of the sum.

  CSTEREO_RULE int claims() const { return search.width + search.disparities; }
  CSTEREO_RULE int claim_index(int x, int d) const { return x - d + search.disparities; }

  /// `owner` is the least claim on the right pixel that the winner has matched.
  template <typename Words>
  CSTEREO_RULE Match operator()(const Words& words, int x, int y, Winner winner,
                                std::uint32_t owner) const {
    const int d = winner.disparity(), last = search.disparities - 1, right_x = search.right_x(x, d);
    Match match = {kNoMatch, 0};
    if (winner.ambiguous() || !search.sees(right_x)) return match;
    if (!left_margins.lit(search.left + x, search.top + y)) return match;
    if (!right_margins.lit(right_x, search.top + y)) return match;

    const int here = cost(words, search, x, y, d);
    const int below = cost(words, search, x, y, d - 1) - here;
    const int above = cost(words, search, x, y, d + 1) - here;
    if (d == last && above <= 0) return match;  // The true minimum lies beyond the range.
    const int slope = greater(below, above);
    match.quality = greater(0, lesser(255, slope * slope_gain) - (winner.sum() * sum_weight >> 4));

    // A thin near object costs a little more than the wall behind it, which it would lose to.
    const int owner_d = owner & 0xffff, owner_cost = static_cast<int>(owner >> 16);
    const bool stands =
        distance(d, owner_d) <= 2 || (d > owner_d && here < owner_cost + near_slack);
    if (left_right && !stands) return match;

    // The meeting point of two lines of equal slope through the raw costs. Aggregated sums, or a
    // parabola, would draw it toward whole pixels; so does a steep slope, hence the gain that rises
    // with it.
    const int scale = greater(slope, least_slope);
    const unsigned spread = (13 + scale / 2) * distance(below, above) + scale;
    const int size = subpixel ? lesser(10, static_cast<int>(spread / (2U * scale))) : 0;
    match.disparity = clamped(16 * d + (below > above ? size : -size), 0, 16 * last);
    return match;
  }
};

}  // namespace rules
}  // namespace cstereo
