// The colours of a disparity scale, from far to near.
#pragma once

#include <cstdint>
#include <vector>

#include "cstereo/image.h"
#include "cstereo/overlay.h"
#include "kernels/rules/overlay.h"

namespace cstereo {
namespace paint {

/// The colour at `position`, which is clamped to 0 (far) to 1 (near).
BgrPixel palette_colour(double position);

/// These throw OptionError.
void check_range(double far_px, double near_px);
void check_opacity(double opacity);

/// The image under an overlay, grey or in colour.
struct Backdrop {
  Backdrop() = default;

  template <typename Pixel>
  Backdrop(const ImageView<Pixel>& image)
      : bytes(reinterpret_cast<const std::uint8_t*>(image.data),
              static_cast<int>(image.width * sizeof(Pixel)), image.height, image.pitch_bytes),
        channels(sizeof(Pixel)) {}

  ImageView<const std::uint8_t> bytes;
  int channels = 1;
};

/// The colour of every disparity on a scale.
class ColourScale {
 public:
  /// Takes the style's range, which has been checked. True if that changed the colours.
  bool fit(const OverlayStyle& style);

  const std::vector<std::uint32_t>& colours() const { return colours_; }

  /// For the style that was fitted, which leaves nothing to a default. The rule points to
  /// colours(). `image` is not needed for the map alone.
  rules::Overlay rule(const OverlayStyle& style, ImageView<const std::int16_t> map,
                      const Backdrop& image) const;

 private:
  double far_px_ = 0, near_px_ = 0;
  int first_ = 0;
  std::vector<std::uint32_t> colours_;
};

}  // namespace paint
}  // namespace cstereo
