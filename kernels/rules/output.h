// From the filtered estimates to the caller's map.
#pragma once

#include "kernels/rules/filters.h"

namespace cstereo {
namespace rules {

constexpr int kInvalid = -32768;

/// What the temporal filter keeps of a pixel.
struct alignas(4) History {
  std::uint16_t disparity;  ///< In 1/128 px, so that small changes are not rounded away.
  std::uint8_t grey;
  std::uint8_t frames;  ///< In the mean so far; 0 if there are none.
};

/// A running mean of a pixel's last few values, but only while it looks the same and stays within a
/// pixel of that mean. Any real change shows at once, and no hole is filled, so nothing trails.
struct Temporal {
  static constexpr int kMostFrames = 4, kStillDisparity = 15 * 8;

  static CSTEREO_RULE int steady(History& history, int disparity, int grey, int still_grey) {
    int frames = distance(history.grey, grey) <= still_grey ? history.frames : 0;
    int mean = history.disparity;
    if (disparity != kNoMatch) {
      const int change = 8 * disparity - mean;
      frames = distance(change, 0) <= kStillDisparity ? lesser(frames + 1, kMostFrames) : 1;
      const int step = small_quotient(distance(change, 0), frames);
      mean += change < 0 ? -step : step;
      disparity = (mean + 4) >> 3;
    }
    history = {static_cast<std::uint16_t>(mean), static_cast<std::uint8_t>(grey),
               static_cast<std::uint8_t>(frames)};
    return disparity;
  }
};

struct PostProcessing {
  static constexpr int kBlendTolerance = 20;

  SearchSpace search;
  RowPairing pixels;  ///< How its rows share the rows of estimates.
  bool subpixel, fills_gaps;
  int least_confidence;

  Grey left, levels;  ///< The whole left image, and the estimates' levels.
  const Adaptation* adaptation;
  Plane<History> history;  ///< Of the searched area. Without data, there is no temporal filter.
  bool forget;             ///< The history holds nothing yet.

  /// The result for pixel (x, y) of the searched area, with kInvalid where it has none.
  CSTEREO_RULE Estimate operator()(const Plane<const Estimate>& estimates, int x, int y) const {
    Estimate estimate = estimates(x, pixels.own(y));
    if (pixels.shift != 0) {
      estimate = upsample(estimate, estimates(x, pixels.other(y, search.height)), x, y);
    }
    if (fills_gaps && estimate.disparity == kNoMatch) estimate = fill_gap(estimates, x, y);
    return finish(estimate, x, y);
  }

  CSTEREO_RULE Estimate finish(Estimate estimate, int x, int y) const {
    int disparity = estimate.confidence < least_confidence ? kNoMatch : estimate.disparity;
    if (history.data != nullptr) {
      History past = forget ? History() : history(x, y);
      disparity = Temporal::steady(past, disparity, grey(x, y), adaptation->still_grey);
      history(x, y) = past;
    }
    if (disparity == kNoMatch) return {kInvalid, 0, 0};
    return {static_cast<std::int16_t>(disparity + 16 * search.min_disparity), estimate.confidence,
            0};
  }

  CSTEREO_RULE int grey(int x, int y) const { return left(search.left + x, search.top + y); }

  /// A pixel lies a quarter of the way from its own pair of rows to the other that it touches. At
  /// an edge between the two, it goes with the one that is nearer in grey.
  CSTEREO_RULE Estimate upsample(Estimate own, Estimate other, int x, int y) const {
    const bool both_or_neither = (own.disparity ^ other.disparity) >= 0;
    if (both_or_neither && distance(own.disparity, other.disparity) <= kBlendTolerance) {
      if (subpixel) own.disparity = (3 * own.disparity + other.disparity + 2) >> 2;
      return own;
    }
    const int here = grey(x, y);
    const int from_other = distance(levels(x, pixels.other(y, search.height)), here);
    return from_other < distance(levels(x, pixels.own(y)), here) ? other : own;
  }

  struct DisparityNear {
    const Plane<const Estimate>& estimates;
    int x, y;
    CSTEREO_RULE int operator()(int i, int j) const {
      return estimates.contains(x + i, y + j) ? estimates(x + i, y + j).disparity : kNoMatch;
    }
  };
  struct LevelNear {
    const std::uint8_t* centre;
    int stride;
    CSTEREO_RULE int operator()(int i, int j) const { return centre[j * stride + i]; }
  };

  /// A filled gap has the least confidence that a value can have.
  CSTEREO_RULE Estimate fill_gap(const Plane<const Estimate>& estimates, int x, int y) const {
    const int disparity = GapFilling::at(adaptation->gap_grey, DisparityNear{estimates, x, y},
                                         LevelNear{&levels(x, y), levels.stride});
    return {static_cast<std::int16_t>(disparity), 1, 0};
  }
};

/// A hole takes the farther of the nearest values to its left and right: most holes are background
/// that a near object hides from the right camera.
CSTEREO_RULE int background(int left, int right) {
  return left == kInvalid || right == kInvalid ? greater(left, right) : lesser(left, right);
}

}  // namespace rules
}  // namespace cstereo
