// The filters that decide which matches stay, in their order.
#pragma once

#include "kernels/rules/consistency.h"

namespace cstereo {
namespace rules {

/// A match after smoothing, of a quad or of a pixel.
struct alignas(4) Estimate {
  std::int16_t disparity;  ///< As in a Match.
  std::uint8_t confidence;
  std::uint8_t level;  ///< Its denoised grey.
};

struct Smoothed {
  Estimate estimate;
  std::uint8_t evidence;  ///< What it adds to its connected component: see Speckles.
};

/// A measured value has at least this confidence. One that the paths only carried there, or that
/// was filled in, has less.
constexpr int kLeastMeasuredConfidence = 64;

/// First, each of the 8 quads round a quad draws it an eighth of the way, if it is within
/// kNearTolerance. So do two opposite ones whose pulls cancel to within that, as on a slope.
///
/// Then each quad looks at a grid of 5x5 taps, or of 5x3 in paired rows. Those near its own
/// disparity agree. Those that do not, but are alike in grey, are probably on the same surface, so
/// they speak against it unless they are sure of their own match. The rest do not count: a thin
/// object is not judged by the background round it.
///
/// Its new disparity is a mean of fewer taps, so that a small step stays a step: those that are
/// within the spread that noise would give, and opposite pairs that lie on a line through it.
struct Smoothing {
  static constexpr int kReachX = 2, kStepX = 2;
  static CSTEREO_RULE constexpr int reach_y(bool paired_rows) { return paired_rows ? 1 : 2; }
  /// How many quads down row j of the taps lies.
  static CSTEREO_RULE constexpr int tap_row(int j) { return j + j / 2; }

  /// A group of taps.
  struct Votes {
    int count, quality;
  };
  /// What a tap adds to a quad's support, in 1/512: so much for each unit of quality, less a toll.
  struct Weight {
    int quality, toll;
    CSTEREO_RULE int of(Votes votes) const { return quality * votes.quality - toll * votes.count; }
  };
  static constexpr int kOwnWeight = 352, kContradiction = 9, kNearTolerance = 12;

  bool mean, paired_rows;
  int tolerance;  ///< Of a tap that agrees, in 1/16 px.
  /// In 1/16 px: `least`, plus `gain` / 256 for each unit by which the taps' quality is below
  /// `sure`.
  struct Spread {
    int least, sure, gain;
  } spread;
  Weight agreeing, alike;
  int least_support;    ///< In units of quality. A quad with less gets no value.
  int free_support;     ///< Only the support above this is evidence.
  int confidence_gain;  ///< In 1/64. It sets where 192 lies: under 1 % are wrong from there on.

  CSTEREO_RULE int spread_at(int mean_quality) const {
    return lesser(spread.least + (greater(spread.sure - mean_quality, 0) * spread.gain >> 8),
                  tolerance);
  }

  /// The quad itself is among the taps that agree. `mean_within(spread)` gives the mean of it and
  /// of each pair of opposite taps: those of the two that are within the spread of it, or within
  /// the tolerance if their midpoint is within the spread.
  template <typename MeanWithin>
  CSTEREO_RULE Smoothed operator()(Match own, Votes agree, Votes others,
                                   const MeanWithin& mean_within) const {
    const int support = (kOwnWeight * own.quality + agreeing.of(agree) + alike.of(others)) >> 9;
    if (own.disparity == kNoMatch || support < least_support) return {{kNoMatch, 0, own.level}, 0};
    const int mean_quality = small_quotient(agree.quality, agree.count);
    const int disparity = mean ? mean_within(spread_at(mean_quality)) : own.disparity;
    return {
        {static_cast<std::int16_t>(disparity),
         static_cast<std::uint8_t>(confidence(own.quality, mean_quality, others.count)), own.level},
        static_cast<std::uint8_t>(clamped(support - free_support, 0, 255))};
  }

  /// High only where the match was measured, the quad and the taps that agree with it are sure,
  /// and no tap that is alike contradicts it. A thin object can be all of that.
  CSTEREO_RULE int confidence(int own_quality, int mean_quality, int against) const {
    const int sure = lesser(own_quality, mean_quality) - kContradiction * against;
    const int scaled = greater(sure, 0) * confidence_gain >> 6;
    return own_quality % 2 != 0 ? lesser(kLeastMeasuredConfidence + scaled, 255)
                                : lesser(1 + scaled / 2, kLeastMeasuredConfidence - 1);
  }
};

/// A 4-connected component of like disparities is removed if it is small, or has little evidence.
/// A thin pole has few quads, but sure ones; an object nearer than the range leaves patches of
/// chance matches that may be larger, but are unsure. A `least_size` of 0 turns the filter off.
struct Speckles {
  int least_size;      ///< In quads.
  int least_evidence;  ///< Summed over the component, in units of quality.
  /// The most that joined neighbours differ along a row and down a column, in 1/16 px. The second
  /// must span a floor's slope.
  int step_x, step_y;

  static CSTEREO_RULE bool joined(int a, int b, int step) {
    return a != kNoMatch && b != kNoMatch && distance(a, b) <= step;
  }
  CSTEREO_RULE bool keeps(int size, int evidence) const {
    return size >= least_size && evidence >= least_evidence;
  }
};

}  // namespace rules
}  // namespace cstereo
