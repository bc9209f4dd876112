#include "calibration/board/trusted_angle.h"

#include <algorithm>
#include <cmath>

#include "calibration/board/corners.h"

namespace cstereo {
namespace calibration {
namespace {

// Depth should be right to 3 % or half a pixel, which is hardest to meet at this disparity.
constexpr double kProbeDisparityPx = 16, kAgreementPx = 0.5;

constexpr double kAngleStepRad = 0.5 * CV_PI / 180;
constexpr int kDirections = 24;

// From the first camera's axes to those of camera `side`.
Pose pose_of_camera(const Optics& optics, std::size_t side) {
  return side == 0 ? Pose{cv::Matx33d::eye(), cv::Vec3d()} : optics.between;
}

double reach_rad(const Bundle& bundle, std::size_t side) {
  double least_cosine = 1;
  for (const Observation& observation : bundle.observations) {
    const Pose pose = pose_of_camera(bundle.optics, side) * observation.pose;
    for (std::size_t i = 0; i < bundle.board.size(); ++i) {
      if (!is_seen(observation.corners[side][i])) continue;
      least_cosine = std::min(least_cosine, cv::normalize(pose * bundle.board[i])[2]);
    }
  }
  return std::acos(least_cosine);
}

// A point of the scene, in the two raw images.
struct Probe {
  cv::Point2d first, second;
};

// The point of kProbeDisparityPx on a ray of camera `side`.
Probe probe_on(const Optics& optics, std::size_t side, const cv::Vec3d& ray) {
  const cv::Vec3d baseline = optics.between.inverse().translation;
  const double range = cv::norm(baseline) * optics.cameras[0].fx_px / kProbeDisparityPx;
  const cv::Vec3d point = pose_of_camera(optics, side).inverse() * (ray * range);
  return {project(optics.cameras[0], point), project(optics.cameras[1], optics.between * point)};
}

// The baseline over the probe's distance from the baseline's line: its disparity, in focal lengths.
// It does not depend on how the rectified cameras are turned. NaN if a lens has no such ray.
double parallax_of(const Optics& optics, const Probe& probe) {
  const Pose back = optics.between.inverse();
  const cv::Vec3d along = cv::normalize(back.translation);
  const auto cotangent = [&](const cv::Vec3d& ray) {
    return ray.dot(along) / cv::norm(ray.cross(along));
  };
  return cotangent(unproject(optics.cameras[0], probe.first)) -
         cotangent(back.rotation * unproject(optics.cameras[1], probe.second));
}

// What the rival adds at the centre it adds where the boards were too, so that does not count.
bool agree_on(const Probe& probe, const Optics& optics, const Optics& rival) {
  const auto difference = [&](const Probe& at) {
    return parallax_of(rival, at) - parallax_of(optics, at);
  };
  const double beyond_centre = difference(probe) - difference(probe_on(optics, 0, {0, 0, 1}));
  return std::fabs(beyond_centre) * optics.cameras[0].fx_px < kAgreementPx;
}

double trusted_angle_rad(const Bundle& bundle, std::size_t side, const std::vector<Optics>& rivals,
                         const cv::Size& size) {
  const Optics& optics = bundle.optics;
  const geometry::FieldOfView field(optics.cameras[side]);
  const cv::Rect_<double> image(0, 0, size.width, size.height);
  const double reach = reach_rad(bundle, side);
  for (int step = 1; reach + step * kAngleStepRad < CV_PI / 2; ++step) {
    const double angle = reach + step * kAngleStepRad;
    for (int direction = 0; direction < kDirections; ++direction) {
      const double turn = 2 * CV_PI * direction / kDirections;
      const cv::Vec3d ray(std::sin(angle) * std::cos(turn), std::sin(angle) * std::sin(turn),
                          std::cos(angle));
      if (!field.contains(vector_of(ray))) continue;
      const Probe probe = probe_on(optics, side, ray);
      if (!image.contains(probe.first) || !image.contains(probe.second)) continue;
      for (const Optics& rival : rivals) {
        if (!agree_on(probe, optics, rival)) return angle - kAngleStepRad;
      }
    }
  }
  return 0;
}

}  // namespace

void limit_to_agreement(Bundle& bundle, const std::vector<Optics>& rivals, const cv::Size& size) {
  for (std::size_t side = 0; side < 2; ++side)
    bundle.optics.cameras[side].trusted_angle_rad = trusted_angle_rad(bundle, side, rivals, size);
}

double untrusted_part(const Rig& rig, const RectifiedView& view) {
  constexpr int kSteps = 40;
  const RectifiedGeometry& ideal = view.geometry;
  int count = 0;
  for (int row = 0; row <= kSteps; ++row) {
    for (int column = 0; column <= kSteps; ++column) {
      const double x = column * (ideal.width - 1.0) / kSteps,
                   y = row * (ideal.height - 1.0) / kSteps;
      const auto beyond = [&](const Camera& camera, const Rotation& rotation, double cx_px) {
        const cv::Vec3d ray((x - cx_px) / ideal.focal_px, (y - ideal.cy_px) / ideal.focal_y_px, 1);
        const double angle = std::acos(cv::normalize(matrix_of(rotation).t() * ray)[2]);
        return camera.trusted_angle_rad > 0 && angle > camera.trusted_angle_rad;
      };
      count += beyond(rig.left, view.left_rotation, ideal.left_cx_px) ||
               beyond(rig.right, view.right_rotation, ideal.right_cx_px);
    }
  }
  return count / std::pow(kSteps + 1, 2);
}

}  // namespace calibration
}  // namespace cstereo
