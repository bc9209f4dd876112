// Telling the formats apart.
#include "calibration/files/formats.h"

#include "calibration/hints.h"

namespace cstereo {
namespace calibration {
namespace {

bool is_ours(const Fields& file) {
  return static_cast<bool>(file.find("cstereo_rig"));
}

bool is_ros(const Fields& file) {
  return file.find("projection_matrix") ||
         (file.find("distortion_model") && file.find("P projection"));
}

bool is_kalibr(const Fields& file) {
  return file.find("cam0.camera_model cam0.distortion_model") && !file.find("R T");
}

bool is_euroc(const Fields& file) {
  return static_cast<bool>(file.find("T_BS"));
}

// OpenCV's projections may be numbered from 0 too.
bool is_kitti(const Fields& file) {
  return file.find("P_rect_00 P_rect_02") || (file.find("P0 P3") && !file.find("R1 R T"));
}

bool is_middlebury(const Fields& file) {
  return file.find("cam0").text[0] == '[';
}

bool is_zed(const Fields& file) {
  return static_cast<bool>(
      file.marked("LEFT_CAM")
          .find("2K.fx FHD.fx HD.fx VGA.fx FHD1200.fx SVGA.fx 4K.fx QHDPLUS.fx"));
}

// Settings that have LEFT.K and the rest describe the raw cameras too, by names of the usual kind.
bool is_orb_slam(const Fields& file) {
  return file.find("Camera.fx Camera1.fx") && file.find("Camera.bf Stereo.b Stereo.T_c1_c2 Tlr") &&
         !file.find("LEFT.K");
}

bool is_vins(const Fields& file) {
  return static_cast<bool>(file.find("cam0_calib"));
}

bool is_depthai(const Fields& file) {
  return static_cast<bool>(
      file.marked("cameraData").find("0.intrinsicMatrix 1.intrinsicMatrix 2.intrinsicMatrix"));
}

bool is_realsense(const Fields& file) {
  return static_cast<bool>(file.find("Infrared.modes"));
}

bool is_matlab(const Fields& file) {
  const Fields all = file.unnested();
  return all.find("TranslationOfCamera2 PoseCamera2.Translation") && all.find("1.RadialDistortion");
}

// Names that are anyone's choice are tried last.
const Format kFormats[] = {
    {"cstereo rig", Unit::Stated, 0, is_ours, read_rig_file},
    {"ROS camera_info", Unit::Metres, kTwoFiles | kLensHint, is_ros, read_ros},
    {"Kalibr camchain", Unit::Metres, kCamerasHint, is_kalibr, read_kalibr},
    {"EuRoC sensor.yaml", Unit::Metres, kTwoFiles, is_euroc, read_euroc},
    {"KITTI", Unit::Metres, kCamerasHint, is_kitti, read_kitti},
    {"Middlebury calib.txt", Unit::Millimetres, 0, is_middlebury, read_middlebury},
    {"ZED .conf", Unit::Millimetres, 0, is_zed, read_zed},
    {"ORB-SLAM settings", Unit::Metres, 0, is_orb_slam, read_orb_slam},
    {"VINS-Fusion", Unit::Metres, 0, is_vins, read_vins},
    {"RealSense listing", Unit::Metres, 0, is_realsense, read_realsense},
    {kDepthAi, Unit::Unknown, kCamerasHint, is_depthai, read_depthai},
    {"MATLAB stereoParameters", Unit::Millimetres, 0, is_matlab, read_matlab},
    {"OpenCV FileStorage", Unit::Unknown, kTwoFiles | kLensHint, has_named_arrays,
     read_named_arrays}};

const Format& format_of(const Fields& file) {
  for (const Format& format : kFormats) {
    if (format.recognise(file)) return format;
  }
  file.fail(
      "is in none of the calibration formats; if it holds a rig, say which key is what with " +
      spelt(hint::kKeys) + ". Its keys are " + file.keys());
}

}  // namespace

const Format& format_of(const Files& files, const CalibrationHints& hints) {
  const bool keyed = !hints.keys.empty();
  const Format& format = keyed ? std::end(kFormats)[-1] : format_of(files[0]);
  const Format& other = keyed || files.size() == 1 ? format : format_of(files[1]);
  const std::string name = format.name;
  if (&format != &other) {
    throw Error(files[0].path + " (" + name + ") and " + files[1].path + " (" + other.name +
                ") are not two halves of one calibration");
  }
  if (files.size() > (format.takes & kTwoFiles ? 2U : 1U)) {
    throw Error(files[0].path + " and " + files.back().path +
                " are more than one rig; give one of them");
  }
  if (hints.left_camera != hints.right_camera && !(format.takes & kCamerasHint)) {
    throw OptionError("cameras can be chosen only in a Kalibr, KITTI or DepthAI file, not in " +
                      name);
  }
  if (hints.model != Model::FromFile && !(format.takes & kLensHint)) {
    throw OptionError("a lens model can be chosen only for OpenCV's or ROS's files, not for " +
                      name);
  }
  return format;
}

}  // namespace calibration
}  // namespace cstereo
