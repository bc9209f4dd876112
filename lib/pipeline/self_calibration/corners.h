// Sparse matches between two images: corners of one, and where the other shows them.
#pragma once

#include <vector>

#include "lib/pipeline/self_calibration/lucas_kanade.h"

namespace cstereo {
namespace self_calibration {

/// An image, which must outlive this, and its halvings. The top level is small enough to search.
class Pyramid {
 public:
  explicit Pyramid(const health::Grey& image);

  int top() const { return static_cast<int>(halvings_.size()); }
  health::Grey level(int index) const { return index == 0 ? image_ : halvings_[index - 1].view(); }

 private:
  health::Grey image_;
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

/// Finds corners of one image in another of the same size.
class CornerSearch {
 public:
  /// `shifts` holds those to try, in pixels of the full size. The pyramids must outlive this.
  CornerSearch(const Pyramid& from, const Pyramid& to, const Rect& shifts);

  /// False unless the corner is found in one place alone, and to a fraction of a pixel.
  bool find(const Corner& corner, Shift& shift) const;

 private:
  bool search_top_level(const Corner& corner, Shift& shift) const;

  const Pyramid &from_, &to_;
  Rect shifts_;
  health::Band from_band_, to_band_;
};

}  // namespace self_calibration
}  // namespace cstereo
