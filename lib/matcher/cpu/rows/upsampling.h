// rules/gaps.h and rules/upsampling.h for a row of quads. The lanes of a vector are adjacent quads.
#pragma once

#include "lib/matcher/cpu/rows/filters.h"

namespace cstereo {
namespace cpu {
namespace {

/// Some adjacent estimates. Outside the image their level is kNoMatch, so no pixel goes with them.
struct Samples {
  Shorts disparity, confidence, level;

  static CSTEREO_INLINE Samples at(const MatchRow& row, std::ptrdiff_t x) {
    return {load<Shorts>(row.disparity + x), load<Shorts>(row.quality + x),
            load<Shorts>(row.level + x)};
  }
  CSTEREO_INLINE void take(Shorts where, const Samples& other) {
    disparity = choose(where, other.disparity, disparity);
    confidence = choose(where, other.confidence, confidence);
  }
};

CSTEREO_INLINE Samples filled(const rules::Upsampling& rule, const MatchRow& row, int x) {
  using Rule = rules::GapFilling;
  Samples own = Samples::at(row, x);
  if (!rule.gaps.on || lane_bits(Bytes(own.disparity < 0)) == 0) return own;
  const Shorts bonus = shorts_of(Rule::kBetweenGrey);
  Shorts proposal = shorts_of(kNoMatch), nearest = shorts_of(rule.adaptation->gap_grey + 1) + bonus;
  const auto offer = [&](Shorts unlike, Shorts disparity) {
    const Shorts is_better = (disparity >= 0) & (unlike + (disparity < proposal) < nearest);
    proposal = choose(is_better, disparity, proposal);
    nearest = choose(is_better, unlike, nearest);
  };
  const auto offer_mean = [&](const Samples& a, const Samples& b, int handicap) {
    const Shorts apart = distance(a.disparity, b.disparity) > shorts_of(rule.gaps.tolerance);
    offer((distance(a.level + b.level, own.level + own.level) >> 1) + shorts_of(handicap),
          (a.disparity + b.disparity) >> 1 | apart);
  };
  for (const int tap : {1, row.stride - 1, row.stride, row.stride + 1}) {
    const Samples a = Samples::at(row, x + tap), b = Samples::at(row, x - tap);
    offer(distance(a.level, own.level) + bonus, a.disparity);
    offer(distance(b.level, own.level) + bonus, b.disparity);
    offer_mean(a, b, 0);
  }
  for (const int tap : {Rule::kReach, Rule::kReach * row.stride}) {
    offer_mean(Samples::at(row, x + tap), Samples::at(row, x - tap),
               Rule::kBetweenGrey - Rule::kAcrossGrey);
  }
  own.take((own.disparity < 0) & (proposal >= 0), {proposal, shorts_of(1), own.level});
  return own;
}

/// What one descriptor of each of some adjacent quads is offered.
class Offers {
 public:
  /// `three` are their own quads, those beside them, and those above or below. `left` is the first
  /// one's descriptor, and `right` what that meets at 0. The first `count` lanes are in the row.
  CSTEREO_INLINE Offers(const rules::Upsampling& upsampling, const Samples (&three)[3],
                        const std::uint32_t* left, const std::uint32_t* right, int count)
      : rule_(upsampling.rule), three_(three) {
    for (int n = 1; n < 3; ++n) {
      const Shorts rise = three[n].disparity - three[0].disparity;
      apart_[n] = magnitude(rise) > shorts_of(rule_.tolerance);
      rises_[n] = upsampling.blends ? rise & ~apart_[n] : Shorts{};
    }
    has_edge_ = lane_bits(Bytes(apart_[1] | apart_[2])) != 0;
    if (!has_edge_) return;
    std::int16_t whole[3][kShortLanes], costs[3][kShortLanes] = {};
    for (int n = 0; n < 3; ++n) store(whole[n], most(three[n].disparity + 8, Shorts{}) >> 4);
    for_each_lane(Bytes((apart_[1] | apart_[2]) & 255), 2 * count, [&](int x) {
      for (int n = 0; n < 3; ++n)
        costs[n][x / 2] = rules::cost(left[x], right[x - whole[n][x / 2]]);
    });
    for (int n = 0; n < 3; ++n) {
      costs_[n] =
          choose(three[n].disparity < 0, shorts_of(rule_.hole_cost), load<Shorts>(costs[n]) << 4);
    }
  }

  /// For the pixels whose first has its grey at `greys`.
  CSTEREO_INLINE Samples estimates(const std::uint8_t* greys, int eighths_down) const {
    Samples best = three_[0];
    best.disparity += (2 * rises_[1] + shorts_of(eighths_down) * rises_[2] + 4) >> 3;
    if (!has_edge_) return best;
    const auto score = [&](int n) {
      return costs_[n] +
             shorts_of(rule_.level_weight) * distance(every_other(greys), three_[n].level);
    };
    Shorts lowest = score(0);
    for (int n = 1; n < 3; ++n) {
      const Shorts its = score(n) + shorts_of(rule_.neighbour_penalty),
                   better = apart_[n] & (its < lowest);
      best.take(better, three_[n]);
      lowest = choose(better, its, lowest);
    }
    return best;
  }

 private:
  const rules::UpsamplingRule& rule_;
  const Samples (&three_)[3];
  Shorts apart_[3] = {}, rises_[3] = {}, costs_[3] = {};
  bool has_edge_;
};

template <bool kPairedRows>
inline __attribute__((flatten)) void upsample_as(const rules::Upsampling& given, int row,
                                                 const MatchRow& quads, const rules::Grey& guide,
                                                 const MatchRow& target) {
  constexpr int kHalf = kPairedRows ? 2 : 1;
  const rules::Upsampling rule = given;
  const rules::Descriptors& descriptors = rule.descriptors;
  const rules::Grey greys = guide;
  const MatchRow from = quads, to = target;
  for (int x = 0; x < from.width; x += kShortLanes) {
    const Samples own = filled(rule, from, x);
    for (int half = 0; half < 2; ++half) {
      const std::uint32_t* left = &descriptors.left(2 * x, 2 * row + half);
      const std::uint32_t* right =
          &descriptors.right(descriptors.right_index(2 * x, 0), 2 * row + half);
      const Samples other = Samples::at(from, x + (2 * half - 1) * from.stride);
      const Samples before[] = {own, Samples::at(from, x - 1), other},
                    after[] = {own, Samples::at(from, x + 1), other};
      const Offers first(rule, before, left, right, from.width - x),
          second(rule, after, left + 1, right + 1, from.width - x);
      for (int j = half * kHalf; j < (half + 1) * kHalf; ++j) {
        const int down = rules::Upsampling::eighths_down(2 * kHalf, j);
        const Samples even = first.estimates(&greys(2 * x, j), down),
                      odd = second.estimates(&greys(2 * x + 1, j), down);
        store_joined(to.disparity + j * to.stride + 2 * x, even.disparity, odd.disparity);
        store_joined(to.quality + j * to.stride + 2 * x, even.confidence, odd.confidence);
      }
    }
  }
}

inline void upsample(const rules::Upsampling& rule, int row, const MatchRow& quads,
                     std::uint8_t* scratch, const MatchRow& to) {
  const rules::SearchSpace& area = rule.search;
  if (!rule.paired_rows) {
    return upsample_as<false>(rule, row, quads,
                              rule.descriptors.levels.crop(0, 2 * row, area.width, 2), to);
  }
  // The image's rows have no room for a vector past their ends.
  const rules::Plane<std::uint8_t> greys = {scratch, area.width, 4, to.stride};
  for (int j = 0; j < 4 && 4 * row + j < area.height; ++j) {
    std::copy_n(&rule.left(area.left, area.top + 4 * row + j), area.width, &greys(0, j));
  }
  upsample_as<true>(rule, row, quads, greys, to);
}

}  // namespace
}  // namespace cpu
}  // namespace cstereo
