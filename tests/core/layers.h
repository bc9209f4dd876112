// Scenes of textured planes whose disparities are known exactly, and figures about their maps.
#pragma once

#include <vector>

#include "cstereo/disparity.h"
#include "cstereo/image.h"

namespace cstereo {
namespace test {

/// A plane that covers `area` of the left image. Its texture moves with the area.
struct Layer {
  Rect area;
  double disparity;  ///< At the left image's (0, 0).
  double per_column = 0, per_row = 0;

  double at(double x, double y) const { return disparity + per_column * x + per_row * y; }
};

/// A plane that fills both views.
Layer wall(double disparity, double per_column = 0, double per_row = 0);

struct Camera {
  int noise = 2;             ///< The most by which the sensor is off, in grey levels.
  unsigned frame = 0;        ///< Seeds that noise.
  double row_offset_px = 0;  ///< How much lower the right image lies, at its centre.
  double roll = 0;           ///< What each column adds to that.
};

struct Pair {
  Image<std::uint8_t> left, right;
};

/// Later layers hide earlier ones. No pixel is black.
Pair render(int width, int height, const std::vector<Layer>& layers, const Camera& camera = {});

/// The share of the pixels of `area` that have a value.
double valid_share(const Image<Disparity>& map, const Rect& area);

/// The share that have one within `tolerance_px` of `disparity`.
double share_near(const Image<Disparity>& map, const Rect& area, double disparity,
                  double tolerance_px = 0.5);

}  // namespace test
}  // namespace cstereo
