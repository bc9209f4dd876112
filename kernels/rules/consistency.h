// From the blocks' winners to each pixel's match: which winner, whether to believe it, its fraction
// of a pixel, and its quality.
#pragma once

#include "kernels/rules/descriptor.h"
#include "kernels/rules/margins.h"

namespace cstereo {
namespace rules {

/// It is too far from any disparity to agree with it.
constexpr int kNoMatch = -1024;

struct alignas(4) Match {
  std::int16_t disparity;  ///< In 1/16 px above the least that is searched, or kNoMatch.
  std::uint8_t quality;    ///< The pixel's own evidence for it. It is odd only if it was measured.
  std::uint8_t level;      ///< The pixel's denoised grey.
};

/// The left-right check. Every left pixel claims the right pixel that it has matched, and the least
/// claim owns it. That needs no second map, and no work for each cell.
constexpr std::uint32_t kUnclaimed = ~0U;
CSTEREO_RULE std::uint32_t claim(int sum, int cost, int d) {
  return (sum + 2 * cost) << 16 | d;
}

CSTEREO_RULE int claimed_disparity(std::uint32_t claim) {
  return static_cast<int>(claim & 0xffff);
}

struct alignas(8) Candidate {
  Match match;
  std::uint32_t claim;
};

/// What a match's quality is made of, besides the adaptation's offset and gain. Quality runs from
/// 0 to 255. The weights are in 1/16 of its unit for each bit of cost, and the last four in its
/// unit.
struct QualityRule {
  int margin_weight;     ///< It rises with the winner's lead.
  int sum_weight;        ///< It falls with the winner's sum,
  int cost_weight;       ///< and with the pixel's own cost.
  int slope_bonus;       ///< For a cost that rises beside the winner.
  int most_contrast;     ///< The most that a step in grey along the row adds.
  int clipped_penalty;   ///< For a white pixel, which has no texture left.
  int occluded_penalty;  ///< For losing the left-right check.
};

/// The same address, but nvcc keeps it in registers, and does not work it out again at each use.
template <typename T>
CSTEREO_RULE const T* held(const T* address) {
#if defined(__CUDA_ARCH__) && defined(__LP64__)
  asm("" : "+l"(address));
#endif
  return address;
}

struct Consistency {
  static constexpr int kWhite = 254, kLeastSlope = 2, kClaimTolerance = 2;

  SearchSpace search;  ///< With a row for each row of descriptors.
  RowPairing pixels;   ///< How the image's rows share those.
  Blocks blocks;
  bool left_right, subpixel;
  int switch_margin;  ///< By how many bits a pixel's own cost must prefer another block's winner.
  int near_slack;     ///< A claim stands against a farther owner that leads by fewer bits.
  QualityRule quality;

  Descriptors descriptors;
  Margins left_margins, right_margins;
  const Adaptation* adaptation;

  CSTEREO_RULE int claims() const { return search.width + search.disparities; }
  CSTEREO_RULE int claim_index(int x, int d) const { return x - d + search.disparities; }
  CSTEREO_RULE int image_row(int y) const { return search.top + (y << pixels.shift); }

  /// What the pixels of one row share. The right image's rows are indexed by x - d.
  struct Row {
    const Winner *own, *other;  ///< The row's blocks, and those that it touches above or below.
    int last_block;
    const std::uint32_t *left_words, *right_words;
    const std::uint8_t* left_levels;
    int image_y;
    Span left_span, right_span;
    int quality_offset, contrast_gain;

    CSTEREO_RULE int cost_at(std::uint32_t left, int at, int aside = 0) const {
      return cost(left, (right_words + at)[aside]);
    }
  };

  CSTEREO_RULE Row row_at(const Plane<const Winner>& winners, int y) const {
    const DescriptorImage &left = descriptors.left, &right = descriptors.right;
    const int origin = descriptors.right_index(0, 0);
    return {held(&winners(0, Blocks::rows().own(y))),
            held(&winners(0, Blocks::rows().other(y, search.height))),
            winners.width - 1,
            held(&left.words(0, y)),
            held(&right.words(origin, y)),
            held(&left.level(0, y)),
            image_row(y),
            left_margins.row(image_row(y)),
            right_margins.row(image_row(y)),
            adaptation->quality_offset,
            adaptation->contrast_gain};
  }

  /// Puts an edge that runs through a block in its true place: a pixel may take the winner of the
  /// block that it touches above or below, or else beside it.
  CSTEREO_RULE Winner refine(const Row& row, std::uint32_t left, int x) const {
    const int column = x >> 1;
    const int beside = lesser(column + (x & 1), row.last_block);
    const Winner own = row.own[column], rivals[2] = {row.other[column], row.own[beside]};
    const int d = own.disparity();
    if (greater(distance(rivals[0].disparity(), d), distance(rivals[1].disparity(), d)) <= 1) {
      return own;
    }
    Winner best = own;
    int least = row.cost_at(left, x - d) - switch_margin;
    CSTEREO_UNROLL
    for (int i = 0; i < 2; ++i) {
      const int rival_cost = row.cost_at(left, x - rivals[i].disparity());
      if (distance(rivals[i].disparity(), d) <= 1 || rival_cost >= least) continue;
      best = rivals[i];
      least = rival_cost;
    }
    return best;
  }

  CSTEREO_RULE Candidate evaluate(const Row& row, int x) const {
    const std::uint32_t left = row.left_words[x];
    const Winner winner = refine(row, left, x);
    const int d = winner.disparity(), last = search.disparities - 1;
    const int here = row.cost_at(left, x - d);
    const int below = row.cost_at(left, x - d, 1) - here;
    const int above = row.cost_at(left, x - d, -1) - here;
    const int fraction = subpixel ? fit_lines(below, above) : 0;
    const int disparity = clamped(16 * d + fraction, 0, 16 * last);
    const int score = quality_of(row, winner, here, greater(below, above), x);
    const bool beyond_range = d == last && above <= 0;
    const bool usable = within_margins(row, x, d) && !winner.ambiguous() && !beyond_range;
    return {{static_cast<std::int16_t>(usable ? disparity : kNoMatch),
             static_cast<std::uint8_t>(usable ? score : 0), row.left_levels[x]},
            claim(winner.sum(), here, d)};
  }

  CSTEREO_RULE bool within_margins(const Row& row, int x, int d) const {
    const int left_x = search.left + x, right_x = search.right_x(x, d);
    const int in_rows = lesser(row.left_span.depth(left_x), row.right_span.depth(right_x));
    const Span left_column = left_margins.column(left_x);
    const Span right_column = right_margins.column(in_rows >= 0 ? right_x : 0);
    return (in_rows | left_column.depth(row.image_y) | right_column.depth(row.image_y)) >= 0;
  }

  /// In 1/16 px: the meeting point of two lines of equal slope through the raw costs, which rise by
  /// `below` and `above` beside the winner. Aggregated sums, or a parabola, would draw it toward
  /// whole pixels; so does a steep slope, hence the gain that rises with it.
  static CSTEREO_RULE int fit_lines(int below, int above) {
    const int scale = greater(greater(below, above), kLeastSlope);
    const int spread = (13 + scale / 2) * distance(below, above) + scale;
    const int size = lesser(10, small_quotient(spread, 2 * scale));
    return below > above ? size : -size;
  }

  CSTEREO_RULE int quality_of(const Row& row, Winner winner, int own_cost, int slope, int x) const {
    const int level = row.left_levels[x];
    const int contrast = distance(row.left_levels[greater(x - 1, 0)],
                                  row.left_levels[lesser(x + 1, search.width - 1)]);
    const int lead = winner.margin() * quality.margin_weight >> 4;
    const int texture = lesser(contrast * row.contrast_gain >> 4, quality.most_contrast) +
                        (slope > 0 ? quality.slope_bonus : 0);
    const int doubt = ((winner.sum() * quality.sum_weight + own_cost * quality.cost_weight) >> 4) +
                      (level >= kWhite ? quality.clipped_penalty : 0);
    return (clamped(row.quality_offset + lead + texture - doubt, 0, 255) & ~1) | !winner.carried();
  }

  /// `owner` is the least claim on the right pixel that the candidate has matched. A match that
  /// loses keeps some quality, in case the median brings it back.
  CSTEREO_RULE Match left_right_check(Candidate candidate, std::uint32_t owner) const {
    const int d = claimed_disparity(candidate.claim), owner_d = claimed_disparity(owner);
    // A thin near object costs a little more than the wall behind it, which it would lose to.
    const bool nearer = d > owner_d && (candidate.claim >> 16) < (owner >> 16) + near_slack;
    if (left_right && distance(d, owner_d) > kClaimTolerance && !nearer) {
      candidate.match.disparity = kNoMatch;
      candidate.match.quality = greater(candidate.match.quality - quality.occluded_penalty, 0) & ~1;
    }
    return candidate.match;
  }
};

}  // namespace rules
}  // namespace cstereo
