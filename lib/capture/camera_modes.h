// The formats, sizes and rates that a camera offers, and the choice among them.
#pragma once

#include <gst/gst.h>

#include <array>
#include <string>
#include <vector>

#include "cstereo/capture.h"

namespace cstereo {
namespace capture {

struct CameraMode {
  std::string format;  ///< "YUY2", "MJPEG" or "Bayer rggb"; from a driver, its four-letter code.
  int width = 0, height = 0;
  double fps = 0;    ///< 0 if it is unknown.
  std::string caps;  ///< Empty for a mode that comes from a driver.
};
using CameraModes = std::vector<CameraMode>;

/// The size of the frames that hold images of this size. Interleaved frames have `pixel_bytes`.
std::array<int, 2> frame_size(std::array<int, 2> image, const CaptureOptions& options,
                              int pixel_bytes = 2);

/// The modes that we can read of a source element which has opened its device. A range of sizes or
/// rates gives those that `options` ask for, and else the greatest.
CameraModes modes_of(GstElement* source, const CaptureOptions& options);

/// Whether the frames are wide or tall enough for two images, as the layout has them.
bool has_stereo_shape(const CameraMode& mode, const CaptureOptions& options);

/// As docs/cameras.md describes it. Null if no mode has the size and rate that were asked for.
const CameraMode* best_mode(const CameraModes& modes, const CaptureOptions& options);

/// "MJPEG 2560x720 at 60 fps".
std::string to_text(const CameraMode& mode);

/// Each format's sizes, each at its best rate: "MJPEG 2560x720 at 60 fps, 1280x480 at 60 fps".
std::vector<std::string> to_lines(const CameraModes& modes);

}  // namespace capture
}  // namespace cstereo
