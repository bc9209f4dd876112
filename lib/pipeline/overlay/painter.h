// The CPU's twin of the overlay kernel, which gives the same bytes.
#pragma once

#include <cstdint>
#include <vector>

#include "lib/pipeline/overlay/colour_scale.h"

namespace cstereo {
namespace paint {

/// It keeps its colours and its rows between pictures, so that a video allocates nothing.
class Painter {
 public:
  /// The style has been checked, leaves nothing to a default, and has the picture's size. `image`
  /// has the map's size; it is not needed for the map alone.
  void paint(const OverlayStyle& style, ImageView<const std::int16_t> map, const Backdrop& image,
             ImageView<BgrPixel> picture);

 private:
  void scale_map_row(const rules::Overlay& rule, int y);
  void scale_image_row(const rules::Overlay& rule, int y);
  void split_image_row(const rules::Overlay& rule, int y);

  ColourScale scale_;
  std::vector<int> nearest_, positions_;  // In the source, of each of the picture's columns.
  std::vector<std::uint16_t> between_rows_;
  std::vector<std::int16_t> map_row_;
  std::vector<std::uint8_t> image_row_;  // One channel after the other.
};

}  // namespace paint
}  // namespace cstereo
