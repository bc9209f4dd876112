// The files of Stereolabs' ZED, Intel's RealSense, Luxonis's OAK and MATLAB.
#include "calibration/files/formats.h"

namespace cstereo {
namespace calibration {
namespace {

double number_or_zero(const Field& field) {
  return field ? field.number() : 0;
}

// Newer files add a fuller lens model, for all modes, and keep the old one for old readers.
Camera zed_camera(const Fields& file, const std::string& side, const std::string& mode) {
  const Fields section = file.marked(side + "_CAM_" + mode), fuller = file.marked(side + "_DISTO");
  Camera camera = pinhole_of(section);
  set_lens(camera, number_or_zero(fuller.find("k1")) != 0 ? fuller : section);
  return camera;
}

Fields oak_camera(const Fields& file, int socket) {
  Fields camera = file.marked("cameraData." + std::to_string(socket));
  if (camera.by_name.empty()) file.fail("has no camera in socket " + std::to_string(socket));
  return camera;
}

// Each camera's extrinsics take its axes to those of the next in a chain. Gives the poses from this
// camera to itself and to all that follow it.
std::map<int, Pose> oak_chain(const Fields& file, int socket) {
  std::map<int, Pose> chain;
  Pose pose = {cv::Matx33d::eye(), cv::Vec3d()};
  while (chain.emplace(socket, pose).second) {
    const Fields link = file.marked("cameraData." + std::to_string(socket) + ".extrinsics");
    if (!link.find("toCameraSocket") || link.at("toCameraSocket").integer() < 0 ||
        cv::norm(link.at(kRotation).numbers()) == 0)
      break;
    pose = pose_of(link) * pose;
    socket = link.at("toCameraSocket").integer();
  }
  return chain;
}

Field transposed(Field matrix) {
  const std::vector<double> m = matrix.numbers(9);
  matrix.text.clear();
  for (int i = 0; i < 9; ++i) matrix.text += text::exact(m[i % 3 * 3 + i / 3]) + " ";
  return matrix;
}

Camera matlab_camera(const Fields& fields) {
  const Field k = fields.find("K");
  Camera camera = pinhole_of(k ? k : transposed(fields.at("IntrinsicMatrix")));
  camera.cx_px -= 1;
  camera.cy_px -= 1;
  if (!set_lens(camera, fields)) fields.fail("has no RadialDistortion");
  return camera;
}

}  // namespace

// Stereolabs' SN<serial>.conf: a section for each camera and video mode, and [STEREO]. As their own
// calibration tool writes it, OpenCV's T is (-Baseline, TY, TZ), and R is the rotation vector
// (RX, CV, RZ).
Rigs read_zed(const Files& files, Reading& reading) {
  const std::pair<std::string, cv::Size> modes[] = {
      {"2K", {2208, 1242}}, {"FHD", {1920, 1080}},     {"HD", {1280, 720}},
      {"VGA", {672, 376}},  {"FHD1200", {1920, 1200}}, {"SVGA", {960, 600}},
      {"4K", {3840, 2160}}, {"QHDPLUS", {3200, 1800}}};
  const Fields &file = files[0], stereo = file.marked("STEREO");
  reading.size_is_sure = true;
  Rigs rigs;
  for (const auto& mode : modes) {
    if (number_or_zero(file.find("LEFT_CAM_" + mode.first + ".fx")) == 0) continue;
    const auto number = [&](const std::string& name) {
      return number_or_zero(stereo.find(text::join({name + mode.first, name}, " ")));
    };
    Rig rig;
    set_size(rig, mode.second);
    rig.left = zed_camera(file, "LEFT", mode.first);
    rig.right = zed_camera(file, "RIGHT", mode.first);
    rig.rotation = rotation_about({number("RX"), number("CV"), number("RZ")});
    rig.translation_m = {{-stereo.at("Baseline").number(), number("TY"), number("TZ")}};
    rigs.push_back(rig);
  }
  if (rigs.empty()) file.fail("has no calibrated ZED mode, such as [LEFT_CAM_HD]");
  return rigs;
}

// A RealSense's two infrared cameras, in each of their modes.
Rigs read_realsense(const Files& files, Reading& reading) {
  const Fields infrared = files[0].marked("Infrared");
  reading.size_is_sure = true;
  Rigs rigs;
  for (const std::string& mode : text::split(infrared.at("modes").text, " ")) {
    rigs.push_back(rig_of(infrared.marked("left." + mode), infrared.marked("right." + mode)));
    set_pose(rigs.back(), pose_of(infrared));
  }
  if (rigs.empty()) files[0].fail("has no intrinsics of Infrared 2 in the format Y8");
  return rigs;
}

// An OAK's EEPROM, as DepthAI writes it in JSON: cameras by their sockets, in centimetres.
Rigs read_depthai(const Files& files, Reading& reading) {
  const Fields& file = files[0];
  const auto stated = [&](const std::string& side, int usual) {
    const Field socket = file.find("stereoRectificationData." + side + "CameraSocket");
    return socket && socket.integer() >= 0 ? socket.integer() : usual;
  };
  const bool chosen = reading.cameras_are_chosen();
  const int first = chosen ? reading.hints.left_camera : stated("left", 1);
  const int second = chosen ? reading.hints.right_camera : stated("right", 2);
  const Fields left = oak_camera(file, first), right = oak_camera(file, second);
  const Field type = left.find("cameraType");
  if (number_or_zero(type) != number_or_zero(right.find("cameraType")) ||
      number_or_zero(type) > 1) {
    file.fail("must have a cameraType of 0 (perspective) in both cameras, or of 1 (fisheye)");
  }
  Rig rig = rig_of(left, right, number_or_zero(type) == 1 ? Model::Fisheye : Model::Pinhole);
  const std::map<int, Pose> from_left = oak_chain(file, first),
                            from_right = oak_chain(file, second);
  const int common = from_left.count(second) ? second : from_right.count(first) ? first : -1;
  for (const auto& link : from_left) {
    if (from_right.count(link.first) == 0 || (common >= 0 && link.first != common)) continue;
    set_pose(rig, from_right.at(link.first).inverse() * link.second);
    reading.metres_per_unit = 0.01;
    return {rig};
  }
  file.fail(cv::format("has no extrinsics that link sockets %d and %d", first, second));
}

// MATLAB's stereoParameters. Pixels count from 1 and a size is [rows, columns]. IntrinsicMatrix and
// RotationOfCamera2 are OpenCV's matrices transposed; the newer K and PoseCamera2.R are not.
Rigs read_matlab(const Files& files, Reading& reading) {
  const Fields file = files[0].unnested();
  const Fields left = file.marked("1"), right = file.marked("2");
  Rig rig;
  rig.left = matlab_camera(left);
  rig.right = matlab_camera(right);
  const Field newer = file.find("PoseCamera2.R");
  rig.rotation = rotation_of(newer ? newer : transposed(file.at("RotationOfCamera2")));
  const std::vector<double> t = file.at("TranslationOfCamera2 PoseCamera2.Translation").numbers(3);
  std::copy(t.begin(), t.end(), rig.translation_m.begin());
  const cv::Size size = size_of(left);
  if (size != size_of(right)) file.fail("has cameras of unequal ImageSize");
  set_size(rig, {size.height, size.width});
  reading.metres_per_unit = metres_in(left.find("WorldUnits").text);
  return {rig};
}

}  // namespace calibration
}  // namespace cstereo
