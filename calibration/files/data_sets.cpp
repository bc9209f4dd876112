// The files of EuRoC, KITTI and Middlebury.
#include "calibration/files/formats.h"
#include "calibration/hints.h"

namespace cstereo {
namespace calibration {

// EuRoC's sensor.yaml, one file a camera. T_BS takes the sensor's axes to the body's, and only
// their places tell the left camera from the right.
Rigs read_euroc(const Files& files, Reading&) {
  if (files.size() == 1) files[0].fail("is one EuRoC sensor; give both cameras' sensor.yaml");
  const auto between = [](const Fields& left, const Fields& right) {
    Rig rig = rig_of(left, right);
    set_pose(rig, pose_of(right.at("T_BS")).inverse() * pose_of(left.at("T_BS")));
    return rig;
  };
  const Rig rig = between(files[0], files[1]);
  return {is_swapped(rig) ? between(files[1], files[0]) : rig};
}

// KITTI. Cameras 0 and 1 are the grey pair, 2 and 3 the colour pair. calib_cam_to_cam.txt describes
// both the raw images (S, K, D, and R and T from camera 0) and the rectified ones (S_rect, R_rect,
// P_rect). The odometry and object benchmarks give only the projections, as P0 to P3.
Rigs read_kitti(const Files& files, Reading& reading) {
  const auto camera = [&](int number) {
    return files[0].marked(cv::format("0%d %d", number, number));
  };
  const bool chosen = reading.cameras_are_chosen(),
             colour = static_cast<bool>(camera(2).find(kProjection));
  const int first = colour ? 2 : 0;
  const Fields left = camera(chosen ? reading.hints.left_camera : first);
  const Fields right = camera(chosen ? reading.hints.right_camera : first + 1);
  if (!chosen && colour && camera(0).find(kProjection)) {
    reading.notes.emplace_back("using the colour cameras, 2 and 3 (" +
                               spelt(hint::kCameras, "0,1") + " picks the grey ones)");
  }
  reading.size_is_sure = true;
  // The colour cameras' projections are a few millimetres off one line. The images were rectified
  // as if they were on it, so only the distance along the rows counts.
  Rig rectified;
  rectified.left = Projection(left).ideal;
  rectified.right = Projection(right).ideal;
  rectified.translation_m[0] = Projection(right).offset[0] - Projection(left).offset[0];
  if (left.find("S_rect")) set_size(rectified, size_of(left.at("S_rect")));
  if (!left.find(kMatrix)) return {rectified};

  Rig raw = rig_of(left, right);
  set_size(raw, size_of(left.at("S")));
  set_view(raw, Projection(left), Projection(right), reading.notes);
  set_pose(raw, pose_of(right) * pose_of(left).inverse());
  raw.view.geometry.width = rectified.width;
  raw.view.geometry.height = rectified.height;
  return {rectified, raw};
}

// Middlebury's calib.txt, which ETH3D uses too. The images are rectified, and depth is
// baseline * f / (disparity + doffs).
Rigs read_middlebury(const Files& files, Reading& reading) {
  const Fields& file = files[0];
  Rig rig;
  rig.left = pinhole_of(file.at("cam0"));
  rig.right = pinhole_of(file.at("cam1"));
  rig.translation_m[0] = -file.at("baseline").number();
  set_size(rig, size_of(file));
  reading.size_is_sure = true;
  if (const Field doffs = file.find("doffs")) {
    const double between_matrices = rig.right.cx_px - rig.left.cx_px;
    if (std::fabs(doffs.number() - between_matrices) > 0.05) {
      reading.notes.push_back("doffs is " + doffs.text + ", but the principal points are " +
                              text::rounded(between_matrices) + " px apart; using doffs");
    }
    rig.right.cx_px = rig.left.cx_px + doffs.number();
  }
  return {rig};
}

}  // namespace calibration
}  // namespace cstereo
