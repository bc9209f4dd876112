// Normalised correlation between small patches of two images, a few rows at a time.
#pragma once

#include <cstdint>

#include "cstereo/image.h"

namespace cstereo {
namespace sparse {

using Grey = ImageView<const std::uint8_t>;

// Wide and low, because a floor's disparity changes from row to row.
constexpr int kPatchWidth = 16, kPatchHeight = 8;

/// Where a patch is most like another.
struct Peak {
  int x, top;
  float score;  ///< The correlation, -1 to 1.
  bool unique;  ///< Every other place, but for the peak's own slopes, is clearly less alike.
};

/// How far a peak's own slopes extend.
constexpr int kPeakReach = 2;

/// The clipped horizontal gradient of some rows. Clipping makes it much the same under any
/// exposure, and keeps one strong edge from outvoting the texture beside it. A patch is named by
/// its top left corner in the image.
class Band {
 public:
  /// Holds the patches whose tops are `first_top` to `last_top`, all within the image. Each row
  /// is read `sixteenths` (0 to 15) of the way to the next.
  Band(const Grey& image, int first_top, int last_top, int sixteenths = 0);

  int last_x() const { return width_ - kPatchWidth; }

  /// The sum of a patch's squared gradients.
  int energy(int x, int top) const { return energy_(x, top - first_top_); }

  /// Seeks the patch of `other` at (x, y) among ours at `places`, all of which we must hold.
  Peak seek(const Band& other, int x, int y, const Rect& places) const;

 private:
  void measure_patches();

  int width_, first_top_;
  Image<std::int16_t> gradient_, energy_;
  Image<float> inverse_norm_;
};

}  // namespace sparse
}  // namespace cstereo
