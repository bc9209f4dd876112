// What this machine offers a Capture. `cstereo doctor` prints it.
#pragma once

#include <string>
#include <vector>

#include "cstereo/api.h"

namespace cstereo {

/// A V4L2 camera. All of it is text for a person.
struct CameraDevice {
  std::string device, name;
  std::vector<std::string> modes;  ///< A line for each format, with its sizes and their best rates.
  std::string command;             ///< A shell command to try, or nothing.
  std::string problem;             ///< Why the camera cannot be read, or nothing.

  /// For a Jetson's Bayer sensor: what to try if NVIDIA's Argus, which `command` uses, does not
  /// know it.
  std::string command_without_argus;
};

/// Opens each /dev/video node to ask for its modes, and takes no frames.
CSTEREO_API std::vector<CameraDevice> list_cameras();

/// A GStreamer element that some kind of source or output needs.
struct ElementInfo {
  std::string name, purpose, package;
  bool installed;
  bool essential;  ///< The sample, or any USB camera, needs it.
};

CSTEREO_API std::vector<ElementInfo> list_elements();

/// Such as "GStreamer 1.14.5".
CSTEREO_API std::string gstreamer_version();

}  // namespace cstereo
