#include <algorithm>
#include <cstdio>
#include <opencv2/calib3d/calib3d.hpp>
#include <opencv2/imgproc/imgproc.hpp>

#include "cstereo/matcher.h"
#include "cstereo/opencv.h"
#include "lib/rig/lens.h"
#include "tests/calibration/rigs.h"

namespace cstereo {
namespace test {
namespace {

using Views = std::vector<BoardView>;

constexpr double kNoisePx = 0.1;

Views noisy_views(const Rig& rig, const Board& board, const std::vector<BoardPose>& poses) {
  cv::RNG random(3);
  Views views;
  for (const BoardPose& pose : poses) {
    views.push_back(true_view(rig, board, pose));
    for (Corners* corners : {&views.back().left, &views.back().right}) {
      for (SourcePoint& corner : *corners) {
        corner.x += random.gaussian(kNoisePx);
        corner.y += random.gaussian(kNoisePx);
      }
    }
  }
  return views;
}

Views noisy_views(const Rig& rig, int count, const Board& board = Board()) {
  return noisy_views(rig, board, board_poses(rig, board, count));
}

void expect_near_truth(const SolvedRig& solved, const Rig& truth) {
  EXPECT_LT(cv::norm(camera_matrix(solved.rig.left), camera_matrix(truth.left)), 2.5);
  EXPECT_LT(cv::norm(camera_matrix(solved.rig.right), camera_matrix(truth.right)), 2.5);
  EXPECT_NEAR(solved.rig.translation_m[0], truth.translation_m[0], 2e-4);
  EXPECT_LT(cv::norm(rotation_matrix(solved.rig.rotation) - rotation_matrix(truth.rotation)), 6e-3);
  EXPECT_NEAR(solved.overall.reprojection_px, kNoisePx * std::sqrt(2), 0.01);
}

std::string error_solving(const Views& views) {
  return error_of([&] { solve_rig(views, Board(), 640, 480); });
}

// The mean distance from the truth, whichever end the corners were numbered from.
double mean_miss_px(Corners found, const Corners& truth, double scale) {
  if (found.size() != truth.size()) return HUGE_VAL;
  double sums[2] = {0, 0};
  for (double& sum : sums) {
    for (std::size_t i = 0; i < found.size(); ++i) {
      sum += std::hypot((found[i].x + 0.5) / scale - 0.5 - truth[i].x,
                        (found[i].y + 0.5) / scale - 0.5 - truth[i].y);
    }
    std::reverse(found.begin(), found.end());
  }
  return std::min(sums[0], sums[1]) / found.size();
}

TEST(Chessboard, FindsCornersInAnyPixelFormatAndSize) {
  const Rig rig = sample_rig();
  const std::vector<BoardPose> poses = board_poses(rig, Board(), 1);
  const cv::Mat grey = render_boards(rig, Board(), poses)[0].left;
  const auto miss = [&](const InputImage& image) {
    return mean_miss_px(find_corners(image, Board()), true_view(rig, Board(), poses[0]).left,
                        image.width / 640.0);
  };
  cv::Mat ten_bits, colour, large, uyvy;
  grey.convertTo(ten_bits, CV_16U, 4);
  cv::cvtColor(grey, colour, cv::COLOR_GRAY2BGR);
  cv::resize(grey, large, cv::Size(), 3, 3);
  const cv::Mat blank(grey.size(), CV_8U, cv::Scalar(128));
  cv::merge(std::vector<cv::Mat>{blank, grey}, uyvy);
  for (const cv::Mat& image : {grey, ten_bits, colour, large})
    EXPECT_LT(miss(input_of(image)), 0.1);
  EXPECT_LT(miss({uyvy.data, PixelFormat::Uyvy, 640, 480}), 0.1);
  EXPECT_TRUE(find_corners({uyvy.data, PixelFormat::Yuyv, 640, 480}, Board()).empty());
  EXPECT_TRUE(find_corners(input_of(grey(cv::Rect(0, 0, 1, 1))), Board()).empty());
}

cv::Mat picture_of(const Board& board) {
  return render_boards(sample_rig(), board, board_poses(sample_rig(), board, 1))[0].left;
}

TEST(Chessboard, CountsOnlyABoardThatIsSeenToEnd) {
  const Board truth = {8, 5, 0.025};
  const cv::Mat whole = picture_of(truth);
  Board board;
  ASSERT_TRUE(find_board_size(input_of(whole), &board));
  EXPECT_EQ(cv::Size(board.columns, board.rows), cv::Size(8, 5));
  EXPECT_TRUE(find_corners(input_of(whole), {7, 5, 0.025}).empty());

  const Corners corners = find_corners(input_of(whole), truth);
  const int middle = cvRound((corners.front().x + corners.back().x) / 2);
  EXPECT_FALSE(find_board_size(input_of(whole.colRange(0, middle + 40)), &board));
}

#if !defined(CV_VERSION_EPOCH) && CV_VERSION_MAJOR >= 4
TEST(Chessboard, AThoroughSearchFindsASmallSoftBoard) {
  const Rig rig = sample_rig();
  cv::Mat soft;
  cv::GaussianBlur(picture_of(Board()), soft, cv::Size(), 5);
  cv::resize(soft, soft, cv::Size(), 0.3, 0.3, cv::INTER_AREA);
  const Corners truth = true_view(rig, Board(), board_poses(rig, Board(), 1)[0]).left;
  EXPECT_TRUE(find_corners(input_of(soft), Board(), Search::Quick).empty());
  EXPECT_LT(0.3 * mean_miss_px(find_corners(input_of(soft), Board()), truth, 0.3), 0.4);
}
#endif

TEST(Chessboard, ChoosesTheLensModel) {
  for (const Lens lens : {Lens::RadialTangential, Lens::Equidistant}) {
    const SolvedRig solved = solve_rig(noisy_views(sample_rig(lens), 12), Board(), 640, 480);
    EXPECT_EQ(solved.rig.left.lens, lens);
    expect_near_truth(solved, sample_rig(lens));
  }
}

TEST(Chessboard, GivesNoDepthWhereTheBoardsLeaveTheLensUnknown) {
  const Rig truth = sample_rig(Lens::Equidistant);
  std::vector<BoardPose> central = board_poses(truth, Board(), 10);
  for (BoardPose& pose : central) pose.translation = {0.05, 0, 0.45};
  const SolvedRig solved = solve_rig(noisy_views(truth, Board(), central), Board(), 640, 480);
  ASSERT_FALSE(solved.notes.empty());
  EXPECT_TRUE(contains(solved.notes.back(), "will have no depth"));

  const TempFolder folder;
  const Rig stored = Calibration({folder.write("rig.yaml", to_yaml(solved.rig))}).rigs()[0];
  const std::shared_ptr<const RectifyMaps> maps = rectify(stored).maps;
  EXPECT_TRUE(std::isnan(maps->left(0, 0).x));
  EXPECT_FALSE(std::isnan(maps->left(380, 240).x));

  const auto ros = to_ros_yaml(stored);
  Rig narrowed =
      Calibration({folder.write("left.yaml", ros[0]), folder.write("right.yaml", ros[1])})
          .rigs()[0];
  narrowed.left.trusted_angle_rad = stored.left.trusted_angle_rad;
  EXPECT_FALSE(std::isnan(rectify(narrowed).maps->left(0, 0).x));
}

TEST(Chessboard, RecoversEveryLens) {
  for (const Lens lens : {Lens::RadialTangential, Lens::Rational, Lens::Equidistant}) {
    SCOPED_TRACE(to_string(lens));
    const Rig truth = sample_rig(lens);
    const SolvedRig solved = solve_rig(noisy_views(truth, 20), Board(), 640, 480, lens);
    expect_near_truth(solved, truth);
    EXPECT_EQ(solved.rig.left.lens, lens);
    EXPECT_GT(solved.overall.row_error_px, 0.07);
    EXPECT_LT(solved.overall.row_error_px, 0.2);
    for (const ViewFit& fit : solved.views) EXPECT_EQ(fit.dropped, "");
  }
}

TEST(Chessboard, CornersMayBeNumberedFromAnyEnd) {
  const Board square = {7, 7, 0.025};
  Views views = noisy_views(sample_rig(), 15, square);
  for (std::size_t i = 0; i < views.size(); ++i) {
    for (std::size_t turn = 0; turn < i % 4; ++turn) {
      const Corners before = views[i].right;
      for (int at = 0; at < 49; ++at) views[i].right[at] = before[(6 - at % 7) * 7 + at / 7];
    }
  }
  const SolvedRig solved = solve_rig(views, square, 640, 480);
  expect_near_truth(solved, sample_rig());
  for (const ViewFit& fit : solved.views) EXPECT_EQ(fit.dropped, "");
}

TEST(Chessboard, DropsExactlyTheBadPairs) {
  Views views = noisy_views(sample_rig(), 20);
  std::swap(views[0].right, views[5].right);                 // Misnamed files.
  std::swap(views[7].left, views[7].right);                  // One pair the wrong way round.
  for (SourcePoint& corner : views[9].right) corner.y += 2;  // The board moved between shutters.
  views[11].left[20].x += 15;                                // A corner was misplaced.
  views[13].right.clear();
  std::reverse(views[14].right.begin(), views[14].right.end());  // No fault.
  const SolvedRig solved = solve_rig(views, Board(), 640, 480);
  expect_near_truth(solved, sample_rig());
  std::vector<int> dropped;
  for (int i = 0; i < 20; ++i) {
    if (!solved.views[i].dropped.empty()) dropped.push_back(i);
  }
  EXPECT_EQ(dropped, (std::vector<int>{0, 5, 7, 9, 11, 13}));
  EXPECT_NEAR(solved.views[9].row_error_px, 2, 0.3);
  EXPECT_EQ(solved.views[13].dropped, "no board in the right image");
}

TEST(Chessboard, PutsSwappedCamerasRightAndSaysSo) {
  Views views = noisy_views(sample_rig(), 15);
  for (BoardView& view : views) std::swap(view.left, view.right);
  const SolvedRig solved = solve_rig(views, Board(), 640, 480);
  expect_near_truth(solved, sample_rig());
  EXPECT_LT(solved.overall.row_error_px, 0.2);
  ASSERT_FALSE(solved.notes.empty());
  EXPECT_TRUE(contains(solved.notes.front(), "swapped"));

  Rig straight = solved.rig;
  straight.swapped = false;
  const ImagePair pair = render_boards(straight, Board(), board_poses(straight, Board(), 1))[0];
  const auto map_of = [](const Rig& rig, const cv::Mat& first, const cv::Mat& second) {
    Options options;
    options.rectification = rectify(rig).maps;
    const Image<Disparity> map = Matcher(options).compute(input_of(first), input_of(second));
    return map.pixels();
  };
  EXPECT_TRUE(map_of(solved.rig, pair.right, pair.left) == map_of(straight, pair.left, pair.right));
}

TEST(Chessboard, RefusesViewsThatFixNoRig) {
  const Rig rig = sample_rig();
  EXPECT_TRUE(contains(error_solving(noisy_views(rig, 2)), "only 2 of 2 pairs"));

  std::vector<BoardPose> flat = board_poses(rig, Board(), 10);
  for (BoardPose& pose : flat) pose.rotation = cv::Matx33d::eye();
  Rig parallel = rig;
  parallel.rotation = kNoRotation;
  EXPECT_TRUE(contains(error_solving(noisy_views(parallel, Board(), flat)), "tilted"));

  Views one_camera = noisy_views(rig, 8), out_of_step = one_camera;
  for (int i = 0; i < 8; ++i) out_of_step[i].right = one_camera[(i + 1) % 8].right;
  for (BoardView& view : one_camera) view.right = view.left;
  EXPECT_TRUE(contains(error_solving(one_camera), "no baseline"));
  EXPECT_TRUE(contains(error_solving(out_of_step), "at one moment"));
  one_camera[0].left.pop_back();
  EXPECT_TRUE(contains(error_solving(one_camera), "54 finite corners"));
}

TEST(Chessboard, WarnsOfRowsThatDoNotLineUp) {
  Views views = noisy_views(sample_rig(), 12);
  cv::RNG random(1);
  for (BoardView& view : views) {
    for (SourcePoint& corner : view.right) corner.y += random.gaussian(0.9);
  }
  const SolvedRig solved = solve_rig(views, Board(), 640, 480);
  ASSERT_FALSE(solved.notes.empty());
  EXPECT_TRUE(contains(solved.notes.back(), "will cost matches"));
}

TEST(Chessboard, SeesAPoleOnlyInsideTheImage) {
  Camera camera = {500, 500, 320, 240, Lens::Rational, {{-2.6, 0, 0, 0, 0, -2.59}}};
  EXPECT_TRUE(geometry::has_pole(camera, 640, 480));  // At 311 px from the centre.
  EXPECT_FALSE(geometry::has_pole(camera, 320, 240));
  EXPECT_FALSE(geometry::has_pole(sample_rig(Lens::Rational).left, 640, 480));
}

TEST(Chessboard, ARationalLensLosesATermRatherThanBreakDown) {
  Rig rig = sample_rig(Lens::Equidistant);
  for (Camera* camera : {&rig.left, &rig.right}) {
    camera->fx_px = camera->fy_px = 240;
    camera->distortion = {{-0.08, camera == &rig.left ? 0 : 0.01}};
  }
  const SolvedRig solved = solve_rig(noisy_views(rig, 20), Board(), 640, 480, Lens::Rational);
  EXPECT_NEAR(solved.rig.left.distortion[7], 0, 1e-6);
  EXPECT_FALSE(geometry::has_pole(solved.rig.left, 640, 480));
  EXPECT_NEAR(solved.rig.left.fx_px, 240, 1);
  EXPECT_LT(solved.overall.reprojection_px, 0.15);
}

TEST(Chessboard, CollectsOnlyStillAndDistinctViews) {
  using Verdict = ViewCollector::Verdict;
  const Views views = noisy_views(sample_rig(), 2);
  BoardView turned = views[0];
  std::reverse(turned.left.begin(), turned.left.end());
  ViewCollector collector(Board(), 640);
  EXPECT_EQ(collector.offer({views[0].left, {}}), Verdict::NoBoard);
  EXPECT_EQ(collector.offer(views[0]), Verdict::Moving);
  EXPECT_EQ(collector.offer(turned), Verdict::Taken);
  EXPECT_EQ(collector.offer(views[1]), Verdict::Moving);
  EXPECT_EQ(collector.offer(views[0]), Verdict::Repeat);
  EXPECT_EQ(collector.views().size(), 1U);
  EXPECT_EQ(ViewCollector(Board(), 640, false).offer(views[1]), Verdict::Taken);
}

// The row error is measured again with OpenCV alone, over every corner.
TEST(RealBoards, MeanRowErrorIsUnderAThirdOfAPixel) {
  SKIP_WITHOUT_REAL_DATA();
  const std::string folder = real_data_path("raw/opencv_chessboard");
  Views views;
  std::vector<cv::Point2f> points[2];
  for (const PairFiles& files : list_pairs(folder, folder).pairs) {
    const ImagePair pair = read_pair(files);
    views.push_back(
        {find_corners(input_of(pair.left), Board()), find_corners(input_of(pair.right), Board())});
    const Corners& first = views.back().left;
    Corners& second = views.back().right;  // It may be numbered from the other end.
    ASSERT_FALSE(first.empty() || second.empty());
    if ((first.front().y < first.back().y) != (second.front().y < second.back().y))
      std::reverse(second.begin(), second.end());
    for (const SourcePoint& p : views.back().left) points[0].emplace_back(p.x, p.y);
    for (const SourcePoint& p : views.back().right) points[1].emplace_back(p.x, p.y);
  }
  ASSERT_EQ(points[0].size() + points[1].size(), 2U * 13 * 54);
  for (const Lens lens : {Lens::RadialTangential, Lens::Rational}) {
    const SolvedRig solved = solve_rig(views, Board(), 640, 480, lens);
    const RectifiedView view = rectify(solved.rig).view;
    const cv::Mat ideal = camera_matrix({view.geometry.focal_px, view.geometry.focal_px});
    std::vector<cv::Point2f> left, right;
    cv::undistortPoints(points[0], left, camera_matrix(solved.rig.left),
                        distortion_of(solved.rig.left), rotation_matrix(view.left_rotation), ideal);
    cv::undistortPoints(points[1], right, camera_matrix(solved.rig.right),
                        distortion_of(solved.rig.right), rotation_matrix(view.right_rotation),
                        ideal);
    double mean = 0;
    for (std::size_t i = 0; i < left.size(); ++i)
      mean += std::abs(left[i].y - right[i].y) / left.size();
    std::printf("%s: mean row error %.3f px\n", to_string(lens), mean);
    EXPECT_LT(mean, 0.3);
    EXPECT_NEAR(solved.overall.row_error_px, mean, 0.01);
  }
}

}  // namespace
}  // namespace test
}  // namespace cstereo
