// The text of a rig in each foreign format, written as that format's own tools write it.
#pragma once

#include <string>

#include "tests/calibration/rigs.h"

namespace cstereo {
namespace test {

/// Every number of a matrix, to the last digit.
std::string numbers_text(const cv::Mat& matrix, const char* separator = ", ");

/// Written by cv::FileStorage. `extension` picks YAML, XML or JSON.
using Fields = std::vector<std::pair<std::string, cv::Mat>>;
std::string opencv_text(const Fields& fields, const std::string& extension = ".yml");
Fields opencv_intrinsics(const Rig& rig);
Fields opencv_extrinsics(const Rig& rig, double units_per_metre = 1);

/// R1, P1, R2 and P2, for a view that is not the one that rectify() would choose.
Fields opencv_view(const Rig& rig);

std::string ros_text(const Rig& rig, bool right);
std::string euroc_text(const Rig& rig, bool right);

/// Camera `number` of a chain, placed by `pose_key`: "T_cn_cnm1", "T_cam_imu" or "T_imu_cam".
std::string kalibr_text(const Rig& rig, int number, const std::string& pose_key);

/// The rig as KITTI's cameras `first` and `first` + 1, with rectified images of 600x400.
std::string kitti_text(const Rig& rig, int first);

/// `text` with every `from`, of which there must be one, changed.
std::string with(std::string text, const std::string& from, const std::string& to);

}  // namespace test
}  // namespace cstereo
