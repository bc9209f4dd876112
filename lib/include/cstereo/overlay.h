// A map in colour over its image, as a Pipeline makes it for people to see.
#pragma once

#include <cstdint>

namespace cstereo {

/// A pixel of a picture, laid out as PixelFormat::Bgr8 and OpenCV's CV_8UC3.
struct BgrPixel {
  std::uint8_t blue, green, red;
};

struct OverlayStyle {
  /// The picture's size; with both 0, the map's. The map is scaled by taking the nearest pixel, so
  /// that no colour is made up at an edge, and the image is interpolated.
  int width = 0, height = 0;

  /// The disparities at the blue and the red end of the colours, within -2048 to 2048; those beyond
  /// take the end's colour. With both 0, the colours span the scene. They follow it in rare steps,
  /// so that they do not flicker, and start afresh after a cut and with each of Stills.
  double far_px = 0, near_px = 0;

  /// How much the colours cover the image, 0 to 1. With -1 it is Options::opacity.
  double opacity = -1;

  /// Leaves the image out: the colours are opaque, and invalid pixels are black.
  bool map_only = false;
};

}  // namespace cstereo
