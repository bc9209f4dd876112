// rules::Consistency for a row. What depends on each quad's disparity is gathered first, one quad
// at a time; the rest is done in vectors.
#pragma once

#include "lib/matcher/cpu/rows/filters.h"
#include "lib/matcher/cpu/rows/quads.h"

namespace cstereo {
namespace cpu {
namespace {

/// A row's gathered values.
struct Gathered {
  std::int16_t *below, *here, *above;  ///< The costs round the winner.
  std::int16_t* usable;  ///< All bits are set if the quad is within the margins and not occluded.
  std::uint8_t* lower_levels;  ///< With the last repeated outward.
  std::uint8_t* upper_levels;  ///< With the first repeated outward.
};

/// Also lays each quad's claims.
inline void gather_costs(const rules::Consistency& rule, int row, const rules::Winner* winners,
                         int width, const ConsistencyScratch& scratch, const Gathered& target) {
  const Gathered to = target;
  const WideQuad quads = WideQuad::of(rule.descriptors, row);
  std::fill_n(scratch.owners, rule.claims(), rules::kUnclaimed);
  std::uint32_t* const owners = scratch.owners + rule.claim_index(0, 0);
  std::uint32_t* const claims = scratch.claims;
  for (std::ptrdiff_t x = 0; x < width; ++x) {
    const WideQuad quad = quads.at(x);
    const std::ptrdiff_t d = winners[x].disparity();
    const int here = quad.cost_at(d);
    to.below[x] = quad.cost_at(d - 1);
    to.here[x] = here;
    to.above[x] = quad.cost_at(d + 1);
    claims[x] = rules::claim(winners[x], here);
    for (int i = 0; i < 2; ++i) owners[2 * x - d + i] = std::min(owners[2 * x - d + i], claims[x]);
  }
}

/// Whether any column of the image ends within this row of quads, or the row itself is cut short.
inline bool meets_margins(const rules::Margins& margins, int width,
                          const rules::Consistency::Row& row) {
  const rules::Span* const columns = margins.spans + margins.height;
  int cut = margins.row(row.top).holds(0, width - 1) ? 0 : 1;
  for (int x = 0; x < width; ++x) cut |= columns[x].holds(row.top, row.bottom) ? 0 : 1;
  return cut != 0;
}

inline void gather_verdicts(const rules::Consistency& given, rules::Consistency::Row row, int width,
                            const ConsistencyScratch& scratch, std::int16_t* __restrict usable) {
  const rules::Consistency rule = given;
  const std::uint32_t* const claims = scratch.claims;
  std::uint32_t* __restrict const met = scratch.met;
  for (int x = 0; x < width; ++x) {
    const int first = rule.claim_index(x, rules::claimed_disparity(claims[x]));
    std::memcpy(met + 2 * x, scratch.owners + first, 2 * sizeof *met);
  }
  for (int x = 0; x < width; ++x) {
    const int right_x = rule.search.right_x(2 * x, rules::claimed_disparity(claims[x]));
    const bool occluded = rule.occluded(claims[x], met + 2 * x);
    usable[x] = -((right_x >= 0) & (right_x < rule.search.right_end) & !occluded);
  }
  if (!meets_margins(rule.left_margins, rule.search.right_end, row) &&
      !meets_margins(rule.right_margins, rule.search.right_end, row)) {
    return;
  }
  for (int x = 0; x < width; ++x) {
    usable[x] &= -rule.within_margins(row, 2 * x, rules::claimed_disparity(claims[x]));
  }
}

/// `value` times `weight`, over 2 to the power of `shift`. The product may need all 16 bits.
CSTEREO_INLINE Shorts scaled(Shorts value, int weight, int shift) {
  return Shorts(UnsignedShorts(value) * UnsignedShorts(shorts_of(weight)) >> shift);
}

CSTEREO_INLINE Shorts fit_lines(Shorts below, Shorts above) {
  using Rule = rules::Consistency;
  const Shorts slope = most(most(below, above), shorts_of(Rule::kLeastSlope));
  const UnsignedShorts gain = UnsignedShorts(shorts_of(Rule::kFractionGain) + slope);
  const UnsignedShorts spread =
      gain * UnsignedShorts(distance(below, above)) + UnsignedShorts(slope << 4);
  const Shorts size = least(divide<4>(Shorts(spread >> 5), slope), shorts_of(Rule::kMostFraction));
  return choose(below > above, size, -size);
}

inline void judge(const rules::Consistency& given, const rules::Winner* winners,
                  const Gathered& source, const MatchRow& target) {
  const rules::Consistency rule = given;
  const rules::QualityRule& weights = rule.quality;
  const int offset = rule.adaptation->quality_offset, gain = rule.adaptation->contrast_gain;
  const Gathered from = source;
  const MatchRow to = target;
  const Shorts zero = {}, last = shorts_of(rule.search.disparities - 1);
  for (int x = 0; x < to.width; x += kShortLanes) {
    const Winners winner = Winners::at(winners + x);
    const Shorts d = winner.disparity(), here = load<Shorts>(from.here + x);
    const Shorts below = load<Shorts>(from.below + x) - here;
    const Shorts above = load<Shorts>(from.above + x) - here;
    const Shorts usable = load<Shorts>(from.usable + x) & ~winner.ambiguous() &
                          ~((d == last) & (above <= 0)) &
                          (here <= shorts_of(rules::Consistency::kChanceCost));

    const auto upper = [&](int i) { return every_other(from.upper_levels + 2 * x + i); };
    const auto lower = [&](int i) { return every_other(from.lower_levels + 2 * x + i); };
    const Shorts level = (upper(0) + upper(1) + lower(0) + lower(1) + 2) >> 2;
    const Shorts contrast = distance(upper(-1), upper(1)) + distance(lower(0), lower(2));
    const Shorts texture = least(scaled(contrast, gain, 5), shorts_of(weights.most_contrast)) +
                           ((most(below, above) > 0) & shorts_of(weights.slope_bonus));
    const UnsignedShorts costs = UnsignedShorts(scaled(winner.sum, weights.sum_weight, 0)) +
                                 UnsignedShorts(scaled(here, weights.cost_weight, 2));
    const Shorts doubt = Shorts(costs >> 4) + ((level >= shorts_of(rules::Consistency::kWhite)) &
                                               shorts_of(weights.clipped_penalty));
    const Shorts score =
        shorts_of(offset) + scaled(winner.margin(), weights.margin_weight, 4) + texture - doubt;
    const Shorts quality =
        (least(most(score, zero), shorts_of(255)) & shorts_of(~1)) | winner.measured();

    const Shorts fraction = rule.subpixel ? fit_lines(below, above) : zero;
    const Shorts disparity = least(most((d << 4) + fraction, zero), last << 4);
    store(to.disparity + x, choose(usable, disparity, shorts_of(kNoMatch)));
    store(to.quality + x, quality & usable);
    store(to.level + x, level);
  }
  end_row(to.disparity, to.width);
  end_row(to.level, to.width);
}

inline void check_consistency(const rules::Consistency& rule, int y, const rules::Winner* winners,
                              const ConsistencyScratch& scratch, const MatchRow& to) {
  const auto row = [&](int i) { return scratch.rows + i * scratch.stride; };
  const auto levels = [&](int i) { return reinterpret_cast<std::uint8_t*>(row(4 + i)) + 1; };
  const Gathered gathered = {row(0), row(1), row(2), row(3), levels(0), levels(1)};
  const int pixels = 2 * to.width;
  std::copy_n(&rule.descriptors.levels(0, 2 * y), pixels, gathered.upper_levels);
  std::copy_n(&rule.descriptors.levels(0, 2 * y + 1), pixels, gathered.lower_levels);
  gathered.upper_levels[-1] = gathered.upper_levels[0];
  gathered.lower_levels[pixels] = gathered.lower_levels[pixels - 1];
  const rules::Consistency::Row shared = rule.row_at(y);
  gather_costs(rule, y, winners, to.width, scratch, gathered);
  gather_verdicts(rule, shared, to.width, scratch, gathered.usable);
  judge(rule, winners, gathered, to);
  for (int x = 0; x < to.width && rule.at_left_edge(shared, x); ++x) to.quality[x] &= 1;
}

}  // namespace
}  // namespace cpu
}  // namespace cstereo
