// The filters that decide which matches stay, in their order.
#pragma once

#include "kernels/rules/consistency.h"

namespace cstereo {
namespace rules {

/// A match after smoothing.
struct alignas(4) Estimate {
  std::int16_t disparity;  ///< As in a Match.
  std::uint8_t confidence;
  std::uint8_t evidence;  ///< What it adds to its connected component: see Speckles.
};

/// A value with less confidence may only have been carried there by the paths, or filled in.
constexpr int kLeastMeasuredConfidence = 64;

/// First a 3x3 median, in which no match, or a pixel outside, is the lowest value. Then each pixel
/// looks at a grid of 5x5 taps, or in paired rows at every other one of 5x3. Those near its own
/// disparity agree, and their mean is its new disparity. Those that do not, but are alike in grey,
/// are probably on the same surface, so they speak against it unless they are sure of their own
/// match. The rest do not count: a thin object is not judged by the background round it.
struct Smoothing {
  static constexpr int kReachX = 2, kStepX = 4, kStepY = 3;
  static CSTEREO_RULE constexpr int reach_y(bool paired_rows) { return paired_rows ? 1 : 2; }
  static CSTEREO_RULE constexpr bool has_tap(bool paired_rows, int i, int j) {
    return !paired_rows || (i + j) % 2 == 0;
  }

  /// A group of taps.
  struct Votes {
    int count, quality;
  };
  /// What a tap adds to a pixel's support, in 1/512: so much for each unit of quality, less a toll.
  struct Weight {
    int quality, toll;
    CSTEREO_RULE int of(Votes votes) const { return quality * votes.quality - toll * votes.count; }
  };
  static constexpr int kOwnWeight = 320, kContradiction = 9;

  bool median, mean, paired_rows;
  int tolerance;  ///< Of a tap that agrees, in 1/16 px.
  Weight agreeing, alike;
  int least_support;    ///< In units of quality. A pixel with less gets no value.
  int free_support;     ///< Only the support above this is evidence.
  int confidence_gain;  ///< In 1/64. It sets where 192 lies: under 1 % are wrong from there on.

  /// The pixel itself is among the taps that agree.
  CSTEREO_RULE Estimate operator()(Match own, Votes agree, int disparity_sum, Votes others) const {
    const int support = (kOwnWeight * own.quality + agreeing.of(agree) + alike.of(others)) >> 9;
    if (support < least_support) return {kNoMatch, 0, 0};
    const int rounded = small_quotient(2 * disparity_sum + agree.count, 2 * agree.count);
    const int disparity = mean ? rounded : own.disparity;
    const int mean_quality = small_quotient(agree.quality, agree.count);
    const int sure =
        confidence(own.quality, mean_quality, others.count, distance(disparity, own.disparity));
    return {static_cast<std::int16_t>(disparity), static_cast<std::uint8_t>(sure),
            static_cast<std::uint8_t>(clamped(support - free_support, 0, 255))};
  }

  /// High only where the pixel and the taps that agree with it are sure, no tap that is alike
  /// contradicts it, and the mean has hardly moved it. A thin object can be all of that.
  CSTEREO_RULE int confidence(int own_quality, int mean_quality, int against, int moved) const {
    const int sure = lesser(own_quality, mean_quality) - kContradiction * against - 2 * moved;
    return clamped(sure * confidence_gain >> 6, 1, 255);
  }
};

/// A 4-connected component of like disparities is removed if it is small, or has little evidence.
/// A thin pole has few pixels, but sure ones; an object nearer than the range leaves patches of
/// chance matches that may be larger, but are unsure. A `least_size` of 0 turns the filter off.
struct Speckles {
  int least_size;      ///< In pixels.
  int least_evidence;  ///< Summed over the component, in units of quality.
  int step;            ///< The most that joined neighbours differ, in 1/16 px.

  CSTEREO_RULE bool joined(int a, int b) const {
    return a != kNoMatch && b != kNoMatch && distance(a, b) <= step;
  }
  CSTEREO_RULE bool keeps(int size, int evidence) const {
    return size >= least_size && evidence >= least_evidence;
  }
};

/// Closes the small gaps that the filters leave within a surface. Of the 8 pixels that are kReach
/// away, the one with a value and the nearest grey level proposes its disparity. If that grey is
/// within the adaptation's gap_grey, and enough of the 8 agree, the gap gets their mean.
struct GapFilling {
  static constexpr int kReach = 2, kLeastAgreeing = 3;
  int tolerance;

  /// `disparity_at(x, y)` and `level_at(x, y)` take offsets from the gap. The first gives less
  /// than 0 where there is no value, and the second is called only where there is one.
  template <typename DisparityAt, typename LevelAt>
  CSTEREO_RULE int operator()(int gap_grey, const DisparityAt& disparity_at,
                              const LevelAt& level_at) const {
    int values[8], proposal = kNoMatch, least = gap_grey + 1;
    const int level = level_at(0, 0);
    CSTEREO_UNROLL
    for (int i = 0; i < 8; ++i) {
      const int x = direction(i).dx * kReach, y = direction(i).dy * kReach;
      values[i] = disparity_at(x, y);
      const int unlike = values[i] >= 0 ? distance(level_at(x, y), level) : least;
      if (unlike < least) proposal = values[i];
      least = lesser(unlike, least);
    }
    if (proposal == kNoMatch) return kNoMatch;
    int count = 0, sum = 0;
    CSTEREO_UNROLL
    for (int i = 0; i < 8; ++i) {
      if (values[i] < 0 || distance(values[i], proposal) > tolerance) continue;
      ++count;
      sum += values[i];
    }
    return count >= kLeastAgreeing ? small_quotient(2 * sum + count, 2 * count) : kNoMatch;
  }
};

}  // namespace rules
}  // namespace cstereo
