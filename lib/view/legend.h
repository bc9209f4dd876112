// The colour scale in a picture's corner.
#pragma once

#include <string>
#include <vector>

#include "cstereo/view.h"

namespace cstereo {
namespace view {

struct Tick {
  double position;  ///< 0 at the far end of the scale, 1 at the near end.
  std::string label;
};

/// Round values on the scale, in the legend's unit. Where labels would collide, the earlier wins.
std::vector<Tick> legend_ticks(const ViewStyle& style);

/// Draws nothing if the picture is too small for a legible legend.
void draw_scale(const ViewStyle& style, cv::Mat& picture);

}  // namespace view
}  // namespace cstereo
