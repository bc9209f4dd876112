// The files of Kalibr, ORB-SLAM and VINS-Fusion.
#include "calibration/files/formats.h"
#include "calibration/hints.h"
#include "lib/io/files.h"

namespace cstereo {
namespace calibration {
namespace {

Fields kalibr_camera(const Fields& file, int number) {
  Fields camera = file.marked("cam" + std::to_string(number));
  if (camera.by_name.empty()) file.fail("has no " + camera.owner);
  return camera;
}

Pose from_imu(const Fields& camera) {
  if (camera.find("T_cam_imu")) return pose_of(camera.at("T_cam_imu"));
  if (camera.find("T_imu_cam")) return pose_of(camera.at("T_imu_cam")).inverse();
  camera.fail("is not placed: it needs T_cn_cnm1 along the chain, or T_cam_imu in both cameras");
}

Pose pose_along(const Fields& file, int from, int to) {
  if (from > to) return pose_along(file, to, from).inverse();
  Pose pose = {cv::Matx33d::eye(), cv::Vec3d()};
  for (int camera = from + 1; camera <= to; ++camera) {
    const Field step = file.find("cam" + std::to_string(camera) + ".T_cn_cnm1");
    if (!step)
      return from_imu(kalibr_camera(file, to)) * from_imu(kalibr_camera(file, from)).inverse();
    pose = pose_of(step) * pose;
  }
  return pose;
}

}  // namespace

// Kalibr's camchain: cam0, cam1 and so on. T_cn_cnm1 takes the previous camera's axes to this
// one's. Files made for visual-inertial systems may place each camera by the IMU alone.
Rigs read_kalibr(const Files& files, Reading& reading) {
  const bool chosen = reading.cameras_are_chosen();
  const int left = chosen ? reading.hints.left_camera : 0,
            right = chosen ? reading.hints.right_camera : 1;
  Rig rig = rig_of(kalibr_camera(files[0], left), kalibr_camera(files[0], right));
  set_pose(rig, pose_along(files[0], left, right));
  if (!chosen && files[0].find("cam2.intrinsics")) {
    reading.notes.emplace_back("has more than two cameras; using cam0 and cam1 (" +
                               spelt(hint::kCameras) + " picks others)");
  }
  return {rig};
}

// ORB-SLAM's settings. The first camera is Camera1, or Camera before version 1.0 of the file. The
// pose takes the second camera's axes to the first's. Without one the images are rectified, and bf
// is the baseline times fx.
Rigs read_orb_slam(const Files& files, Reading& reading) {
  const Fields& file = files[0];
  const Fields shared = file.marked("Camera"),
               first = file.find("Camera1.fx") ? file.marked("Camera1") : shared;
  const Model model = model_of(file);
  const auto camera_of = [&](const Fields& fields) {
    Camera camera = pinhole_of(fields);
    set_lens(camera, fields, model);
    return camera;
  };
  const Field pose = file.find("Stereo.T_c1_c2 Tlr");
  Rig rig;
  if (pose && !shared.find("type").is_one_of("rectified")) {
    rig.left = camera_of(first);
    rig.right = camera_of(file.marked("Camera2"));
    set_pose(rig, pose_of(pose).inverse());
  } else {
    const Camera camera = file.find("Stereo.b") ? pinhole_of(first) : camera_of(first);
    if (camera.distortion != Camera().distortion) {
      file.fail(
          "has one camera with distortion, and no pose of a second; if the images are rectified, "
          "give " +
          spelt(hint::kFocal) + " and " + spelt(hint::kBaseline) + " instead");
    }
    const Field baseline = file.find("Stereo.b");
    rig = rectified_rig(
        camera, baseline ? baseline.number() : file.at("Camera.bf").number() / camera.fx_px);
    reading.notes.emplace_back(
        "it describes rectified images, so the frames must be rectified already");
  }
  set_size(rig, size_of(shared));
  return {rig};
}

// VINS-Fusion's configuration names a file for each camera, from its own folder. body_T_cam0 takes
// that camera's axes to the body's.
Rigs read_vins(const Files& files, Reading& reading) {
  const Fields& file = files[0];
  if (!file.find("cam1_calib"))
    file.fail("has no cam1_calib: it is the configuration of one camera");
  const auto camera = [&](const char* key) {
    const Field name = file.at(key);
    const std::string path =
        support::join(support::folder_of(file.path), text::printable(name.text, PATH_MAX));
    if (!support::has_content(path)) name.fail("names " + path + ", which is missing or empty");
    reading.paths.push_back(path);
    return read_container(path).at(0).unnested();
  };
  const Fields left = camera("cam0_calib"), right = camera("cam1_calib");
  Rig rig = rig_of(left, right);
  set_pose(rig, pose_of(file.at("body_T_cam1")).inverse() * pose_of(file.at("body_T_cam0")));
  if (file.find("estimate_extrinsic") && file.at("estimate_extrinsic").number() != 0) {
    reading.notes.emplace_back(
        "estimate_extrinsic is set, so the cameras' poses may be only a first guess");
  }
  return {rig};
}

}  // namespace calibration
}  // namespace cstereo
