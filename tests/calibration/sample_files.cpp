#include "tests/calibration/sample_files.h"

#include <opencv2/calib3d/calib3d.hpp>
#include <sstream>

namespace cstereo {
namespace test {
namespace {

cv::Matx44d between(const Rig& rig) {
  cv::Matx44d pose = cv::Matx44d::eye();
  for (int i = 0; i < 9; ++i) pose(i / 3, i % 3) = rig.rotation[i];
  for (int i = 0; i < 3; ++i) pose(i, 3) = rig.translation_m[i];
  return pose;
}

// From some other frame, such as an IMU's, to a camera's.
cv::Mat from_body(const Rig& rig, bool right) {
  const cv::Matx44d left(0, 1, 0, 0.06, -1, 0, 0, -0.02, 0, 0, 1, 0.01, 0, 0, 0, 1);
  return cv::Mat(right ? between(rig) * left : left);
}

std::string sensor_text(const Camera& camera, const char* indent, const char* pinhole_name,
                        const char* coefficients_key) {
  std::ostringstream out;
  out << indent << "camera_model: pinhole\n"
      << indent << "intrinsics: [" << camera.fx_px << ", " << camera.fy_px << ", " << camera.cx_px
      << ", " << camera.cy_px << "] #fu, fv, cu, cv\n"
      << indent
      << "distortion_model: " << (camera.lens == Lens::Equidistant ? "equidistant" : pinhole_name)
      << "\n"
      << indent << coefficients_key << ": [" << numbers_text(distortion_of(camera).rowRange(0, 4))
      << "]\n"
      << indent << "resolution: [640, 480]\n";
  return out.str();
}

std::string matrix_text(const char* name, const cv::Mat& matrix) {
  return std::string(name) + ":\n  rows: " + std::to_string(matrix.rows) +
         "\n  cols: " + std::to_string(matrix.cols) + "\n  data: [" + numbers_text(matrix) + "]\n";
}

}  // namespace

std::string numbers_text(const cv::Mat& matrix, const char* separator) {
  std::ostringstream out;
  out.precision(17);
  for (int i = 0; i < matrix.rows * matrix.cols; ++i) {
    out << (i ? separator : "") << matrix.at<double>(i / matrix.cols, i % matrix.cols);
  }
  return out.str();
}

std::string opencv_text(const Fields& fields, const std::string& extension) {
  cv::FileStorage storage(extension, cv::FileStorage::WRITE | cv::FileStorage::MEMORY);
  storage.writeComment("made by a test");
  for (const auto& field : fields) storage << field.first << field.second;
  return storage.releaseAndGetString();
}

Fields opencv_intrinsics(const Rig& rig) {
  return {{"M1", camera_matrix(rig.left)},
          {"D1", distortion_of(rig.left)},
          {"M2", camera_matrix(rig.right)},
          {"D2", distortion_of(rig.right)}};
}

Fields opencv_extrinsics(const Rig& rig, double units_per_metre) {
  return {{"R", cv::Mat(rotation_matrix(rig.rotation))},
          {"T", cv::Mat(cv::Vec3d(rig.translation_m.data()) * units_per_metre)}};
}

Fields opencv_view(const Rig& rig) {
  const Fields pose = opencv_extrinsics(rig);
  const cv::Mat k = camera_matrix(rig.left);
  cv::Mat r1, r2, unused[3];
  cv::stereoRectify(k, cv::Mat(), k, cv::Mat(), {640, 480}, pose[0].second, pose[1].second, r1, r2,
                    unused[0], unused[1], unused[2]);
  const double tx = -450 * cv::norm(pose[1].second);
  return {{"R1", r1},
          {"P1", cv::Mat(cv::Matx34d(450, 0, 310, 0, 0, 450, 230, 0, 0, 0, 1, 0))},
          {"R2", r2},
          {"P2", cv::Mat(cv::Matx34d(450, 0, 325, tx, 0, 450, 230, 0, 0, 0, 1, 0))}};
}

std::string ros_text(const Rig& rig, bool right) {
  const Camera& camera = right ? rig.right : rig.left;
  const Fields view = opencv_view(rig);
  const char* const models[] = {"plumb_bob", "rational_polynomial", "equidistant"};
  return "image_width: 640\nimage_height: 480\ncamera_name: narrow_stereo\n" +
         matrix_text("camera_matrix", camera_matrix(camera)) +
         "distortion_model: " + models[static_cast<int>(camera.lens)] + "\n" +
         matrix_text("distortion_coefficients", distortion_of(camera).t()) +
         matrix_text("rectification_matrix", view[right ? 2 : 0].second) +
         matrix_text("projection_matrix", view[right ? 3 : 1].second);
}

std::string euroc_text(const Rig& rig, bool right) {
  return "sensor_type: camera\n" + matrix_text("T_BS", from_body(rig, right).inv()) +
         sensor_text(right ? rig.right : rig.left, "", "radial-tangential",
                     "distortion_coefficients");
}

std::string kalibr_text(const Rig& rig, int number, const std::string& pose_key) {
  const bool right = number > 0;
  std::string out = "cam" + std::to_string(number) + ":\n" +
                    sensor_text(right ? rig.right : rig.left, "  ", "radtan", "distortion_coeffs");
  if (pose_key == "T_cn_cnm1" && !right) return out;
  cv::Mat pose = pose_key == "T_cn_cnm1" ? cv::Mat(between(rig)) : from_body(rig, right);
  if (pose_key == "T_imu_cam") pose = pose.inv();
  out += "  " + pose_key + ":\n";
  for (int row = 0; row < 4; ++row) out += "  - [" + numbers_text(pose.row(row)) + "]\n";
  return out;
}

std::string kitti_text(const Rig& rig, int first) {
  const Fields view = opencv_view(rig);
  std::ostringstream out;
  for (const bool right : {false, true}) {
    const auto line = [&](const char* key, const cv::Mat& matrix) {
      out << key << "_0" << first + right << ": " << numbers_text(matrix, " ") << "\n";
    };
    const Camera& camera = right ? rig.right : rig.left;
    const cv::Mat pose = from_body(rig, right);
    line("S", cv::Mat(cv::Vec2d(640, 480)));
    line("K", camera_matrix(camera));
    line("D", distortion_of(camera));
    line("R", pose(cv::Rect(0, 0, 3, 3)));
    line("T", pose(cv::Rect(3, 0, 1, 3)));
    line("S_rect", cv::Mat(cv::Vec2d(600, 400)));
    line("R_rect", view[right ? 2 : 0].second);
    line("P_rect", view[right ? 3 : 1].second);
  }
  return out.str();
}

std::string with(std::string text, const std::string& from, const std::string& to) {
  EXPECT_TRUE(contains(text, from));
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

}  // namespace test
}  // namespace cstereo
