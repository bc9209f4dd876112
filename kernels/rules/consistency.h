// From a quad's winner to its match: whether to believe it, its fraction of a pixel, and its
// quality.
#pragma once

#include "kernels/rules/margins.h"
#include "kernels/rules/quads.h"

namespace cstereo {
namespace rules {

/// It is too far from any disparity to agree with it.
constexpr int kNoMatch = -1024;

struct alignas(4) Match {
  std::int16_t disparity;  ///< In 1/16 px above the least that is searched, or kNoMatch.
  std::uint8_t quality;    ///< The quad's own evidence for it. It is odd only if it was measured.
  std::uint8_t level;      ///< The quad's mean denoised grey.
};

/// The left-right check. Every quad claims the two columns of the right image that it has matched,
/// and the least claim owns a column. That needs no second map, and no work for each cell.
constexpr std::uint32_t kUnclaimed = ~0U;

/// An ambiguous winner's claim is favoured, although it gets no value itself: columns that repeat
/// for one quad are no sure match for another, which may just have missed the rivals.
CSTEREO_RULE std::uint32_t claim(Winner winner, int cost) {
  constexpr int kCostWeight = 3, kFavour = 60;
  const int bits = winner.sum() + kCostWeight * cost + (winner.ambiguous() ? 0 : kFavour);
  return bits << 16 | winner.disparity();
}

CSTEREO_RULE int claimed_disparity(std::uint32_t claim) {
  return static_cast<int>(claim & 0xffff);
}

struct alignas(8) Candidate {
  Match match;
  std::uint32_t claim;
};

/// What a match's quality is made of, besides the adaptation's offset and gain. Quality runs from
/// 0 to 255. The weights are in 1/16 of its unit for each bit of cost, and the last three in its
/// unit.
struct QualityRule {
  int margin_weight;    ///< It rises with the winner's lead.
  int sum_weight;       ///< It falls with the winner's sum,
  int cost_weight;      ///< and with the mean cost of the quad's own pixels.
  int slope_bonus;      ///< For a cost that rises beside the winner.
  int most_contrast;    ///< The most that a step in grey along the row adds.
  int clipped_penalty;  ///< For a white quad, which has no texture left.
};

struct Consistency {
  static constexpr int kWhite = 254, kClaimTolerance = 3;
  /// A quad that costs more is no better than a chance match, which has half of its 128 bits wrong.
  static constexpr int kChanceCost = 61;
  static constexpr int kLeastSlope = 16, kFractionGain = 232, kMostFraction = 12;

  SearchSpace search;  ///< With a row for each row of descriptors.
  RowPairing pixels;   ///< How the image's rows share those.
  bool left_right, subpixel;
  int near_slack;  ///< A claim stands against a farther owner that leads by fewer bits.
  QualityRule quality;

  Descriptors descriptors;
  Margins left_margins, right_margins;
  const Adaptation* adaptation;

  CSTEREO_RULE int claims() const { return Descriptors::right_width(search); }
  /// The first of the two that a quad claims.
  CSTEREO_RULE int claim_index(int column, int d) const {
    return 2 * column - d + search.disparities;
  }
  CSTEREO_RULE int image_row(int y) const { return search.top + (y << pixels.shift); }

  /// What the quads of one row share.
  struct Row {
    int number;
    int top, bottom;  ///< Its first and last row in the image.
    Span left_span, right_span;
    int quality_offset, contrast_gain;
  };

  CSTEREO_RULE Row row_at(int row) const {
    const int top = image_row(2 * row);
    return {row,
            top,
            lesser(image_row(2 * row + 2), left_margins.height) - 1,
            left_margins.row(top),
            right_margins.row(top),
            adaptation->quality_offset,
            adaptation->contrast_gain};
  }

  CSTEREO_RULE Candidate evaluate(const Row& row, int column, Winner winner) const {
    const Quad quad(descriptors, column, row.number);
    const int d = winner.disparity(), last = search.disparities - 1;
    const int here = quad.cost_at(d);
    const int below = quad.cost_at(d - 1) - here, above = quad.cost_at(d + 1) - here;
    const int fraction = subpixel ? fit_lines(below, above) : 0;
    const int disparity = clamped(16 * d + fraction, 0, 16 * last);
    const Shade shade = shade_at(2 * column, 2 * row.number);
    const int mask = at_left_edge(row, column) ? 1 : 255;
    const int score = quality_of(row, winner, here, greater(below, above), shade) & mask;
    const bool beyond_range = d == last && above <= 0;
    const bool usable = within_margins(row, 2 * column, d) && !winner.ambiguous() &&
                        !beyond_range && here <= kChanceCost;
    return {{static_cast<std::int16_t>(usable ? disparity : kNoMatch),
             static_cast<std::uint8_t>(usable ? score : 0), static_cast<std::uint8_t>(shade.level)},
            claim(winner, here)};
  }

  /// The two images' left edges look alike, and would pass for a sure match far away. That alone
  /// would keep the chance values of a whole blank wall, so a quad there has the least quality.
  CSTEREO_RULE bool at_left_edge(const Row& row, int column) const {
    return search.left + 2 * column < row.left_span.begin + 2 * kWindowReachX;
  }

  CSTEREO_RULE bool within_margins(const Row& row, int x, int d) const {
    const int left_x = search.left + x, right_x = search.right_x(x, d);
    const bool in_left = row.left_span.holds(left_x, lesser(left_x + 1, search.right_end - 1));
    const bool in_right = row.right_span.holds(right_x, right_x);
    const bool in_left_column = left_margins.column(left_x).holds(row.top, row.bottom);
    const bool in_right_column =
        right_margins.column(in_right ? right_x : 0).holds(row.top, row.bottom);
    return in_left & in_right & in_left_column & in_right_column;
  }

  /// In 1/16 px: the meeting point of two lines of equal slope through the raw costs, which rise by
  /// `below` and `above` beside the winner. Aggregated sums, or a parabola, would draw it toward
  /// whole pixels; so does a steep slope, hence the gain that rises with it.
  static CSTEREO_RULE int fit_lines(int below, int above) {
    const int slope = greater(greater(below, above), kLeastSlope);
    const int spread = ((kFractionGain + slope) * distance(below, above) + 16 * slope) >> 5;
    const int size = lesser(kMostFraction, small_quotient(spread, slope));
    return below > above ? size : -size;
  }

  /// A quad's mean grey, and the sum of two steps of grey along its rows.
  struct Shade {
    int level, contrast;
  };

  CSTEREO_RULE Shade shade_at(int x, int y) const {
    const std::uint8_t *upper = &descriptors.levels(x, y),
                       *lower = upper + descriptors.levels.stride;
    const int before = upper[x > 0 ? -1 : 0], after = lower[x + 2 < search.width ? 2 : 1];
    return {(upper[0] + upper[1] + lower[0] + lower[1] + 2) >> 2,
            distance(before, upper[1]) + distance(lower[0], after)};
  }

  CSTEREO_RULE int quality_of(const Row& row, Winner winner, int own_cost, int slope,
                              Shade shade) const {
    const int lead = winner.margin() * quality.margin_weight >> 4;
    const int texture = lesser(shade.contrast * row.contrast_gain >> 5, quality.most_contrast) +
                        (slope > 0 ? quality.slope_bonus : 0);
    const int doubt =
        ((winner.sum() * quality.sum_weight + (own_cost * quality.cost_weight >> 2)) >> 4) +
        (shade.level >= kWhite ? quality.clipped_penalty : 0);
    return (clamped(row.quality_offset + lead + texture - doubt, 0, 255) & ~1) | !winner.carried();
  }

  /// `owners` are the least claims on the two columns that the candidate has matched.
  CSTEREO_RULE Match left_right_check(Candidate candidate, const std::uint32_t* owners) const {
    return occluded(candidate.claim, owners) ? Match{kNoMatch, 0, candidate.match.level}
                                             : candidate.match;
  }

  /// Without branches, so that a CPU can vectorise it.
  CSTEREO_RULE bool occluded(std::uint32_t own, const std::uint32_t* owners) const {
    const bool first = loses(own, owners[0]), second = loses(own, owners[1]);
    return left_right & (first | second);
  }

  CSTEREO_RULE bool loses(std::uint32_t own, std::uint32_t owner) const {
    const int d = claimed_disparity(own), owner_d = claimed_disparity(owner);
    // A thin near object costs a little more than the wall behind it, which it would lose to.
    const bool nearer =
        (d > owner_d) & (static_cast<int>(own >> 16) < static_cast<int>(owner >> 16) + near_slack);
    return (distance(d, owner_d) > kClaimTolerance) & !nearer;
  }
};

}  // namespace rules
}  // namespace cstereo
