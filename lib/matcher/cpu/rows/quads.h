// rules/quads.h for a row.
#pragma once

#include "lib/matcher/cpu/rows/filters.h"

namespace cstereo {
namespace cpu {
namespace {

/// As rules::Quad, with each of its rows in one word of 64 bits.
struct WideQuad {
  const std::uint32_t *left[2], *right[2];

  /// The first of a row.
  static WideQuad of(const rules::Descriptors& descriptors, int row) {
    const int origin = descriptors.right_index(0, 0), y = 2 * row;
    return {{&descriptors.left(0, y), &descriptors.left(0, y + 1)},
            {&descriptors.right(origin, y), &descriptors.right(origin, y + 1)}};
  }
  CSTEREO_INLINE WideQuad at(std::ptrdiff_t column) const {
    const std::ptrdiff_t x = 2 * column;
    return {{left[0] + x, left[1] + x}, {right[0] + x, right[1] + x}};
  }

  int cost_at(std::ptrdiff_t d) const { return row_cost(0, d) + row_cost(1, d); }
  CSTEREO_INLINE int row_cost(int j, std::ptrdiff_t d) const {
    return __builtin_popcountll(load<std::uint64_t>(left[j]) ^ load<std::uint64_t>(right[j] - d));
  }
};

/// The fields of some adjacent winners.
struct Winners {
  Shorts sum, rest;

  static CSTEREO_INLINE Winners at(const rules::Winner* first) {
    Winners winners;
    load_halves(&first->bits, winners.rest, winners.sum);
    return winners;
  }

  CSTEREO_INLINE Shorts disparity() const { return rest & shorts_of(rules::Winner::kCarried - 1); }
  CSTEREO_INLINE Shorts measured() const {
    return ((rest & shorts_of(rules::Winner::kCarried)) == 0) & 1;
  }
  CSTEREO_INLINE Shorts ambiguous() const { return rest < 0; }
  CSTEREO_INLINE Shorts margin() const {
    return rest >> rules::Winner::kMarginShift & shorts_of(rules::Winner::kMostMargin);
  }
};

/// rules::Propagation for some adjacent quads, none of them at a row's end. Their costs are counted
/// first, one by one, and then vectors choose.
class Candidates {
 public:
  static constexpr int kMostQuads = 128;

  /// `to` receives the best so far.
  Candidates(WideQuad first, int count, rules::Winner* to) : quads_(first), count_(count), to_(to) {
    std::fill_n(least_, kMostQuads, INT16_MAX);
  }

  /// Offers one to each quad.
  void consider(const rules::Winner* winners, int penalty) {
    const WideQuad quads = quads_;
    for (int i = 0, count = count_; i < count; ++i)
      costs_[i] = quads.at(i).cost_at(winners[i].disparity());
    for (int i = 0; i < count_; i += kShortLanes) {
      const Winners offered = Winners::at(winners + i), best = Winners::at(to_ + i);
      const Shorts score =
          (load<Shorts>(costs_ + i) << 5) + offered.sum - 2 * offered.margin() + shorts_of(penalty);
      const Shorts better = score < load<Shorts>(least_ + i);
      store(least_ + i, least(score, load<Shorts>(least_ + i)));
      store_joined(to_ + i, choose(better, offered.rest, best.rest),
                   choose(better, offered.sum, best.sum));
    }
  }

 private:
  WideQuad quads_;
  int count_;
  rules::Winner* to_;
  std::int16_t costs_[kMostQuads] = {}, least_[kMostQuads];
};

inline void propagate(const rules::Propagation& rule, int row, rules::Winner* to) {
  using Rule = rules::Propagation;
  const int last = rule.winners.width - 1;
  for (int x = 1; x < last; x += Candidates::kMostQuads) {
    const int count = rules::lesser(last - x, Candidates::kMostQuads);
    Candidates candidates(WideQuad::of(rule.descriptors, row).at(x), count, to + x);
    for (int v = rule.first_row(row); v <= rule.last_row(row); ++v) {
      candidates.consider(&rule.winners(x, v), rule.penalty_down(row, v));
      if (rule.penalty_down(row, v) != 0) continue;
      candidates.consider(&rule.winners(x - 1, v), Rule::kAcross);
      candidates.consider(&rule.winners(x + 1, v), Rule::kAcross);
    }
    if (!rule.lies_between(row)) continue;
    const rules::Winner *above = &rule.winners(x, rule.first_row(row)),
                        *below = above + rule.winners.stride;
    rules::Winner between[Candidates::kMostQuads] = {};
    for (int i = 0; i < count; ++i) between[i].bits = Rule::halfway(above[i], below[i]).bits;
    candidates.consider(between, 0);
  }
  for (const int x : {0, last}) to[x] = rule(x, row);
}

}  // namespace
}  // namespace cpu
}  // namespace cstereo
