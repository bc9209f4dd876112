// Choosing the rectified cameras, and making the maps.
#include <cmath>
#include <opencv2/calib3d/calib3d.hpp>

#include "calibration/src/geometry.h"
#include "calibration/src/lens.h"

namespace cstereo {
namespace calibration {
namespace {

// The view that leaves the left image as it is.
RectifiedView raw_view(const Rig& rig) {
  RectifiedView view;
  view.geometry = geometry_of(rig.left, rig.right, rig.width, rig.height);
  return view;
}

bool is_untouched(const Camera& camera, const Rotation& rotation, const RectifiedGeometry& ideal,
                  double ideal_cx_px) {
  const cv::Matx33d ideal_matrix(ideal.focal_px, 0, ideal_cx_px, 0, ideal.focal_y_px, ideal.cy_px,
                                 0, 0, 1);
  return camera.lens != Lens::Equidistant && cv::norm(coefficients_of(camera)) < 1e-7 &&
         cv::norm(matrix_of(rotation) - cv::Matx33d::eye()) < 1e-6 &&
         cv::norm(matrix_of(camera) - ideal_matrix) < 2e-3;
}

bool leaves_images_untouched(const Rig& rig, const RectifiedView& view) {
  const RectifiedGeometry& ideal = view.geometry;
  return ideal.width == rig.width && ideal.height == rig.height &&
         is_untouched(rig.left, view.left_rotation, ideal, ideal.left_cx_px) &&
         is_untouched(rig.right, view.right_rotation, ideal, ideal.right_cx_px);
}

bool is_rectified_already(const Rig& rig) {
  const Pose pose = pose_of(rig);
  return cv::norm(pose.rotation - cv::Matx33d::eye()) < 1e-6 &&
         std::hypot(pose.translation[1], pose.translation[2]) < 1e-6 * baseline_of(rig) &&
         leaves_images_untouched(rig, raw_view(rig));
}

// Keeps the raw resolution at the centre, and the cameras' axes where they were on average.
RectifiedView centred(const Rig& rig, RectifiedView view) {
  const cv::Matx33d sum = matrix_of(view.left_rotation) + matrix_of(view.right_rotation);
  RectifiedGeometry& ideal = view.geometry;
  const double focal = (rig.left.fy_px + rig.right.fy_px) / 2;
  ideal.focal_px = ideal.focal_y_px = focal;
  ideal.left_cx_px = ideal.right_cx_px =
      (rig.left.cx_px + rig.right.cx_px) / 2 - focal * sum(0, 2) / sum(2, 2);
  ideal.cy_px = (rig.left.cy_px + rig.right.cy_px) / 2 - focal * sum(1, 2) / sum(2, 2);
  return view;
}

RectifiedView chosen_view(const Rig& rig) {
  const bool fisheye = rig.left.lens == Lens::Equidistant || rig.right.lens == Lens::Equidistant;
  // The rotations depend on the pose alone, so they serve a fisheye too.
  const auto distortion = [=](const Camera& camera) {
    return cv::Mat(coefficients_of(fisheye ? Camera() : camera), true);
  };
  const Pose pose = pose_of(rig);
  cv::Mat_<double> r1, r2, p1, p2, q;
  cv::stereoRectify(cv::Mat(matrix_of(rig.left)), distortion(rig.left),
                    cv::Mat(matrix_of(rig.right)), distortion(rig.right),
                    cv::Size(rig.width, rig.height), cv::Mat(pose.rotation),
                    cv::Mat(pose.translation), r1, r2, p1, p2, q, cv::CALIB_ZERO_DISPARITY, 0);
  RectifiedView view = raw_view(rig);
  view.left_rotation = rotation_of(r1);
  view.right_rotation = rotation_of(r2);
  RectifiedGeometry& ideal = view.geometry;
  ideal.focal_px = ideal.focal_y_px = p1(0, 0);
  ideal.left_cx_px = ideal.right_cx_px = p1(0, 2);
  ideal.cy_px = p1(1, 2);

  // OpenCV frames the view by undistorting the image's border, which goes astray where the lens
  // model does not reach that far.
  const RectifiedView plain = centred(rig, view);
  const double zoom = ideal.focal_px / plain.geometry.focal_px;
  const double drift =
      std::hypot(ideal.left_cx_px - plain.geometry.left_cx_px, ideal.cy_px - plain.geometry.cy_px);
  return !fisheye && zoom > 0.5 && zoom < 2 && drift < 0.15 * rig.width ? view : plain;
}

Image<SourcePoint> map_of(const Camera& camera, const Rotation& rotation,
                          const RectifiedGeometry& ideal, double cx_px) {
  const Field field(camera);
  const cv::Matx33d to_raw = matrix_of(rotation).inv();
  const float nowhere = std::numeric_limits<float>::quiet_NaN();
  Image<SourcePoint> map(ideal.width, ideal.height, {nowhere, nowhere});
  for (int y = 0; y < ideal.height; ++y) {
    for (int x = 0; x < ideal.width; ++x) {
      const cv::Vec3d ray =
          to_raw * cv::Vec3d((x - cx_px) / ideal.focal_px, (y - ideal.cy_px) / ideal.focal_y_px, 1);
      if (!field.contains(ray)) continue;
      const cv::Point2d raw = project(camera, ray);
      map(x, y) = {static_cast<float>(raw.x), static_cast<float>(raw.y)};
    }
  }
  return map;
}

}  // namespace

RectifiedView view_of(const Rig& rig) {
  RectifiedView view = has_view(rig)               ? rig.view
                       : is_rectified_already(rig) ? raw_view(rig)
                                                   : chosen_view(rig);
  view.geometry.baseline_m = rig.metric ? baseline_of(rig) : 0;
  return view;
}

}  // namespace calibration

Rectification rectify(const Rig& rig) {
  validate(rig);
  Rectification out;
  out.view = calibration::view_of(rig);
  if (calibration::leaves_images_untouched(rig, out.view)) return out;

  const RectifiedGeometry& ideal = out.view.geometry;
  const std::shared_ptr<RectifyMaps> maps = std::make_shared<RectifyMaps>();
  maps->source_width = rig.width;
  maps->source_height = rig.height;
  maps->left = calibration::map_of(rig.left, out.view.left_rotation, ideal, ideal.left_cx_px);
  maps->right = calibration::map_of(rig.right, out.view.right_rotation, ideal, ideal.right_cx_px);
  out.maps = maps;
  return out;
}

}  // namespace cstereo
