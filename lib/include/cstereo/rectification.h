// The tables with which a Matcher rectifies raw frames. rectify() makes them from a rig.
#pragma once

#include "cstereo/image.h"

namespace cstereo {

/// A position in a raw image, in pixels, with (0, 0) at the centre of the top left pixel.
struct SourcePoint {
  float x, y;
};

/// For each pixel of the rectified pair, where to sample the raw image. A position that is outside
/// the raw image, or not finite, gives a black pixel and no depth.
struct RectifyMaps {
  int source_width = 0, source_height = 0;  ///< The size of one raw image.
  Image<SourcePoint> left, right;           ///< Both have the size of the rectified images.
  bool swapped = false;  ///< The images given as left and right are exchanged first.
};

}  // namespace cstereo
