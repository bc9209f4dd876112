#include "lib/pipeline/frame_images.h"

#include "lib/pipeline/frame_pool.h"

namespace cstereo {
namespace pipeline {
namespace {

constexpr std::uint64_t kMostDsiBytes = std::uint64_t{1} << 31;

struct Place {
  const Frame& frame;
  FrameBuffers& buffers;
  unsigned wanted;

  template <typename Pixel>
  void operator()(const OutputKind& kind, ImageView<const Pixel>& shown,
                  ImageView<Pixel>& written) const {
    if ((wanted & kind.bit) == 0) return;
    const RectifiedGeometry& size = kind.metric ? frame.depth_geometry : frame.geometry;
    const OverlayStyle& style = frame.overlay_style;
    shown = written = kind.bit == Frame::kOverlay
                          ? buffers.image<Pixel>(kind.bit, style.width, style.height)
                          : buffers.image<Pixel>(kind.bit, size.width, size.height);
  }
};

struct KeepOnly {
  unsigned outputs;

  template <typename Pixel>
  void operator()(const OutputKind& kind, ImageView<Pixel>& view) const {
    if ((outputs & kind.bit) == 0) view = {};
  }
};

void require_dsi_fits(const RectifiedGeometry& size, int disparities) {
  const std::uint64_t bytes = std::uint64_t{1} * size.width * size.height * disparities;
  if (bytes < kMostDsiBytes) return;
  throw Error("the DSI of " + size_text(size.width, size.height) + " images at " +
              std::to_string(disparities) + " disparities has " + std::to_string(bytes >> 20) +
              " MiB, but must have less than " + std::to_string(kMostDsiBytes >> 20));
}

}  // namespace

FrameImages place_images(Frame& frame, FrameBuffers& buffers, unsigned wanted) {
  FrameImages images;
  if ((wanted & Frame::kDsi) != 0) {
    const RectifiedGeometry& size = frame.geometry;
    const int disparities = frame.options.disparities;
    require_dsi_fits(size, disparities);
    images.dsi = buffers.image<std::uint8_t>(Frame::kDsi, size.width * disparities, size.height);
    frame.dsi = {images.dsi.data, size.width, size.height, disparities};
  }
  each_image(Place{frame, buffers, wanted}, frame, images);
  return images;
}

void keep_only(unsigned outputs, Frame& frame) {
  each_image(KeepOnly{outputs}, frame);
}

}  // namespace pipeline
}  // namespace cstereo
