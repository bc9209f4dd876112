// The disparities that an overlay's colours span, so that a scene gets all of them.
#pragma once

#include <cstdint>

#include "cstereo/disparity.h"
#include "cstereo/image.h"

namespace cstereo {
namespace paint {

/// In whole pixels.
struct Range {
  int far_px = 0, near_px = 0;

  bool empty() const { return far_px == near_px; }

  /// Widens it to hold `other`.
  void include(const Range& other);

  /// Sets the ends of an OverlayStyle or a ViewStyle, unless the range is empty.
  template <typename Style>
  Style applied_to(Style style) const {
    if (empty()) return style;
    style.far_px = far_px;
    style.near_px = near_px;
    return style;
  }
};

/// That of a map on the host, without a hundredth of its values at each end. Empty if it has none.
Range range_of(ImageView<const Disparity> map);

/// The range for a video. It widens as soon as the scene outgrows it, and narrows only once the
/// scene has long filled less than half of it, so that the colours do not flicker.
class SceneRange {
 public:
  /// Counts a frame, and says whether look_at() wants its map.
  bool next_frame() { return frames_++ % kFramesPerLook == 0; }

  void look_at(ImageView<const Disparity> map);

  const Range& range() const { return range_; }

 private:
  static constexpr int kFramesPerLook = 16, kLooksToNarrow = 8;

  std::uint64_t frames_ = 0;
  Range range_;
  Range lately_;  // Of the last `narrow_looks_`.
  int narrow_looks_ = 0;
};

}  // namespace paint
}  // namespace cstereo
