// From a pair of ROS's sensor_msgs/CameraInfo messages to a rig. It needs no header of ROS. Link
// cstereo::calibration.
#pragma once

#include <string>
#include <vector>

#include "cstereo/calibration.h"

namespace cstereo {

/// The message's fields, which ROS 1 and ROS 2 spell differently.
struct CameraInfo {
  int width, height;  ///< Of the whole sensor, which the matrices describe.
  int binning_x, binning_y;
  Rect roi;
  std::string distortion_model;
  std::vector<double> d, k, r, p;  ///< k and r have 9 numbers, and p has 12.
  std::string frame_id;            ///< The header's.
};

/// The rig for the images that come with these messages: after their region and binning, and after
/// their rectification too if `rectified`. Throws Error, naming the topic.
CSTEREO_API Rig rig_from(const CameraInfo& left, const CameraInfo& right, bool rectified,
                         Notes& notes);

}  // namespace cstereo
