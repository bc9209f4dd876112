// What a camera's driver says of it. Unlike v4l2src, it also names formats that GStreamer lacks.
#pragma once

#include <string>
#include <vector>

#include "lib/capture/camera_modes.h"

namespace cstereo {
namespace capture {

struct V4l2Device {
  std::string node, name;
  CameraModes modes;    ///< Empty if the node gives no video, as a camera's metadata node does not.
  std::string problem;  ///< Why it cannot be opened, if so.

  /// A Bayer sensor on a Jetson's CSI port. nvarguscamerasrc reads most of those through the ISP,
  /// but not such as Arducam's Jetvariety or an Alvium, and their drivers do not tell.
  bool may_suit_argus = false;
};

V4l2Device query_device(const std::string& node);

/// The /dev/video nodes that give video or cannot be opened, in order.
std::vector<V4l2Device> find_devices();

/// Such a device's other formats hold one image, as a RealSense's GREY and UYVY do.
bool has_pair_only_in_y8i(const V4l2Device& device);

/// A shell command that plays a mode which GStreamer cannot capture: v4l2-ctl reads the frames, and
/// pipes them in. Empty if there is no such mode, or its pixels are packed across bytes.
std::string piped_command(const V4l2Device& device, const CaptureOptions& options);

}  // namespace capture
}  // namespace cstereo
