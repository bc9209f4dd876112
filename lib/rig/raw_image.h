// The translation of callers' views for the rules and kernels, and of their pixels to grey.
#pragma once

#include "cstereo/image.h"
#include "kernels/rules/input.h"
#include "lib/base/image_checks.h"

namespace cstereo {

rules::RawImage raw_of(const InputImage& image);

/// RawImage::grey for all of row y.
void grey_row(const rules::RawImage& raw, int y, std::uint8_t* to);

/// For a view that has passed check_layout.
template <typename Pixel>
rules::Plane<Pixel> plane_of(const ImageView<Pixel>& view) {
  return {view.data, view.width, view.height, static_cast<int>(view.pitch_bytes / sizeof(Pixel))};
}
template <typename Pixel>
rules::Plane<Pixel> plane_of(Image<Pixel>& image) {
  return plane_of(image.view());
}
template <typename Pixel>
rules::Plane<const Pixel> plane_of(const Image<Pixel>& image) {
  return plane_of(image.view());
}

}  // namespace cstereo
