// What a grid of patches from the left image finds in the right one. It judges nothing.
#pragma once

#include <vector>

#include "lib/pipeline/health/band.h"

namespace cstereo {
namespace health {

struct Survey {
  int scale = 1;     ///< Whole-pixel figures come in steps of this.
  int textured = 0;  ///< Patches that had something to match.
  int alike = 0;     ///< Those that resemble some patch of the right image.

  /// Of the patches whose match is beyond doubt, and is borne out by a neighbour's. In order.
  std::vector<int> disparities;
  double row_offset_px = 0;  ///< Of those patches together.

  /// How far the best row offset's correlation stands above the median one's, 0 to 1.
  double row_prominence = 0;

  /// Of each of the fewer patches that were sought over all rows and found. In order.
  std::vector<int> row_offsets;
};

/// Seeks patches of `area` up to `reach` pixels to either side, in images shrunk by `scale` (1 to
/// 256). Arguments and results are in the pixels of the given images.
Survey survey(const Grey& left, const Grey& right, const Rect& area, int reach, int scale);

}  // namespace health
}  // namespace cstereo
