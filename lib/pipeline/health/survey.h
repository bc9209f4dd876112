// What a grid of patches from the left image finds in the right one. It judges nothing.
#pragma once

#include <vector>

#include "lib/pipeline/sparse/band.h"

namespace cstereo {
namespace health {

using sparse::Grey;

struct Survey {
  int scale = 1;     ///< Whole-pixel figures come in steps of this.
  int textured = 0;  ///< Patches that had something to match.
  int alike = 0;     ///< Those that resemble some patch of the right image.

  /// Of the patches whose match is beyond doubt, and is borne out by a neighbour's. In order.
  std::vector<int> disparities;
  double row_offset_px = 0;  ///< Of those patches together.

  /// How many of a sample of those patches show their row too, as an upright edge does not.
  int located = 0;

  /// Of the corners that were sought over all rows, if enough of them were found. In order.
  std::vector<double> row_offsets;
};

/// Seeks patches of `area` up to `reach` pixels to either side, in images shrunk by `scale` (1 to
/// 256). Arguments and results are in the pixels of the given images.
Survey survey(const Grey& left, const Grey& right, const Rect& area, int reach, int scale);

/// Whether the texture of `area` is more than a sensor's grain, which vanishes as it is shrunk.
/// `scale` is the survey's.
bool is_more_than_grain(const Grey& image, const Rect& area, int scale);

}  // namespace health
}  // namespace cstereo
