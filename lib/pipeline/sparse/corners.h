// Sparse matches between two images, for the health check and for self-calibration: corners of one,
// and where the other shows them.
#pragma once

#include <vector>

#include "lib/pipeline/sparse/lucas_kanade.h"

namespace cstereo {
namespace sparse {

/// How far apart the rows of a pair may be, and still be found.
constexpr int kFarthestRowPx = 40;

/// An image, which must outlive this, and its halvings. The top level is small enough to search.
class Pyramid {
 public:
  /// A texture that is too fine to survive halving needs a pyramid that is `flat`: the image alone.
  explicit Pyramid(const Grey& image, bool flat = false);

  int top() const { return static_cast<int>(halvings_.size()); }
  Grey level(int index) const { return index == 0 ? image_ : halvings_[index - 1].view(); }

 private:
  Grey image_;
  std::vector<Image<std::uint8_t>> halvings_;
};

/// The point where a pixel meets its upper and left neighbours, in the full-size image.
struct Corner {
  int x, y;
};

/// find_corners() gives up to twice as many.
constexpr std::size_t kPlentyOfCorners = 150;

/// The best corner of each cell of a grid that has one, by Shi and Tomasi's measure.
std::vector<Corner> find_corners(const Pyramid& image);

/// The rim of a black margin is a strong feature that belongs to no point of the scene.
bool touches_black(const Grey& image, const Rect& patch);

struct Track {
  std::size_t corner;  ///< An index of those that were sought.
  Shift shift;
};

/// The corners of `from` that `to`, of the same size, shows in one place alone, to a fraction of a
/// pixel. `shifts` holds those to try, in pixels of the full size, as far up as down. If a sample
/// of the corners keeps close to its rows, the rest are sought only there.
std::vector<Track> track(const Pyramid& from, const Pyramid& to, const std::vector<Corner>& corners,
                         const Rect& shifts);

/// At most `count` of the corners, evenly chosen.
std::vector<Corner> thinned(const std::vector<Corner>& corners, std::size_t count);

}  // namespace sparse
}  // namespace cstereo
