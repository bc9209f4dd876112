// Rigs solved from rendered pictures of each kind of board, and of cameras mounted in each way.
#include <cstdio>
#include <opencv2/calib3d/calib3d.hpp>
#include <opencv2/imgproc/imgproc.hpp>

#include "cstereo/opencv.h"
#include "tests/calibration/rigs.h"

#if __has_include(<opencv2/aruco.hpp>) && CV_VERSION_MAJOR == 4 && CV_VERSION_MINOR < 7
#include <opencv2/aruco.hpp>
#define CSTEREO_TEST_MARKERS
#endif

namespace cstereo {
namespace test {
namespace {

constexpr int kSide = 60;  // Of a square, in the pixels of a print.

Board board_of(Pattern pattern, int columns, int rows, double square_m) {
  Board board;
  board.pattern = pattern;
  board.columns = columns;
  board.rows = rows;
  board.square_m = square_m;
  return board;
}

cv::Mat print_circles(const Board& board) {
  const bool shifted = board.pattern == Pattern::AsymmetricCircles;
  cv::Mat print((board.rows + 1) * kSide, ((shifted ? 2 : 1) * board.columns + 1) * kSide, CV_8U,
                220);
  for (int y = 0; y < board.rows; ++y) {
    for (int x = 0; x < board.columns; ++x) {
      const cv::Point centre(1 + (shifted ? 2 * x + y % 2 : x), 1 + y);
      cv::circle(print, centre * kSide, kSide * (shifted ? 4 : 3) / 10, 30, -1, cv::LINE_AA);
    }
  }
  return print;
}

// The print as a camera sees it, drawn at twice the size and reduced, with noise.
class Photographer {
 public:
  Photographer(const Rig& rig, bool right) : size_(rig.width, rig.height) {
    const Camera& camera = right ? rig.right : rig.left;
    if (right) from_left_ = {rotation_matrix(rig.rotation), cv::Vec3d(rig.translation_m.data())};
    cv::Mat_<cv::Point2f> pixels(size_ * 2);
    pixels.forEach([](cv::Point2f& p, const int* at) {
      p = {at[1] / 2.0F - 0.25F, at[0] / 2.0F - 0.25F};
    });
    cv::undistortPoints(pixels.reshape(2, 1), rays_, camera_matrix(camera), distortion_of(camera),
                        cv::noArray(), cv::noArray(),
                        cv::TermCriteria(cv::TermCriteria::COUNT, 12, 0));
    rays_ = rays_.reshape(2, pixels.rows);
  }

  cv::Mat take(const cv::Mat& print, double square_m, const BoardPose& pose) {
    const cv::Matx33d r = from_left_.rotation * pose.rotation;
    const cv::Vec3d t = from_left_.rotation * pose.translation + from_left_.translation;
    const double step = square_m / kSide;
    const cv::Matx33d on_board(step, 0, -step * print.cols / 2, 0, step, -step * print.rows / 2, 0,
                               0, 1);
    const cv::Matx33d seen(r(0, 0), r(0, 1), t[0], r(1, 0), r(1, 1), t[1], r(2, 0), r(2, 1), t[2]);
    cv::Mat map, image, noise(size_, CV_8U);
    cv::perspectiveTransform(rays_, map, (seen * on_board).inv());
    cv::remap(print, image, map, cv::noArray(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    cv::GaussianBlur(image, image, cv::Size(), 1.0);
    cv::resize(image, image, size_, 0, 0, cv::INTER_AREA);
    random_.fill(noise, cv::RNG::UNIFORM, 0, 6);
    return image + noise;
  }

 private:
  cv::Size size_;
  BoardPose from_left_ = {cv::Matx33d::eye(), cv::Vec3d()};
  cv::Mat rays_;
  cv::RNG random_;
};

// `alter` may change each pair before the board is sought in it.
SolvedRig solve_prints(const cv::Mat& print, const Board& board,
                       const std::function<void(ImagePair&, int)>& alter = {}) {
  const Rig rig = sample_rig();
  Photographer left(rig, false), right(rig, true);
  std::vector<BoardView> views;
  for (const BoardPose& pose : board_poses(rig, Board(), 15)) {
    ImagePair pair = {left.take(print, board.square_m, pose),
                      right.take(print, board.square_m, pose)};
    if (alter) alter(pair, views.size());
    views.push_back(
        {find_corners(input_of(pair.left), board), find_corners(input_of(pair.right), board)});
  }
  return solve_rig(views, board, rig.width, rig.height);
}

void expect_the_rig(const SolvedRig& solved) {
  const Rig &rig = solved.rig, truth = sample_rig();
  const double focal = std::max(std::fabs(rig.left.fx_px / truth.left.fx_px - 1),
                                std::fabs(rig.right.fx_px / truth.right.fx_px - 1));
  const double baseline = std::fabs(cv::norm(cv::Vec3d(rig.translation_m.data())) /
                                        cv::norm(cv::Vec3d(truth.translation_m.data())) -
                                    1);
  const auto used = std::count_if(solved.views.begin(), solved.views.end(),
                                  [](const ViewFit& fit) { return fit.dropped.empty(); });
  std::printf("focal length off by %.3f %%, baseline by %.3f %%, from %d pairs\n", 100 * focal,
              100 * baseline, static_cast<int>(used));
  EXPECT_LT(focal, 0.003);
  EXPECT_LT(baseline, 0.005);
  EXPECT_LT(solved.overall.row_error_px, 0.15);
  EXPECT_GE(used, 12);
}

TEST(Patterns, CirclesDarkOrLight) {
  const Board board = board_of(Pattern::Circles, 7, 5, 0.03);
  expect_the_rig(solve_prints(print_circles(board), board));
  expect_the_rig(solve_prints(255 - print_circles(board), board));
}

TEST(Patterns, AsymmetricCirclesWithEitherCameraUpsideDown) {
  const Board board = board_of(Pattern::AsymmetricCircles, 4, 11, 0.02);
  const cv::Mat print = print_circles(board).t();
  expect_the_rig(solve_prints(print, board));
  expect_the_rig(solve_prints(print, board,
                              [](ImagePair& pair, int) { cv::flip(pair.right, pair.right, -1); }));
}

TEST(Patterns, AChessboardWithEitherCameraUpsideDownOrBothOnTheirSides) {
  const Rig rig = sample_rig();
  const std::vector<ImagePair> pairs = render_boards(rig, Board(), board_poses(rig, Board(), 15));
  const auto solve_turned = [&](int left_turn, int right_turn) {
    std::vector<BoardView> views;
    cv::Mat left, right;
    for (const ImagePair& pair : pairs) {
      left = pair.left.clone();
      right = pair.right.clone();
      if (left_turn >= 0) cv::rotate(pair.left, left, left_turn);
      if (right_turn >= 0) cv::rotate(pair.right, right, right_turn);
      views.push_back(
          {find_corners(input_of(left), Board()), find_corners(input_of(right), Board())});
    }
    return solve_rig(views, Board(), left.cols, left.rows);
  };
  const auto expect_note = [](const SolvedRig& solved, const char* words) {
    EXPECT_TRUE(contains(solved.notes.at(0), words));
    EXPECT_EQ(rectify(solved.rig).geometry().width, 640);
  };
  for (const bool right : {false, true}) {
    const SolvedRig solved =
        right ? solve_turned(-1, cv::ROTATE_180) : solve_turned(cv::ROTATE_180, -1);
    expect_the_rig(solved);
    expect_note(solved, right ? "right camera is upside down" : "left camera is upside down");
  }
  SolvedRig vertical = solve_turned(cv::ROTATE_90_CLOCKWISE, cv::ROTATE_90_CLOCKWISE);
  expect_note(vertical, "quarter turn anticlockwise");
  for (Camera* camera : {&vertical.rig.left, &vertical.rig.right}) camera->fx_px = camera->fy_px;
  expect_the_rig(vertical);
}

TEST(Patterns, CharucoOfEitherLayoutAndPartlyHidden) {
#ifdef CSTEREO_TEST_MARKERS
  const Board board = board_of(Pattern::Charuco, 8, 6, 0.032);
  for (const bool white_first : {false, true}) {
    const auto dictionary = cv::aruco::getPredefinedDictionary(
        white_first ? cv::aruco::DICT_4X4_50 : cv::aruco::DICT_5X5_100);
    cv::Mat print((board.rows + 2) * kSide, (board.columns + 2) * kSide, CV_8U, 255);
    for (int i = 0, id = 0; i < board.columns * board.rows; ++i) {
      const int x = i % board.columns, y = i / board.columns;
      cv::Mat square = print(cv::Rect((x + 1) * kSide, (y + 1) * kSide, kSide, kSide));
      cv::Mat marker = square(cv::Rect(9, 9, 42, 42));
      if ((x + y) % 2 == white_first) {
        square = 0;
      } else {
        cv::aruco::drawMarker(dictionary, id++, marker.cols, marker);
      }
    }
    const auto hide = [](ImagePair& pair, int view) {
      (view % 2 ? pair.left : pair.right).colRange(300, 330) = 128;
    };
    expect_the_rig(solve_prints(print * 0.8, board, hide));
    EXPECT_TRUE(find_corners(input_of(print), board_of(Pattern::Charuco, 6, 8, 0.032)).empty());
    EXPECT_TRUE(find_corners(input_of(print), board_of(Pattern::Charuco, 7, 5, 0.032)).empty());
  }
#else
  GTEST_SKIP() << "this test draws its markers with the aruco module of OpenCV 4.0 to 4.6";
#endif
}

}  // namespace
}  // namespace test
}  // namespace cstereo
