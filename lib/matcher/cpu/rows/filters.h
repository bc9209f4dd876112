// The smoothing of rules/filters.h. The lanes of a vector are adjacent quads.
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

/// What opposite taps add to a mean.
struct Rises {
  Shorts sum, count;

  /// Those that are below `narrow`, or below `wide` if their sum is below `line`.
  CSTEREO_INLINE void add_pair(Shorts a, Shorts b, Shorts line, Shorts narrow, Shorts wide) {
    const Shorts limit = most(wide & (line > magnitude(a + b)), narrow);
    const Shorts has_a = limit > magnitude(a), has_b = limit > magnitude(b);
    count -= has_a + has_b;
    sum += (a & has_a) + (b & has_b);
  }
};

inline void draw_together(const rules::Smoothing& rule, const MatchRow& row, std::int16_t* to) {
  const MatchRow from = row;
  const Shorts near = shorts_of(rules::Smoothing::kNearTolerance + 1),
               wide = shorts_of(rule.tolerance + 1);
  for (int x = 0; x < from.width; x += kShortLanes) {
    const std::int16_t* const centre = from.disparity + x;
    const Shorts own = load<Shorts>(centre);
    Rises rises = {};
    for (const int tap : {1, from.stride - 1, from.stride, from.stride + 1}) {
      rises.add_pair(load<Shorts>(centre + tap) - own, load<Shorts>(centre - tap) - own, near, near,
                     wide);
    }
    store(to + x, own + ((rises.sum + 4) >> 3));
  }
  end_row(to, from.width);
}

/// What the taps round some adjacent quads add up to.
struct TapSums {
  static constexpr int kQuads = 256;
  std::int16_t agreeing[kQuads], agreeing_quality[kQuads], alike[kQuads], alike_quality[kQuads];
  std::int16_t mean[kQuads], mean_quality[kQuads];
};

/// The mean of rules::Smoothing, for the quads from `centre` on.
template <bool kPairedRows>
CSTEREO_INLINE Shorts mean_within(const std::int16_t* centre, std::ptrdiff_t stride,
                                  Shorts tolerance, Shorts spread) {
  using Rule = rules::Smoothing;
  const Shorts own = load<Shorts>(centre);
  Rises rises = {Shorts{}, shorts_of(1)};
  const auto add_pair = [&](std::ptrdiff_t tap) {
    rises.add_pair(load<Shorts>(centre + tap) - own, load<Shorts>(centre - tap) - own,
                   spread + spread + 1, spread + 1, tolerance + 1);
  };
  for (int i = 1; i <= Rule::kReachX; ++i) add_pair(i * Rule::kStepX);
  for (int j = 1; j <= Rule::reach_y(kPairedRows); ++j) {
    for (int i = -Rule::kReachX; i <= Rule::kReachX; ++i) {
      add_pair(Rule::tap_row(j) * stride + i * Rule::kStepX);
    }
  }
  const Shorts count = rises.count, above_least = rises.sum + count * tolerance;
  return own - tolerance + divide<9>(above_least + above_least + count, count + count);
}

template <bool kPairedRows>
inline void sum_taps(const rules::Smoothing& given, int alike_grey, const MatchRow& row, int first,
                     int count, TapSums& to) {
  using Rule = rules::Smoothing;
  const Rule rule = given;
  const MatchRow from = row;
  const Shorts tolerance = shorts_of(rule.tolerance), likeness = shorts_of(alike_grey);
  const std::ptrdiff_t stride = from.stride;
  constexpr int kReachY = Rule::reach_y(kPairedRows);
  for (int n = 0, x = first; n < count; n += kShortLanes, x += kShortLanes) {
    const Shorts own = load<Shorts>(from.disparity + x);
    const Range disparities(own, tolerance), levels(load<Shorts>(from.level + x), likeness);
    Shorts agreeing = {}, agreeing_quality = {}, alike = {}, alike_quality = {};
    for (int j = -kReachY; j <= kReachY; ++j) {
      for (int i = -Rule::kReachX; i <= Rule::kReachX; ++i) {
        const std::ptrdiff_t tap = Rule::tap_row(j) * stride + x + i * Rule::kStepX;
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
    store(to.mean + n, rule.mean
                           ? mean_within<kPairedRows>(from.disparity + x, stride, tolerance, spread)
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
  for (int x = 0; x < from.width; x += TapSums::kQuads) {
    const int count = rules::lesser(from.width - x, TapSums::kQuads);
    (rule.paired_rows ? sum_taps<true> : sum_taps<false>)(rule, alike_grey, from, x, count, sums);
    weigh_taps(rule, sums, count, from.disparity + x, from.quality + x, to.disparity + x,
               to.quality + x, to.evidence + x);
  }
}

}  // namespace
}  // namespace cpu
}  // namespace cstereo
