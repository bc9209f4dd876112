// How near a disparity map is to the truth. Maps are in pixels, with infinity for no value.
#pragma once

#include <cstdint>
#include <vector>

#include "cstereo/image.h"

namespace cstereo {
namespace score {

/// Only pixels with a true value count. An outlier is off by more than 3 px and more than 5 %.
struct Scores {
  double density;   ///< % that the map has a value for: the kept pixels.
  double d1;        ///< % of outliers, holes filled from the background.
  double bad1;      ///< % of the visible pixels off by more than 1 px, holes filled; NaN if none.
  double d1_kept;   ///< % of outliers among the kept pixels; 100 if there are none.
  double mae_kept;  ///< Mean error of the other kept pixels, in px; NaN if there are none.
};

/// `visible` is non-zero where both cameras see the point; empty means everywhere. Throws Error if
/// the sizes differ or the truth has no value at all.
Scores score_map(const Image<float>& map, const Image<float>& truth,
                 ImageView<const std::uint8_t> visible = ImageView<const std::uint8_t>());

/// Every scene weighs the same, whatever its size.
Scores mean_of(const std::vector<Scores>& scenes);

}  // namespace score
}  // namespace cstereo
