// rules::Consistency for a row. What depends on each pixel's disparity is gathered first, one pixel
// at a time; the rest is done in vectors.
#pragma once

#include "lib/matcher/cpu/rows/filters.h"

namespace cstereo {
namespace cpu {
namespace {

/// A row's gathered values.
struct Gathered {
  std::int16_t *disparity, *sum, *margin, *measured;
  std::int16_t *below, *here, *above;  ///< The costs round the winner.
  std::int16_t *owner_disparity, *owner_weight;
  std::int16_t* usable;  ///< All bits are set if the winner is unambiguous, and within the margins.
  std::int16_t* level;   ///< With the first and the last repeated outward.
};

/// rules::Consistency::refine for pixel x, without branches. The first candidate is its own
/// block's.
template <int kCount>
CSTEREO_INLINE rules::Winner refined(const rules::Consistency::Row& row, int switch_margin, int x,
                                     const rules::Winner* candidates) {
  const int own = candidates[0].disparity();
  int best = 4 * (row.cost_at(row.left_words[x], x - own) - switch_margin);
  for (int i = 1; i < kCount; ++i) {
    const int d = candidates[i].disparity(), barred = rules::distance(d, own) <= 1 ? 64 : 0;
    best = rules::lesser(best, 4 * (row.cost_at(row.left_words[x], x - d) + barred) + i);
  }
  return candidates[best & 3];
}

/// The winners that row y's pixels take. Nearly all keep their block's, so vectors find the others.
inline void refine_row(const rules::Consistency& rule, int y,
                       const rules::Plane<const rules::Winner>& winners,
                       rules::Winner* __restrict to) {
  const rules::Consistency::Row row = rule.row_at(winners, y);
  const rules::Winner *own = row.own, *other = row.other;
  const int last = row.last_block;
  for (int x = 0; x < last; ++x) to[2 * x].bits = to[2 * x + 1].bits = own[x].bits;
  for (int x = 2 * last; x < rule.search.width; ++x) to[x] = rule.refine(row, row.left_words[x], x);

  for (int first = 0; first < last; first += kLanes) {
    std::uint8_t unlike[kLanes];
    for (int i = 0; i < kLanes; ++i) {
      const int x = first + i, d = own[x].disparity();
      const int apart = rules::greater(rules::distance(d, other[x].disparity()),
                                       rules::distance(d, own[x + 1].disparity()));
      unlike[i] = apart > 1 ? 255 : 0;
    }
    for_each_lane(load(unlike), last - first, [&](int i) {
      const int x = first + i;
      const rules::Winner candidates[] = {own[x], other[x], own[x + 1]};
      to[2 * x] = refined<2>(row, rule.switch_margin, 2 * x, candidates);
      to[2 * x + 1] = refined<3>(row, rule.switch_margin, 2 * x + 1, candidates);
    });
  }
}

/// Also lays each pixel's claim.
inline void gather_costs(const rules::Consistency& rule, int y, const rules::Winner* winners,
                         std::uint32_t* owners, const Gathered& target) {
  const Gathered to = target;
  const std::uint32_t* left = &rule.descriptors.left.words(0, y);
  const std::uint32_t* right = &rule.descriptors.right.words(rule.descriptors.right_index(0, 0), y);
  std::fill_n(owners, rule.claims(), rules::kUnclaimed);
  owners += rule.claim_index(0, 0);
  for (std::ptrdiff_t x = 0, width = rule.search.width; x < width; ++x) {
    const std::ptrdiff_t d = winners[x].disparity(), met = x - d;
    const int here = rules::cost(left[x], right[met]);
    to.below[x] = rules::cost(left[x], right[met + 1]);
    to.here[x] = here;
    to.above[x] = rules::cost(left[x], right[met - 1]);
    owners[met] = std::min(owners[met], rules::claim(winners[x].sum(), here, d));
  }
}

constexpr std::uint32_t kWithin = 0x8000;  ///< A bit that no claim uses.

/// Marks the owners of the right pixels that are within the margins, and gives each winner its own.
inline void gather_owners(const rules::Consistency& rule, int y, const rules::Winner* winners,
                          std::uint32_t* __restrict owners, std::uint32_t* __restrict to) {
  const rules::SearchSpace search = rule.search;
  const int row = rule.image_row(y), first = search.right_x(0, search.disparities);
  const int origin = rule.claim_index(0, 0);
  const rules::Span span = rule.right_margins.spans[row];
  const rules::Span* columns = rule.right_margins.spans + rule.right_margins.height;
  const int begin = rules::greater(rules::greater(span.begin, search.right_begin), first);
  const int end = rules::lesser(rules::lesser(span.end, search.right_end), first + rule.claims());
  for (int x = begin; x < end; ++x) {
    owners[x - first] |= kWithin * ((row >= columns[x].begin) & (row < columns[x].end));
  }
  for (int x = 0; x < search.width; ++x) to[x] = owners[origin + x - winners[x].disparity()];
}

/// Written without branches, for the compiler to vectorise.
inline void unpack(const rules::Consistency& rule, int y, const rules::Winner* __restrict winners,
                   const std::uint32_t* __restrict owners, const Gathered& target) {
  const Gathered to = target;
  const int row = rule.image_row(y), left = rule.search.left, width = rule.search.width;
  const rules::Span span = rule.left_margins.spans[row];
  const rules::Span* __restrict columns = rule.left_margins.spans + rule.left_margins.height + left;
  for (int x = 0; x < width; ++x) {
    to.disparity[x] = winners[x].disparity();
    to.sum[x] = winners[x].sum();
    to.margin[x] = winners[x].margin();
  }
  for (int x = 0; x < width; ++x) to.measured[x] = !winners[x].carried();
  for (int x = 0; x < width; ++x) {
    to.owner_disparity[x] = owners[x] & (kWithin - 1);
    to.owner_weight[x] = owners[x] >> 16;
  }
  for (int x = 0; x < width; ++x) {
    const int is_within = (left + x >= span.begin) & (left + x < span.end) &
                          (row >= columns[x].begin) & (row < columns[x].end);
    to.usable[x] = -(is_within & (owners[x] & ~winners[x].bits) >> 15);
  }
  static_assert(kWithin == 1 << 15 && rules::Winner::kAmbiguous == kWithin, "one shift tests both");
  std::copy_n(&rule.descriptors.left.level(0, y), width, to.level);
  to.level[-1] = to.level[0];
  to.level[width] = to.level[width - 1];
}

CSTEREO_INLINE Shorts sixteenths(Shorts value, int weight) {
  return Shorts(UnsignedShorts(value) * UnsignedShorts(shorts_of(weight)) >> 4);
}

CSTEREO_INLINE Shorts quality_of(const rules::QualityRule& rule,
                                 const rules::Adaptation& adaptation, const Gathered& from, int x,
                                 Shorts slope) {
  const Shorts level = load<Shorts>(from.level + x);
  const Shorts contrast =
      distance(load<Shorts>(from.level + x - 1), load<Shorts>(from.level + x + 1));
  const Shorts margin = load<Shorts>(from.margin + x);
  const Shorts texture =
      least(sixteenths(contrast, adaptation.contrast_gain), shorts_of(rule.most_contrast)) +
      ((slope > 0) & shorts_of(rule.slope_bonus));
  const Shorts doubt =
      sixteenths(load<Shorts>(from.sum + x) * shorts_of(rule.sum_weight) +
                     load<Shorts>(from.here + x) * shorts_of(rule.cost_weight),
                 1) +
      ((level >= shorts_of(rules::Consistency::kWhite)) & shorts_of(rule.clipped_penalty));
  const Shorts sum = shorts_of(adaptation.quality_offset) + sixteenths(margin, rule.margin_weight) +
                     texture - doubt;
  return least(most(sum, Shorts{}), shorts_of(255));
}

CSTEREO_INLINE Shorts fit_lines(Shorts below, Shorts above) {
  const Shorts scale = most(most(below, above), shorts_of(rules::Consistency::kLeastSlope));
  const Shorts spread = (13 + (scale >> 1)) * distance(below, above) + scale;
  const Shorts size = least(divide<4>(spread, scale + scale), shorts_of(10));
  return choose(below > above, size, -size);
}

inline void judge(const rules::Consistency& given, const Gathered& source, const MatchRow& target) {
  const rules::Consistency rule = given;
  const Gathered from = source;
  const MatchRow to = target;
  const Shorts zero = {}, last = shorts_of(rule.search.disparities - 1);
  for (int x = 0; x < to.width; x += kShortLanes) {
    const Shorts d = load<Shorts>(from.disparity + x), here = load<Shorts>(from.here + x);
    const Shorts below = load<Shorts>(from.below + x) - here;
    const Shorts above = load<Shorts>(from.above + x) - here;
    const Shorts usable = load<Shorts>(from.usable + x) & ~((d == last) & (above <= 0));

    const Shorts nearer = d - load<Shorts>(from.owner_disparity + x);
    const Shorts weight = load<Shorts>(from.sum + x) + here + here;
    const Shorts slack = load<Shorts>(from.owner_weight + x) + shorts_of(rule.near_slack);
    const Shorts stands = (magnitude(nearer) <= shorts_of(rules::Consistency::kClaimTolerance)) |
                          ((nearer > 0) & (weight < slack)) | shorts_of(rule.left_right ? 0 : -1);

    const Shorts score = quality_of(rule.quality, *rule.adaptation, from, x, most(below, above));
    const Shorts penalty = ~stands & shorts_of(rule.quality.occluded_penalty);
    const Shorts quality = (score & shorts_of(~1)) | load<Shorts>(from.measured + x);
    const Shorts fraction = rule.subpixel ? fit_lines(below, above) : zero;
    const Shorts disparity = least(most((d << 4) + fraction, zero), last << 4);
    store(to.disparity + x, choose(usable & stands, disparity, shorts_of(kNoMatch)));
    store(to.quality + x, most(quality - penalty, zero) & (stands | shorts_of(~1)) & usable);
    store(to.level + x, load<Shorts>(from.level + x));
  }
  end_row(to.disparity, to.width);
  end_row(to.level, to.width);
}

inline void check_consistency(const rules::Consistency& rule, int y,
                              const rules::Plane<const rules::Winner>& winners,
                              const ConsistencyScratch& scratch, const MatchRow& to) {
  const auto row = [&](int i) { return scratch.rows + i * scratch.stride; };
  const Gathered gathered = {row(0),
                             row(1),
                             row(2),
                             row(3),
                             row(4),
                             row(5),
                             row(6),
                             row(7),
                             row(8),
                             row(9),
                             row(10) + kMostLanes / 2};
  refine_row(rule, y, winners, scratch.chosen);
  gather_costs(rule, y, scratch.chosen, scratch.owners, gathered);
  gather_owners(rule, y, scratch.chosen, scratch.owners, scratch.met);
  unpack(rule, y, scratch.chosen, scratch.met, gathered);
  judge(rule, gathered, to);
}

}  // namespace
}  // namespace cpu
}  // namespace cstereo
