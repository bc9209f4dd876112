// The whole chain in metres: a rig is drawn at random, calibrated with the defaults from pictures
// of a board, and then films a room through a live Pipeline. CSTEREO_TEST_RIGS says how many rigs.
//
// The true lenses follow none of the solver's models, as real ones do not.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <opencv2/calib3d/calib3d.hpp>
#include <opencv2/imgproc/imgproc.hpp>

#include "cstereo/calibration.h"
#include "cstereo/opencv.h"
#include "cstereo/pipeline.h"
#include "tests/calibration/rigs.h"

namespace cstereo {
namespace test {
namespace {

constexpr double kDegree = CV_PI / 180, kNoise = 1.5;

cv::Matx33d turn(const cv::Vec3d& axis_times_angle) {
  cv::Matx33d matrix;
  cv::Rodrigues(axis_times_angle, matrix);
  return matrix;
}

// A ray at the angle a from the axis lands tan(k a) / k focal lengths from the centre. So k is 1
// for a pinhole, 0.5 for a stereographic lens, and near 0 for an equidistant fisheye. Moulded
// lenses add a wave to that, which is strongest half way out.
struct TrueCamera {
  double k, wave;
  cv::Point2d focal_px, centre_px;
  cv::Matx33d to_world;
  cv::Vec3d position_m;

  cv::Vec3d ray(double column, double row) const {
    const double x = (column - centre_px.x) / focal_px.x, y = (row - centre_px.y) / focal_px.y;
    const double radius = std::hypot(x, y) + 1e-12, outwards = radius * focal_px.x / centre_px.x;
    const double angle = std::atan(k * radius * (1 - wave * std::cos(2.5 * outwards))) / k;
    const double aside = std::sin(angle) / radius;
    return to_world * cv::Vec3d(x * aside, y * aside, std::cos(angle));
  }

  // Without the wave.
  cv::Point2d rough_pixel(const cv::Vec3d& point) const {
    const cv::Vec3d own = to_world.t() * (point - position_m);
    const double aside = std::hypot(own[0], own[1]);
    const double scale = std::tan(k * std::atan2(aside, own[2])) / k / aside;
    return centre_px + cv::Point2d(own[0] * focal_px.x, own[1] * focal_px.y) * scale;
  }

  Rays rays(const cv::Size& size) const {
    Rays all(size);
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) all(y, x) = ray(x, y);
    }
    return all;
  }
};

class Trial {
 public:
  explicit Trial(int seed) : random_(0x9E3779B97F4A7C15U * (seed + 1)) {
    const double field = random_.uniform(50.0, 130.0) * kDegree;
    const double k = random_.uniform(0.05, field < 90 * kDegree ? 1.0 : 0.7);
    focal_px_ = size_.width / 2.0 / (std::tan(k * field / 2) / k);
    const double wave = within(0.005);
    baseline_m_ = random_.uniform(0.04, 0.2);
    const double pixel_shape = one_in(4) ? random_.uniform(0.75, 1.33) : 1;
    const double vergence = (one_in(4) ? random_.uniform(0.0, 12.0) : within(1)) * kDegree;
    for (const int side : {0, 1}) {
      const double focal = focal_px_ * (1 + within(0.01));
      cameras_[side] = {
          k + within(0.005),
          wave * (1 + within(0.1)),
          {focal, focal * pixel_shape},
          {size_.width * (0.5 + within(0.02)), size_.height * (0.5 + within(0.02))},
          turn({within(kDegree), vergence * (0.5 - side), within(kDegree)}),
          cv::Vec3d(1, within(0.02), within(0.02)) * (side * baseline_m_),
      };
    }
    swapped_ = one_in(4);
    std::printf("rig %d: %.0f degrees, k %.2f, pixel shape %.2f, vergence %.1f degrees: ", seed,
                field / kDegree, k, pixel_shape, vergence / kDegree);
  }

  Rig calibrate() {
    const Board board = {9, 6, baseline_m_ / 2};
    const Rays rays[2] = {cameras_[0].rays(size_), cameras_[1].rays(size_)};
    const double reach = random_.uniform(0.6, 1.0);  // Few people take a board into the corners.
    std::vector<BoardView> views(15);
    for (BoardView& view : views) {
      const BoardPose pose = pose_within(reach, board);
      for (const int side : {0, 1}) {
        const BoardPose seen = {pose.rotation, pose.translation - cameras_[side].position_m};
        const cv::Mat image = noisy(render_board(rays[side], board, seen));
        (side == swapped_ ? view.left : view.right) = find_corners(input_of(image), board);
      }
    }
    return solve_rig(views, board, size_.width, size_.height).rig;
  }

  // Solvers trade a principal point against a yaw. The two cancel at the centre, and leave an error
  // at the sides.
  void add_solver_error(Rig& rig) {
    const double shift_px = within(0.1) * std::pow(2 * focal_px_ / size_.width, 2);
    rig.right.cx_px += shift_px;
    const cv::Matx33d yaw = turn({0, -shift_px / rig.right.fx_px, 0});
    const cv::Matx33d rotation = yaw * rotation_matrix(rig.rotation);
    const cv::Vec3d translation = yaw * cv::Vec3d(rig.translation_m.data());
    std::copy_n(rotation.val, 9, rig.rotation.begin());
    std::copy_n(translation.val, 3, rig.translation_m.begin());
  }

  // Since it was calibrated, the rig may have been knocked, and set to a mode with fewer rows.
  void age() {
    if (one_in(2))
      cameras_[1].to_world = turn({within(0.2 * kDegree), 0, 0}) * cameras_[1].to_world;
    const int cut_rows = one_in(4) ? 16 : 0;
    size_.height -= 2 * cut_rows;
    for (TrueCamera& camera : cameras_) camera.centre_px.y -= cut_rows;
  }

  // The last frame, by when self-calibration has had its say.
  Frame film(Pipeline& pipeline) {
    constexpr int kFrames = 32;
    const double far_m = focal_px_ * baseline_m_ / random_.uniform(6.0, 20.0);
    for (const cv::Vec3d& normal : {cv::Vec3d(within(0.3), within(0.3), 1), cv::Vec3d(0, 1, 0.3)})
      walls_.push_back(normal / (walls_.empty() ? far_m : 0.7 * far_m));
    cv::Mat texture(1024, 1024, CV_8U);
    random_.fill(texture, cv::RNG::UNIFORM, 0, 256);
    const cv::Mat first = room(cameras_[swapped_], texture);
    const cv::Mat second = room(cameras_[!swapped_], texture);
    Frame frame;
    for (int i = 0; i < kFrames; ++i) {
      const cv::Mat left = noisy(first), right = noisy(second);
      TimedPair pair(input_of(left), input_of(right), i * 33000000LL);
      pair.origin = TimedPair::Origin::Video;
      frame = pipeline.process(pair, Frame::kDepthM);
    }
    return frame;
  }

  // Compares distances from the left camera, which do not depend on how rectifying turned it.
  void expect_true_depths(const Frame& frame) const {
    const RectifiedGeometry& ideal = frame.geometry;
    double given = 0, right = 0;
    for (int y = 0; y < ideal.height; ++y) {
      for (int x = 0; x < ideal.width; ++x) {
        const double depth_m = frame.depth_m.row(y)[x];
        if (!(depth_m > 0 && std::isfinite(depth_m))) continue;
        const SourcePoint raw = frame.options.rectification->left(x, y);
        const cv::Vec3d ray((x - ideal.left_cx_px) / ideal.focal_px,
                            (y - ideal.cy_px) / ideal.focal_y_px, 1);
        const double error = std::fabs(
            depth_m * cv::norm(ray) / cv::norm(hit({}, cameras_[0].ray(raw.x, raw.y))) - 1);
        given += 1;
        right += error < 0.03 || error * ideal.focal_px * ideal.baseline_m / depth_m < 0.5;
      }
    }
    const double density = given / (ideal.width * ideal.height);
    std::printf("%.0f %% have a depth, %.2f %% are right\n", 100 * density, 100 * right / given);
    EXPECT_GT(density, 0.3);
    EXPECT_GE(right / given, 0.99);
  }

 private:
  double within(double most) { return random_.uniform(-most, most); }
  bool one_in(int count) { return random_.uniform(0, count) == 0; }

  cv::Mat noisy(const cv::Mat& image) {
    cv::Mat noise(image.size(), CV_16S), sum;
    random_.fill(noise, cv::RNG::NORMAL, 0, kNoise);
    cv::add(image, noise, sum, cv::noArray(), CV_8U);
    return sum;
  }

  // Both cameras see all of the board, within this part of their images.
  BoardPose pose_within(double reach, const Board& board) {
    const cv::Point2d middle(size_.width / 2.0, size_.height / 2.0);
    const cv::Rect2d allowed(middle * (1 - reach), middle * (1 + reach));
    for (;;) {
      const cv::Vec3d towards =
          cameras_[0].ray(middle.x * (1 + within(reach)), middle.y * (1 + within(reach)));
      BoardPose pose = {
          turn(cv::Vec3d(0, 0, 1).cross(towards)) * turn({within(0.6), within(0.6), within(0.4)}),
          towards * (board.square_m * focal_px_ / random_.uniform(13.0, 22.0))};
      bool inside = true;
      for (int i = 0; i < 8; ++i) {
        const cv::Vec3d corner((i & 1 ? 0.5 : -0.5) * (board.columns + 1),
                               (i & 2 ? 0.5 : -0.5) * (board.rows + 1), 0);
        inside &= allowed.contains(cameras_[i / 4].rough_pixel(
            pose.rotation * corner * board.square_m + pose.translation));
      }
      if (inside) return pose;
    }
  }

  // A wall holds the points whose product with its vector is 1. Beyond all walls there is a dome.
  cv::Vec3d hit(const cv::Vec3d& origin, const cv::Vec3d& ray) const {
    double range = 1e3;
    for (const cv::Vec3d& wall : walls_) {
      if (wall.dot(ray) > 0) range = std::min(range, (1 - wall.dot(origin)) / wall.dot(ray));
    }
    return origin + ray * range;
  }

  // The texture is cast from the left camera's place, so that its grain is about two pixels.
  cv::Mat room(const TrueCamera& camera, const cv::Mat& texture) const {
    cv::Mat_<cv::Point2f> map(size_);
    for (int y = 0; y < size_.height; ++y) {
      for (int x = 0; x < size_.width; ++x) {
        const cv::Vec3d to = cv::normalize(hit(camera.position_m, camera.ray(x, y)));
        map(y, x) = cv::Point2d(std::atan2(to[0], to[2]), std::asin(to[1])) * (focal_px_ / 2.5);
      }
    }
    cv::Mat image;
    cv::remap(texture, image, map, cv::noArray(), cv::INTER_CUBIC, cv::BORDER_WRAP);
    return image;
  }

  cv::RNG random_;
  cv::Size size_ = {400, 300};
  double focal_px_, baseline_m_;
  TrueCamera cameras_[2];
  int swapped_;
  std::vector<cv::Vec3d> walls_;
};

class WholeChain : public ::testing::TestWithParam<int> {};

TEST_P(WholeChain, GivesTrueMetres) {
  Trial trial(GetParam());
  Rig rig = trial.calibrate();
  trial.add_solver_error(rig);
  trial.age();
  const TempFolder folder;
  Options options;
  options.backend = Backend::Cpu;
  Pipeline pipeline(options, Pipeline::Mode::Live);
  pipeline.set_rig(Calibration({folder.write("rig.yaml", to_yaml(rig))}));
  trial.expect_true_depths(trial.film(pipeline));
}

int rig_count() {
  const char* count = std::getenv("CSTEREO_TEST_RIGS");
  return count ? std::stoi(count) : 3;
}

INSTANTIATE_TEST_SUITE_P(Seeded, WholeChain, ::testing::Range(0, rig_count()));

}  // namespace
}  // namespace test
}  // namespace cstereo
