// Where a patch of one image lies in another, to a fraction of a pixel, by Lucas and Kanade's
// method. The patch may shear along its rows, as a floor does between two cameras, and may change
// its brightness and contrast.
#pragma once

#include "lib/pipeline/sparse/band.h"

namespace cstereo {
namespace sparse {

constexpr int kPatchSide = 16;

struct Shift {
  double x_px, y_px;
  double shear;           ///< What each row adds to x_px.
  double y_variance_px2;  ///< From the patch's texture, and what is left unexplained.
};

/// Improves `shift`, which must be right to about a pixel, for the patch of `from` whose top left
/// corner is (x, y). Returns false, and leaves it as it is, if the two do not come to look alike.
bool refine(const Grey& from, int x, int y, const Grey& to, Shift& shift);

}  // namespace sparse
}  // namespace cstereo
