// The images of a Frame: which there are, and where they lie.
#pragma once

#include "cstereo/pipeline.h"
#include "lib/matcher/outputs.h"
#include "lib/pipeline/navigation/navigation.h"

namespace cstereo {
namespace pipeline {

class FrameBuffers;

/// Where a pair's results go. Their rows are packed.
struct FrameImages : DepthOutputs {
  ImageView<BgrPixel> colour, overlay;
  ImageView<std::uint8_t> dsi;  ///< A row holds the cells of a row of pixels.
  Navigation navigation;
};

constexpr OutputKind kColourOutput = {Frame::kColour, "colour", "the colour image", false};
constexpr OutputKind kOverlayOutput = {Frame::kOverlay, "overlay", "the overlay", false};
constexpr OutputKind kDsiOutput = {Frame::kDsi, "dsi", "the DSI", false};
constexpr OutputKind kScanOutput = {Frame::kScan, "scan", "the scan", true};

/// As each_output, for Frames and FrameImages.
template <typename Visit, typename... Sets>
void each_image(Visit&& visit, Sets&... sets) {
  each_output(visit, sets...);
  visit(kColourOutput, sets.colour...);
  visit(kOverlayOutput, sets.overlay...);
}

/// Gives the `wanted` images of a frame their memory, and returns the views to write them through.
/// The frame has its geometry, options and overlay style.
FrameImages place_images(Frame& frame, FrameBuffers& buffers, unsigned wanted);

/// Hides the images that only the pipeline itself needed.
void keep_only(unsigned outputs, Frame& frame);

}  // namespace pipeline
}  // namespace cstereo
