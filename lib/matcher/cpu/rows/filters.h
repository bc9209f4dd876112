// The median, the smoothing and the gap filling of rules/filters.h, and the upsampling of
// rules/output.h. The lanes of a vector are adjacent pixels.
#pragma once

#include "lib/matcher/cpu/rows/simd.h"

namespace cstereo {
namespace cpu {
namespace {

/// Restores the holes that the last vector of a row has overwritten.
CSTEREO_INLINE void end_row(std::int16_t* disparity, int width) {
  store(disparity + width, shorts_of(kHole));
}

CSTEREO_INLINE Shorts choose(Shorts mask, Shorts yes, Shorts no) {
  return (yes & mask) | (no & ~mask);
}

/// Rounds down, and saturates at `kBits` bits. The divisor shifted by that many must fit.
template <int kBits>
CSTEREO_INLINE Shorts divide(Shorts dividend, Shorts divisor) {
  Shorts quotient = {};
  for (int bit = kBits - 1; bit >= 0; --bit) {
    const Shorts part = divisor << bit, fits = dividend >= part;
    dividend -= part & fits;
    quotient = quotient + quotient - fits;
  }
  return quotient;
}

CSTEREO_INLINE Shorts middle(Shorts a, Shorts b, Shorts c) {
  return most(least(a, b), least(most(a, b), c));
}

inline void median(const MatchRow& row, std::int16_t* to) {
  const MatchRow from = row;
  for (int x = 0; x < from.width; x += kShortLanes) {
    Shorts low[3], mid[3], high[3];
    for (int i = 0; i < 3; ++i) {
      const std::int16_t* column = from.disparity + x + i - 1;
      const Shorts a = load<Shorts>(column - from.stride), b = load<Shorts>(column),
                   c = load<Shorts>(column + from.stride);
      low[i] = least(least(a, b), c);
      mid[i] = middle(a, b, c);
      high[i] = most(most(a, b), c);
    }
    store(to + x, middle(most(most(low[0], low[1]), low[2]), middle(mid[0], mid[1], mid[2]),
                         least(least(high[0], high[1]), high[2])));
  }
  end_row(to, from.width);
}

/// Where a value, given as how far it is above a range's start, is at most `width` above it.
CSTEREO_INLINE Shorts within(Shorts above_low, Shorts width) {
  return Shorts(UnsignedShorts(above_low) <= UnsignedShorts(width));
}

/// What the taps round some adjacent pixels add up to.
struct TapSums {
  static constexpr int kPixels = 256;
  std::int16_t agreeing[kPixels], agreeing_quality[kPixels], alike[kPixels], alike_quality[kPixels];
  std::int16_t mean[kPixels], mean_quality[kPixels];
};

inline void sum_taps(const rules::Smoothing& rule, int alike_grey, const MatchRow& from, int first,
                     int count, TapSums& to) {
  using Rule = rules::Smoothing;
  const Shorts tolerance = shorts_of(rule.tolerance), likeness = shorts_of(alike_grey);
  const std::ptrdiff_t row_step = Rule::kStepY * from.stride;
  const int reach_y = Rule::reach_y(rule.paired_rows);
  for (int n = 0, x = first; n < count; n += kShortLanes, x += kShortLanes) {
    // Taps are measured from the least that agrees, so that their sum fits in 16 bits.
    const Shorts own = load<Shorts>(from.disparity + x), base = own - tolerance;
    const Shorts darkest = load<Shorts>(from.level + x) - likeness;
    Shorts agreeing = {}, rises = {}, agreeing_quality = {}, alike = {}, alike_quality = {};
    for (int j = -reach_y; j <= reach_y; ++j) {
      for (int i = -Rule::kReachX; i <= Rule::kReachX; ++i) {
        if (!Rule::has_tap(rule.paired_rows, i, j)) continue;
        const std::ptrdiff_t tap = j * row_step + x + i * Rule::kStepX;
        const Shorts rise = load<Shorts>(from.disparity + tap) - base;
        const Shorts agrees = within(rise, tolerance + tolerance);
        const Shorts is_alike =
            within(load<Shorts>(from.level + tap) - darkest, likeness + likeness) & ~agrees;
        const Shorts quality = load<Shorts>(from.quality + tap);
        agreeing -= agrees;
        rises += rise & agrees;
        agreeing_quality += quality & agrees;
        alike -= is_alike;
        alike_quality += quality & is_alike;
      }
    }
    store(to.agreeing + n, agreeing);
    store(to.agreeing_quality + n, agreeing_quality);
    store(to.mean_quality + n, divide<8>(agreeing_quality, agreeing));
    store(to.alike + n, alike);
    store(to.alike_quality + n, alike_quality);
    store(to.mean + n,
          rule.mean ? base + divide<8>(rises + rises + agreeing, agreeing + agreeing) : own);
  }
}

/// Written without branches, for the compiler to vectorise.
inline void weigh_taps(const rules::Smoothing& given, const TapSums& sums, int count,
                       const std::int16_t* __restrict own, const std::int16_t* __restrict quality,
                       std::int16_t* __restrict disparity, std::int16_t* __restrict confidence,
                       std::uint8_t* __restrict evidence) {
  using Rule = rules::Smoothing;
  const Rule rule = given;
  for (int i = 0; i < count; ++i) {
    const int support = (Rule::kOwnWeight * quality[i] +
                         rule.agreeing.of({sums.agreeing[i], sums.agreeing_quality[i]}) +
                         rule.alike.of({sums.alike[i], sums.alike_quality[i]})) >>
                        9;
    const int kept = -((own[i] >= 0) & (support >= rule.least_support));
    disparity[i] = (sums.mean[i] & kept) | (kHole & ~kept);
    confidence[i] = rule.confidence(quality[i], sums.mean_quality[i], sums.alike[i],
                                    rules::distance(sums.mean[i], own[i])) &
                    kept;
    evidence[i] = rules::clamped(support - rule.free_support, 0, 255) & kept;
  }
}

inline void smooth(const rules::Smoothing& rule, int alike_grey, const MatchRow& from,
                   const MatchRow& to) {
  TapSums sums;
  for (int x = 0; x < from.width; x += TapSums::kPixels) {
    const int count = rules::lesser(from.width - x, TapSums::kPixels);
    sum_taps(rule, alike_grey, from, x, count, sums);
    weigh_taps(rule, sums, count, from.disparity + x, from.quality + x, to.disparity + x,
               to.quality + x, to.evidence + x);
  }
}

inline void fill_gaps(const rules::PostProcessing& rule, const MatchRow& source,
                      const MatchRow& to) {
  using Rule = rules::GapFilling;
  const MatchRow from = source;
  const Shorts tolerance = shorts_of(rule.gap_filling.tolerance);
  std::ptrdiff_t taps[8];
  for (int i = 0; i < 8; ++i) {
    taps[i] = (rules::direction(i).dy * from.stride + rules::direction(i).dx) * Rule::kReach;
  }
  for (int x = 0; x < from.width; x += kShortLanes) {
    const Shorts own = load<Shorts>(from.disparity + x), level = load<Shorts>(from.level + x);
    store(to.disparity + x, own);
    store(to.quality + x, load<Shorts>(from.quality + x));
    if (lane_bits(Bytes(own < 0)) == 0) continue;

    Shorts proposal = shorts_of(kHole), nearest = shorts_of(rule.adaptation->gap_grey + 1);
    for (const std::ptrdiff_t tap : taps) {
      const Shorts value = load<Shorts>(from.disparity + x + tap);
      const Shorts unlike = distance(load<Shorts>(from.level + x + tap), level);
      const Shorts is_nearer = (value >= 0) & (unlike < nearest);
      proposal = choose(is_nearer, value, proposal);
      nearest = choose(is_nearer, unlike, nearest);
    }
    Shorts count = {}, rises = {};
    for (const std::ptrdiff_t tap : taps) {
      const Shorts rise = load<Shorts>(from.disparity + x + tap) - proposal + tolerance;
      const Shorts agrees = within(rise, tolerance + tolerance);
      count -= agrees;
      rises += rise & agrees;
    }
    const Shorts fills = (own < 0) & (proposal >= 0) & (count >= shorts_of(Rule::kLeastAgreeing));
    const Shorts mean = proposal - tolerance + divide<8>(rises + rises + count, count + count);
    store(to.disparity + x, choose(fills, mean, own));
    store(to.quality + x, choose(fills, shorts_of(1), load<Shorts>(from.quality + x)));
  }
}

inline void upsample(const rules::PostProcessing& rule, const MatchRow& own, const MatchRow& other,
                     const std::uint8_t* grey, const MatchRow& to) {
  const Shorts tolerance = shorts_of(rules::PostProcessing::kBlendTolerance);
  std::copy_n(grey, own.width, to.level);
  for (int x = 0; x < own.width; x += kShortLanes) {
    const Shorts value = load<Shorts>(own.disparity + x), rival = load<Shorts>(other.disparity + x);
    const Shorts blends = (least(value, rival) >= 0) & (distance(value, rival) <= tolerance);
    const Shorts blended = rule.subpixel ? value + ((rival - value + 2) >> 2) : value;
    const Shorts here = load<Shorts>(to.level + x);
    const Shorts switches = ~blends & (distance(load<Shorts>(other.level + x), here) <
                                       distance(load<Shorts>(own.level + x), here));
    store(to.disparity + x, choose(blends, blended, choose(switches, rival, value)));
    store(to.quality + x,
          choose(switches, load<Shorts>(other.quality + x), load<Shorts>(own.quality + x)));
  }
}

}  // namespace
}  // namespace cpu
}  // namespace cstereo
