// What is measured of each pair before it is matched: its noise, and each camera's exposure.
#pragma once

#include "kernels/rules/plane.h"

namespace cstereo {
namespace rules {

/// The least spacing of a grid that has at most `most` points in an image of this size.
CSTEREO_RULE int grid_step(int width, int height, int most) {
  int step = 1;
  while (divide_up(width, step) * divide_up(height, step) > most) ++step;
  return step;
}

/// The first index at which a running total reaches `target`, or the last one.
CSTEREO_RULE int first_reaching(const std::uint32_t* totals, int count, std::uint32_t target) {
  int low = 0, high = count - 1;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (totals[middle] >= target) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

/// A patch's noise and its gradient, both as the standard deviation of the white noise that would
/// give them, in 1/16 grey levels.
///
/// The noise is the response to a second derivative along both axes (Immerkaer, 1996). Texture
/// gives some too, but unlike noise it has a far larger gradient, so a part of that is taken off.
/// Demosaicing and rectification make neighbours share their noise, so it is also measured between
/// pixels that are two apart. There it is believed only as far as such grain goes.
struct PatchNoise {
  static constexpr int kWidth = 10, kHeight = 8, kMost = 1023, kMostGrain = 4 * 16;
  int noise, gradient;
  bool clipped;  ///< Black or white pixels have lost their noise, so the patch does not count.

  /// Of the patch whose top left corner is (left, top).
  static CSTEREO_RULE PatchNoise at(const Grey& image, int left, int top) {
    const PatchNoise white = between<1>(image, left, top), grain = between<2>(image, left, top);
    return {greater(white.noise, lesser(grain.noise, kMostGrain)), grain.gradient, white.clipped};
  }

  template <int kApart>
  static CSTEREO_RULE PatchNoise between(const Grey& image, int left, int top) {
    int curvature = 0, slope = 0;
    bool clipped = false;
    for (int y = top + 2; y < top + kHeight - 2; ++y) {
      CSTEREO_UNROLL
      for (int i = 2; i < kWidth - 2; ++i) {
        const std::uint8_t* row = &image(left + i, y);
        const std::uint8_t *above = row - kApart * image.stride,
                           *below = row + kApart * image.stride;
        const int corners = above[-kApart] + above[kApart] + below[-kApart] + below[kApart];
        curvature +=
            distance(4 * *row + corners, 2 * (row[-kApart] + row[kApart] + *above + *below));
        slope += distance(row[-kApart], row[kApart]) + distance(*above, *below);
        clipped = clipped || *row == 0 || *row == 255;
      }
    }
    const int response = curvature * 143 >> 10, gradient = slope * 302 >> 10;
    return {clamped(response - greater(gradient - response, 0) / 8, 0, kMost),
            lesser(gradient, kMost), clipped};
  }
};

/// Where a pair is sampled: single pixels for the exposures, and patches for the noise.
struct SampleGrid {
  int pixel_step, patch_step;

  static CSTEREO_RULE SampleGrid of(int width, int height) {
    return {grid_step(width, height, 12288),
            greater(grid_step(width, height, 640), PatchNoise::kWidth)};
  }
};

/// Histograms of those samples. Black pixels are left out, as they may be a margin.
struct PairStatistics {
  static constexpr int kNoiseBins = PatchNoise::kMost + 1;
  std::uint32_t noise[kNoiseBins], gradient[kNoiseBins];
  std::uint32_t left[256], right[256];
};

/// These take a PairStatistics in which each histogram has become its running total.
struct Noise {
  /// One image cannot tell noise from random dots, such as a projector's. More than this is taken
  /// for dots: it is more than a sensor gives at night.
  static constexpr int kMostSigma = 24 * 16;

  int sigma;  ///< That of the quietest eighth of the patches, in 1/16 grey levels.
  /// How much of the median gradient is noise, from 0 (a third or less) to 256 (all). It is high
  /// at night and before a blank wall alike, whatever the camera's gain.
  int share;

  /// So much for each grey level of noise, or for a pair whose gradients are all noise.
  CSTEREO_RULE int by_sigma(int rate) const { return rate * sigma / 16; }
  CSTEREO_RULE int by_share(int rate) const { return rate * share / 256; }

  static CSTEREO_RULE Noise of(const PairStatistics& totals, int least_sigma) {
    constexpr int kBins = PairStatistics::kNoiseBins;
    const std::uint32_t patches = totals.noise[kBins - 1], half = (patches + 1) / 2;
    const int quiet = first_reaching(totals.noise, kBins, (patches + 7) / 8);
    const int median = greater(first_reaching(totals.noise, kBins, half), least_sigma);
    const int gradient = greater(first_reaching(totals.gradient, kBins, half), 1);
    return {clamped(quiet, least_sigma, kMostSigma),
            clamped((3 * median - gradient) * 128 / gradient, 0, 256)};
  }
};

/// Histogram matching: the left image's grey level that is as far up its histogram as `grey` is up
/// the right one's. Every level counts as seen once more, which bridges those that no pixel has.
CSTEREO_RULE int matching_left_grey(const PairStatistics& totals, int grey) {
  const std::uint32_t before = grey > 0 ? totals.right[grey - 1] : 0;
  const std::uint64_t rank = before + totals.right[grey] + 2 * grey + 1;
  const std::uint64_t left_count = totals.left[255] + 256, right_count = totals.right[255] + 256;
  int level = 0;
  for (int step = 128; step > 0; step /= 2) {
    const int last = level + step - 1;
    if (2 * (totals.left[last] + last + 1) * right_count < rank * left_count) level += step;
  }
  return level;
}

}  // namespace rules
}  // namespace cstereo
