// Normalised correlation between small patches of two images, a few rows at a time.
#pragma once

#include <cstdint>
#include <vector>

#include "cstereo/image.h"

namespace cstereo {
namespace health {

using Grey = ImageView<const std::uint8_t>;

// Wide and low, because a floor's disparity changes from row to row.
constexpr int kPatchWidth = 16, kPatchHeight = 8;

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

  /// The correlations, -1 to 1, of the patch of `other` at (x, y) with ours at (first_x, top) to
  /// (last_x, top). Those outside the image are 0.
  std::vector<float> correlate(const Band& other, int x, int y, int first_x, int last_x,
                               int top) const;

 private:
  void measure_patches();

  int width_, first_top_;
  Image<std::int16_t> gradient_, energy_;
  Image<float> inverse_norm_;
};

}  // namespace health
}  // namespace cstereo
