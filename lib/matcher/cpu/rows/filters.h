// The median, the smoothing and the gap filling of rules/filters.h, and the upsampling of
// rules/output.h. The lanes of a vector are adjacent pixels.
#pragma once

#include "lib/matcher/cpu/rows/simd.h"

namespace cstereo {
namespace cpu {
namespace {

/// Restores the holes that the last vector of a row has overwritten.
CSTEREO_INLINE void end_row(std::int16_t* disparity, int width) {
  store(disparity + width, shorts_of(kNoMatch));
}

CSTEREO_INLINE Shorts choose(Shorts mask, Shorts yes, Shorts no) {
  return (yes & mask) | (no & ~mask);
}

/// Rounds down, and saturates at `kBits` bits. The divisor shifted by that many must fit.
///
/// Long division, with the quotient's bits shifted in below the remainder. A subtraction that does
/// not fit wraps round, and so is not the lesser.
template <int kBits>
CSTEREO_INLINE Shorts divide(Shorts dividend, Shorts divisor) {
  const UnsignedShorts step = UnsignedShorts((divisor << kBits) - 1);
  UnsignedShorts rest = least(UnsignedShorts(dividend), step);
  for (int bit = 0; bit < kBits; ++bit) rest = least(rest + rest, rest + rest - step);
  return Shorts(rest) & shorts_of((1 << kBits) - 1);
}

CSTEREO_INLINE Shorts middle(Shorts a, Shorts b, Shorts c) {
  return most(least(a, b), least(most(a, b), c));
}

/// Where a value, given as how far it is above a range's start, is at most `width` above it.
CSTEREO_INLINE Shorts within(Shorts above_low, Shorts width) {
  return Shorts(UnsignedShorts(above_low) <= UnsignedShorts(width));
}

/// The values that are at most `reach` from a centre. Moved to the start of the signed numbers,
/// they take one comparison to find.
struct Range {
  UnsignedShorts shift;
  Shorts end;

  CSTEREO_INLINE Range(Shorts centre, Shorts reach)
      : shift(UnsignedShorts(reach - centre) ^ 0x8000),
        end((reach + reach + 1) ^ shorts_of(INT16_MIN)) {}
  CSTEREO_INLINE Shorts holds(Shorts value) const {
    return end > Shorts(UnsignedShorts(value) + shift);
  }
};

CSTEREO_INLINE Shorts pull(Shorts rise) {
  const Shorts tolerance = shorts_of(rules::Smoothing::kMedianTolerance);
  return rise & within(rise + tolerance, tolerance + tolerance);
}

inline void median(const MatchRow& row, bool mean, std::int16_t* to) {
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
    const Shorts centre = middle(most(most(low[0], low[1]), low[2]), middle(mid[0], mid[1], mid[2]),
                                 least(least(high[0], high[1]), high[2]));
    Shorts pulls = {};
    for (int i = 0; mean && i < 3; ++i)
      pulls += pull(low[i] - centre) + pull(mid[i] - centre) + pull(high[i] - centre);
    store(to + x, centre + ((pulls + 4) >> 3));
  }
  end_row(to, from.width);
}

/// What the taps round some adjacent pixels add up to.
struct TapSums {
  static constexpr int kPixels = 256;
  std::int16_t agreeing[kPixels], agreeing_quality[kPixels], alike[kPixels], alike_quality[kPixels];
  std::int16_t mean[kPixels], mean_quality[kPixels];
};

/// The mean of rules::Smoothing, for the pixels from `centre` on.
template <bool kPairedRows>
CSTEREO_INLINE Shorts mean_within(const std::int16_t* centre, std::ptrdiff_t row_step,
                                  Shorts tolerance, Shorts spread) {
  using Rule = rules::Smoothing;
  const Shorts own = load<Shorts>(centre);
  Shorts count = shorts_of(1), rises = {};
  const Shorts past_spread = spread + 1, past_tolerance = tolerance + 1;
  const auto add_pair = [&](std::ptrdiff_t tap) {
    const Shorts a = load<Shorts>(centre + tap) - own, b = load<Shorts>(centre - tap) - own;
    const Shorts limit =
        most(past_tolerance & (spread + past_spread > magnitude(a + b)), past_spread);
    const Shorts has_a = limit > magnitude(a), has_b = limit > magnitude(b);
    count -= has_a + has_b;
    rises += (a & has_a) + (b & has_b);
  };
  for (int i = 1; i <= Rule::kReachX; ++i) {
    if (Rule::has_tap(kPairedRows, i, 0)) add_pair(i * Rule::kStepX);
  }
  for (int j = 1; j <= Rule::reach_y(kPairedRows); ++j) {
    for (int i = -Rule::kReachX; i <= Rule::kReachX; ++i) {
      if (Rule::has_tap(kPairedRows, i, j)) add_pair(j * row_step + i * Rule::kStepX);
    }
  }
  const Shorts above_least = rises + count * tolerance;
  return own - tolerance + divide<8>(above_least + above_least + count, count + count);
}

template <bool kPairedRows>
inline void sum_taps(const rules::Smoothing& given, int alike_grey, const MatchRow& row, int first,
                     int count, TapSums& to) {
  using Rule = rules::Smoothing;
  const Rule rule = given;
  const MatchRow from = row;
  const Shorts tolerance = shorts_of(rule.tolerance), likeness = shorts_of(alike_grey);
  const std::ptrdiff_t row_step = Rule::kStepY * from.stride;
  constexpr int kReachY = Rule::reach_y(kPairedRows);
  for (int n = 0, x = first; n < count; n += kShortLanes, x += kShortLanes) {
    const Shorts own = load<Shorts>(from.disparity + x);
    const Range disparities(own, tolerance), levels(load<Shorts>(from.level + x), likeness);
    Shorts agreeing = {}, agreeing_quality = {}, alike = {}, alike_quality = {};
    for (int j = -kReachY; j <= kReachY; ++j) {
      for (int i = -Rule::kReachX; i <= Rule::kReachX; ++i) {
        if (!Rule::has_tap(kPairedRows, i, j)) continue;
        const std::ptrdiff_t tap = j * row_step + x + i * Rule::kStepX;
        const Shorts agrees = disparities.holds(load<Shorts>(from.disparity + tap));
        // Alike in grey, and not agreeing: a mask's true is -1.
        const Shorts is_alike = agrees > levels.holds(load<Shorts>(from.level + tap));
        const Shorts quality = load<Shorts>(from.quality + tap);
        agreeing -= agrees;
        agreeing_quality += quality & agrees;
        alike -= is_alike;
        alike_quality += quality & is_alike;
      }
    }
    const Shorts mean_quality = divide<8>(agreeing_quality, agreeing);
    const Shorts doubt = most(shorts_of(rule.spread.sure) - mean_quality, Shorts{});
    const Shorts spread =
        least(shorts_of(rule.spread.least) + (doubt * shorts_of(rule.spread.gain) >> 8), tolerance);
    store(to.agreeing + n, agreeing);
    store(to.agreeing_quality + n, agreeing_quality);
    store(to.mean_quality + n, mean_quality);
    store(to.alike + n, alike);
    store(to.alike_quality + n, alike_quality);
    store(to.mean + n,
          rule.mean ? mean_within<kPairedRows>(from.disparity + x, row_step, tolerance, spread)
                    : own);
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
    disparity[i] = (sums.mean[i] & kept) | (kNoMatch & ~kept);
    confidence[i] = rule.confidence(quality[i], sums.mean_quality[i], sums.alike[i]) & kept;
    evidence[i] = rules::clamped(support - rule.free_support, 0, 255) & kept;
  }
}

inline void smooth(const rules::Smoothing& rule, int alike_grey, const MatchRow& from,
                   const MatchRow& to) {
  TapSums sums;
  for (int x = 0; x < from.width; x += TapSums::kPixels) {
    const int count = rules::lesser(from.width - x, TapSums::kPixels);
    (rule.paired_rows ? sum_taps<true> : sum_taps<false>)(rule, alike_grey, from, x, count, sums);
    weigh_taps(rule, sums, count, from.disparity + x, from.quality + x, to.disparity + x,
               to.quality + x, to.evidence + x);
  }
}

inline void fill_gaps(const rules::PostProcessing& rule, const MatchRow& source,
                      const MatchRow& to) {
  using Rule = rules::GapFilling;
  const MatchRow from = source;
  const Shorts tolerance = shorts_of(Rule::kTolerance);
  std::ptrdiff_t taps[8];
  for (int i = 0; i < 8; ++i) {
    taps[i] = (rules::direction(i).dy * from.stride + rules::direction(i).dx) * Rule::kReach;
  }
  for (int x = 0; x < from.width; x += kShortLanes) {
    const Shorts own = load<Shorts>(from.disparity + x), level = load<Shorts>(from.level + x);
    store(to.disparity + x, own);
    store(to.quality + x, load<Shorts>(from.quality + x));
    if (lane_bits(Bytes(own < 0)) == 0) continue;

    Shorts proposal = shorts_of(kNoMatch), nearest = shorts_of(rule.adaptation->gap_grey + 1);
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
