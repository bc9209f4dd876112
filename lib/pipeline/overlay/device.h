// The overlay on the GPU, and its colours there.
#pragma once

#include "kernels/overlay/overlay.h"
#include "lib/matcher/cuda/transfers.h"
#include "lib/pipeline/overlay/colour_scale.h"

namespace cstereo {
namespace paint {

/// As Painter, for packed images on the device.
class DevicePainter {
 public:
  /// Queues the upload of the style's colours, unless they are there.
  void fit(const OverlayStyle& style, cudaStream_t stream) {
    const bool changed = scale_.fit(style);
    const std::size_t bytes = scale_.colours().size() * sizeof(std::uint32_t);
    colours_ = reinterpret_cast<std::uint32_t*>(room_.reserve(bytes));
    if (!changed) return;
    cuda::check(
        cudaMemcpyAsync(colours_, scale_.colours().data(), bytes, cudaMemcpyHostToDevice, stream),
        "overlay");
  }

  /// After a failure, when the colours may not have been uploaded.
  void forget() { scale_ = ColourScale(); }

  /// For the style that was fitted.
  void paint(const OverlayStyle& style, ImageView<const std::int16_t> map, const Backdrop& image,
             ImageView<BgrPixel> picture, cudaStream_t stream) const {
    rules::Overlay rule = scale_.rule(style, map, image);
    rule.blend.colours = colours_;
    cuda::check(kernels::paint_overlay(rule, picture.data, stream), "overlay");
  }

 private:
  ColourScale scale_;
  cuda::Buffer room_;
  std::uint32_t* colours_ = nullptr;
};

}  // namespace paint
}  // namespace cstereo
