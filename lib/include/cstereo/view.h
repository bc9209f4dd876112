// Disparity maps as pictures for people. Link cstereo::view.
//
// Pictures are 8-bit BGR and have the map's size; one that already has that size and type is
// reused, so a video allocates none. Views must be in host memory. Any thread may call these.
#pragma once

#include <cstdint>
#include <opencv2/core/core.hpp>

#include "cstereo/api.h"
#include "cstereo/disparity.h"
#include "cstereo/error.h"
#include "cstereo/image.h"
#include "cstereo/overlay.h"

namespace cstereo {

struct Frame;

struct ViewStyle {
  /// The disparities at the blue and the red end of the colours; those beyond take the end's
  /// colour.
  double far_px = 0;
  double near_px = 127;

  /// How much the colours cover the image in an overlay, 0 to 1.
  double opacity = 0.6;

  /// Draws the colour scale in the bottom right corner, unless the picture is too small for it.
  bool legend = true;

  /// If above 0, the legend is in metres: depth = focal_baseline_px_m / (disparity + offset).
  double focal_baseline_px_m = 0;
  double disparity_offset_px = 0;
};

/// The style for a Pipeline's frame: the colours and the opacity of its overlay, and a legend in
/// metres if its geometry has them.
CSTEREO_API ViewStyle style_for(const Frame& frame);

/// `style` with its ends moved to the disparities that `map` holds, the rarest extremes left out.
/// For a still; in a video the colours would flicker.
CSTEREO_API ViewStyle fitted_to(ImageView<const Disparity> map, ViewStyle style = ViewStyle());

/// The map in colour, black where it is invalid. Throws OptionError for an impossible style.
CSTEREO_API void colourise(ImageView<const Disparity> map, const ViewStyle& style,
                           cv::Mat& picture);

/// The colours over the grey left image (Outputs::left), which stays grey where the map is invalid.
CSTEREO_API void overlay(ImageView<const std::uint8_t> left, ImageView<const Disparity> map,
                         const ViewStyle& style, cv::Mat& picture);

/// The same over the left image in colour (Frame::colour).
CSTEREO_API void overlay(ImageView<const BgrPixel> left, ImageView<const Disparity> map,
                         const ViewStyle& style, cv::Mat& picture);

/// Draws only the legend, as on a copy of a Frame's overlay.
CSTEREO_API void draw_legend(const ViewStyle& style, cv::Mat& picture);

/// Draws a frame's scan, as seen from above, in the top right corner of a picture of any size; or
/// says there that the frame has no ground. It draws nothing unless the ground was asked for, nor
/// on a picture that is too small for it.
CSTEREO_API void draw_scan(const Frame& frame, cv::Mat& picture);

}  // namespace cstereo
