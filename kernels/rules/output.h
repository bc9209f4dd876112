// From the filtered estimates to the caller's map.
#pragma once

#include "kernels/rules/upsampling.h"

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
  SearchSpace search;
  int least_confidence;

  Grey left;  ///< The whole image.
  const Adaptation* adaptation;
  Plane<History> history;  ///< Of the searched area. Without data, there is no temporal filter.
  bool forget;             ///< The history holds nothing yet.

  /// The result for pixel (x, y) of the searched area, with kInvalid where it has none.
  CSTEREO_RULE Value operator()(Value estimate, int x, int y) const {
    int disparity = estimate.confidence < least_confidence ? kNoMatch : estimate.disparity;
    if (history.data != nullptr) {
      History past = forget ? History() : history(x, y);
      disparity = Temporal::steady(past, disparity, left(search.left + x, search.top + y),
                                   adaptation->still_grey);
      history(x, y) = past;
    }
    if (disparity == kNoMatch) return {kInvalid, 0};
    return {disparity + 16 * search.min_disparity, estimate.confidence};
  }
};

/// A hole takes the farther of the nearest values to its left and right: most holes are background
/// that a near object hides from the right camera.
CSTEREO_RULE int background(int left, int right) {
  return left == kInvalid || right == kInvalid ? greater(left, right) : lesser(left, right);
}

}  // namespace rules
}  // namespace cstereo
