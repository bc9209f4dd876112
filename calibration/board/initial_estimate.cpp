// Each camera is solved alone, from a search over focal lengths, and then the two are joined.
#include <cmath>
#include <opencv2/calib3d/calib3d.hpp>

#include "calibration/board/adjust.h"
#include "calibration/board/corners.h"

namespace cstereo {
namespace calibration {
namespace {

// The pose that a flat board's homography implies, by linear least squares. OpenCV's own first
// guess refines the homography, which takes twice as long as refining the pose then does.
Pose rough_pose(const std::vector<cv::Point3f>& points, const std::vector<cv::Point2f>& seen) {
  using Row = cv::Vec<double, 8>;
  cv::Matx<double, 8, 8> normal;
  Row sums;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double x = points[i].x, y = points[i].y, u = seen[i].x, v = seen[i].y;
    const Row across(x, y, 1, 0, 0, 0, -u * x, -u * y), down(0, 0, 0, x, y, 1, -v * x, -v * y);
    normal += across * across.t() + down * down.t();
    sums += across * u + down * v;
  }
  const Row h = normal.solve(sums, cv::DECOMP_LU);
  const cv::Vec3d x(h[0], h[3], h[6]), y(h[1], h[4], h[7]);
  const cv::Vec3d a = cv::normalize(x), b = cv::normalize(y), c = a.cross(b);
  return {{a[0], b[0], c[0], a[1], b[1], c[1], a[2], b[2], c[2]},
          cv::Vec3d(h[2], h[5], 1) * (2 / (cv::norm(x) + cv::norm(y)))};
}

// A fisheye's rays may be over 90 degrees from its axis, where there is no image plane. So the pose
// is found for a pinhole that is turned to face the board.
Pose board_pose(const std::vector<cv::Vec3d>& board, const Camera& camera, const Corners& corners) {
  std::vector<cv::Vec3d> rays;
  cv::Vec3d sum;
  for (const SourcePoint& corner : corners) {
    rays.push_back(unproject(camera, point_of(corner)));
    if (is_seen(corner)) sum += rays.back();
  }
  const double off_axis = std::hypot(sum[0], sum[1]) + 1e-12;
  const cv::Vec3d turn = cv::Vec3d(sum[1], -sum[0], 0) * (std::atan2(off_axis, sum[2]) / off_axis);
  const Pose facing = {matrix_of(rotation_about(turn)), cv::Vec3d()};

  std::vector<cv::Point3f> points;
  std::vector<cv::Point2f> seen;
  for (std::size_t i = 0; i < board.size(); ++i) {
    if (!is_seen(corners[i])) continue;
    const cv::Vec3d ray = facing * rays[i];
    if (!(ray[2] > 0.05)) return {cv::Matx33d::eye(), cv::Vec3d(0, 0, 1)};  // Too short a focus.
    points.emplace_back(board[i][0], board[i][1], 0);
    seen.emplace_back(ray[0] / ray[2], ray[1] / ray[2]);
  }
  const Pose rough = rough_pose(points, seen);
  cv::Vec3d rotation, translation = rough.translation;
  cv::Rodrigues(rough.rotation, rotation);  // This takes the nearest rotation.
  cv::solvePnP(points, seen, cv::Mat::eye(3, 3, CV_64F), cv::Mat(), rotation, translation, true);
  return facing.inverse() * Pose{matrix_of(rotation_about(rotation)), translation};
}

Bundle solve_alone(const std::vector<BoardView>& views, Corners BoardView::*side,
                   const Board& board, const cv::Size& size, Lens lens) {
  // The bundle of a lens without distortion, from every `stride`th view.
  const auto guess = [&](double focal, std::size_t stride) {
    Camera camera = pinhole(focal, focal, (size.width - 1) / 2.0, (size.height - 1) / 2.0);
    camera.lens = lens;
    Bundle bundle = {points_on(board), {{camera}, Pose(), radial_terms_of(lens), false}, {}};
    for (std::size_t i = 0; i < views.size(); i += stride) {
      const Corners& corners = views[i].*side;
      bundle.observations.push_back({{corners}, board_pose(bundle.board, camera, corners), 1});
    }
    return bundle;
  };
  // From a fisheye of over 200 degrees to a lens of 7. A few views tell which.
  constexpr std::size_t kLeastViews = 7;
  double best_focal = 0, least_px = HUGE_VAL;
  for (int step = 0; step <= 10; ++step) {
    const double focal = std::max(size.width, size.height) / 4.0 * std::pow(2, step / 2.0);
    const double error =
        median_error_px(guess(focal, std::max<std::size_t>(1, views.size() / kLeastViews)));
    if (step == 0 || error < least_px) best_focal = focal;
    least_px = std::min(least_px, error);
  }
  Bundle best = guess(best_focal, 1);
  adjust_robustly(best);
  return best;
}

}  // namespace

Bundle initial_estimate(const std::vector<BoardView>& views, const Board& board,
                        const cv::Size& size, Lens lens) {
  Bundle bundle = solve_alone(views, &BoardView::left, board, size, lens);
  const Bundle right = solve_alone(views, &BoardView::right, board, size, lens);
  bundle.optics.cameras.push_back(right.optics.cameras[0]);
  for (std::size_t i = 0; i < views.size(); ++i) {
    bundle.observations[i].corners.push_back(views[i].right);
  }
  // Each view implies a pose between the cameras. The one that suits most views is no outlier's.
  Pose best = {cv::Matx33d::eye(), cv::Vec3d()};
  double least = HUGE_VAL;
  for (std::size_t i = 0; i < views.size(); ++i) {
    bundle.optics.between = right.observations[i].pose * bundle.observations[i].pose.inverse();
    const double error = median_error_px(bundle);
    if (error < least) best = bundle.optics.between;
    least = std::min(least, error);
  }
  bundle.optics.between = best;
  return bundle;
}

}  // namespace calibration
}  // namespace cstereo
