#include "tests/calibration/rigs.h"

#include <algorithm>
#include <opencv2/calib3d/calib3d.hpp>

namespace cstereo {
namespace test {
namespace {

cv::Matx33d rotation_about(const cv::Vec3d& vector) {
  cv::Matx33d matrix;
  cv::Rodrigues(vector, matrix);
  return matrix;
}

BoardPose seen_from(const Rig& rig, bool right, const BoardPose& pose) {
  if (!right) return pose;
  const cv::Matx33d rotation = rotation_matrix(rig.rotation);
  return {rotation * pose.rotation,
          rotation * pose.translation + cv::Vec3d(rig.translation_m.data())};
}

Rays rays_of(const Rig& rig, const Camera& camera) {
  std::vector<cv::Point2f> pixels, points;
  for (int y = 0; y < rig.height; ++y) {
    for (int x = 0; x < rig.width; ++x) pixels.emplace_back(x, y);
  }
  cv::undistortPoints(pixels, points, camera_matrix(camera), distortion_of(camera), cv::noArray(),
                      cv::noArray(), cv::TermCriteria(cv::TermCriteria::COUNT, 12, 0));
  cv::Mat rays;
  cv::convertPointsToHomogeneous(points, rays);
  return rays.reshape(3, rig.height);
}

void expect_same_camera(const Camera& found, const Camera& truth) {
  EXPECT_LT(cv::norm(camera_matrix(found), camera_matrix(truth)), 1e-6);
  ASSERT_EQ(found.lens, truth.lens);
  EXPECT_LT(cv::norm(distortion_of(found), distortion_of(truth)), 1e-9);
}

}  // namespace

Rig sample_rig(Lens lens) {
  Rig rig;
  rig.width = 640;
  rig.height = 480;
  rig.left = {500, 502, 322, 236, lens, {{-0.25, 0.07, 0.001, -0.002}}};
  rig.right = {505, 506, 315, 243, lens, {{-0.24, 0.06, -0.0015, 0.0005}}};
  if (lens == Lens::Rational) {
    rig.left = {330, 331, 322, 236, lens, {{0.6, 0.1, 0.001, -0.002, 0.004, 0.9, 0.2, 0.02}}};
    rig.right = {333, 335, 315, 243, lens, {{0.5, 0.08, -0.001, 0.001, 0.003, 0.8, 0.17, 0.01}}};
  } else if (lens == Lens::Equidistant) {
    rig.left = {220, 221, 322, 236, lens, {{0.02, -0.01, 0.004, -0.001}}};
    rig.right = {223, 222, 315, 243, lens, {{0.015, -0.006, 0.002, -0.0005}}};
  }
  const cv::Matx33d rotation = rotation_about({0.01, -0.02, 0.005});
  std::copy(rotation.val, rotation.val + 9, rig.rotation.begin());
  rig.translation_m = {{-0.1, 0.002, -0.001}};
  return rig;
}

cv::Mat camera_matrix(const Camera& camera) {
  return cv::Mat(
      cv::Matx33d(camera.fx_px, 0, camera.cx_px, 0, camera.fy_px, camera.cy_px, 0, 0, 1));
}

cv::Mat distortion_of(const Camera& camera) {
  if (camera.prism_and_tilt != Camera().prism_and_tilt) {
    std::vector<double> all(camera.distortion.begin(), camera.distortion.end());
    all.insert(all.end(), camera.prism_and_tilt.begin(), camera.prism_and_tilt.end());
    return cv::Mat(all, true);
  }
  const int count = camera.lens == Lens::Equidistant ? 4 : camera.lens == Lens::Rational ? 8 : 5;
  return cv::Mat(std::vector<double>(&camera.distortion[0], camera.distortion.data() + count),
                 true);
}

cv::Matx33d rotation_matrix(const Rotation& rotation) {
  return cv::Matx33d(rotation.data());
}

void expect_same_rig(const Rig& found, const Rig& truth) {
  EXPECT_EQ(cv::Size(found.width, found.height), cv::Size(truth.width, truth.height));
  expect_same_camera(found.left, truth.left);
  expect_same_camera(found.right, truth.right);
  EXPECT_LT(cv::norm(rotation_matrix(found.rotation) - rotation_matrix(truth.rotation)), 1e-9);
  EXPECT_TRUE(found.metric);
  for (int i = 0; i < 3; ++i) EXPECT_NEAR(found.translation_m[i], truth.translation_m[i], 1e-9);
}

Corners project_points(const Rig& rig, bool right, const std::vector<cv::Point3d>& points) {
  const Camera& camera = right ? rig.right : rig.left;
  const BoardPose pose = seen_from(rig, right, {cv::Matx33d::eye(), cv::Vec3d()});
  cv::Vec3d turn;
  cv::Rodrigues(pose.rotation, turn);
  const cv::Mat k = camera_matrix(camera), d = distortion_of(camera);
  std::vector<cv::Point2d> pixels;
  if (camera.lens == Lens::Equidistant) {
    cv::fisheye::projectPoints(points, pixels, turn, pose.translation, k, d);
  } else {
    cv::projectPoints(points, turn, pose.translation, k, d, pixels);
  }
  Corners corners;
  for (const cv::Point2f pixel : pixels) corners.push_back({pixel.x, pixel.y});
  return corners;
}

BoardView true_view(const Rig& rig, const Board& board, const BoardPose& pose) {
  std::vector<cv::Point3d> points;
  for (int y = 0; y < board.rows; ++y) {
    for (int x = 0; x < board.columns; ++x) {
      const cv::Vec3d squares(x - (board.columns - 1) / 2.0, y - (board.rows - 1) / 2.0, 0);
      points.emplace_back(pose.rotation * (squares * board.square_m) + pose.translation);
    }
  }
  return {project_points(rig, false, points), project_points(rig, true, points)};
}

std::vector<BoardPose> board_poses(const Rig& rig, const Board& board, int count) {
  cv::RNG random(7);
  const auto within = [&](double most) { return random.uniform(-most, most); };
  const auto inside = [&](const SourcePoint& p) {
    return cv::Rect2f(40, 40, rig.width - 80, rig.height - 80).contains({p.x, p.y});
  };
  const double usual_m = board.square_m * rig.left.fx_px / 28;
  std::vector<BoardPose> poses;
  while (static_cast<int>(poses.size()) < count) {
    const BoardPose pose = {rotation_about({within(0.55), within(0.55), within(0.4)}),
                            {0.05 + within(0.3), within(0.2), usual_m * (1 + within(0.2))}};
    const BoardView view = true_view(rig, board, pose);
    if (std::all_of(view.left.begin(), view.left.end(), inside) &&
        std::all_of(view.right.begin(), view.right.end(), inside)) {
      poses.push_back(pose);
    }
  }
  return poses;
}

// Edges fade over a tenth of a square, as a lens blurs them.
cv::Mat render_board(const Rays& rays, const Board& board, const BoardPose& pose) {
  const auto stripes = [](double at, int corners) {
    return std::max(-1.0, std::min(1.0, 6 * std::sin(CV_PI * (at + (corners + 1) / 2.0))));
  };
  const cv::Vec3d eye = -(pose.rotation.t() * pose.translation) / board.square_m;
  Rays turned;
  cv::transform(rays, turned, pose.rotation.t());
  cv::Mat image(rays.size(), CV_8U, cv::Scalar(220));
  for (std::size_t i = 0; i < image.total(); ++i) {
    const double* ray = turned.ptr<double>() + 3 * i;
    const double range = -eye.val[2] / ray[2];
    const double x = eye.val[0] + range * ray[0], y = eye.val[1] + range * ray[1];
    if (range > 0 && 2 * std::abs(x) <= board.columns + 1 && 2 * std::abs(y) <= board.rows + 1)
      image.data[i] = cvRound(125 - 95 * stripes(x, board.columns) * stripes(y, board.rows));
  }
  return image;
}

std::vector<ImagePair> render_boards(const Rig& rig, const Board& board,
                                     const std::vector<BoardPose>& poses) {
  const Rays left = rays_of(rig, rig.left), right = rays_of(rig, rig.right);
  std::vector<ImagePair> pairs;
  pairs.reserve(poses.size());
  for (const BoardPose& pose : poses) {
    pairs.push_back(
        {render_board(left, board, pose), render_board(right, board, seen_from(rig, true, pose))});
  }
  return pairs;
}

}  // namespace test
}  // namespace cstereo
