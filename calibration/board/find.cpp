// Finding a board in an image.
#include <opencv2/calib3d/calib3d.hpp>
#include <opencv2/features2d/features2d.hpp>
#include <opencv2/imgproc/imgproc.hpp>

#include "calibration/board/charuco.h"
#include "calibration/board/corners.h"
#include "lib/io/stretched_grey.h"

namespace cstereo {
namespace {

using Points = std::vector<cv::Point2f>;

// The search is slow and unsure on large images, so it runs on a copy of at most this side first.
constexpr double kSearchSide = 1024;

bool search(const cv::Mat& grey, double scale, const Board& board, Points& corners) {
  constexpr int kLeastSide = 32;  // OpenCV's threshold fails on an image of a few pixels.
  if (std::min(grey.cols, grey.rows) * scale < kLeastSide) return false;
  cv::Mat scaled;
  cv::resize(grey, scaled, cv::Size(), scale, scale, cv::INTER_AREA);
  const int flags =
      cv::CALIB_CB_ADAPTIVE_THRESH | cv::CALIB_CB_NORMALIZE_IMAGE | cv::CALIB_CB_FAST_CHECK;
  if (!cv::findChessboardCorners(scaled, cv::Size(board.columns, board.rows), corners, flags)) {
    return false;
  }
  const cv::Point2f half(0.5F, 0.5F);
  for (cv::Point2f& corner : corners) corner = (corner + half) * (1 / scale) - half;
  return true;
}

// The window must not reach another corner's edges, or the board's own.
void refine(const cv::Mat& grey, const Board& board, Points& corners) {
  double spacing = grey.cols;
  for (int i = 1; i < board.columns * board.rows; ++i) {
    if (i % board.columns) spacing = std::min(spacing, cv::norm(corners[i] - corners[i - 1]));
    if (i < board.columns) continue;
    spacing = std::min(spacing, cv::norm(corners[i] - corners[i - board.columns]));
  }
  const int radius = std::max(2, cvRound(spacing * 0.3));
  const cv::TermCriteria until(cv::TermCriteria::COUNT + cv::TermCriteria::EPS, 50, 0.001);
  cv::cornerSubPix(grey, corners, cv::Size(radius, radius), cv::Size(-1, -1), until);
}

Points find_chessboard(const cv::Mat& grey, const Board& board) {
  const double scale = std::min(1.0, kSearchSide / std::max(grey.cols, grey.rows));
  Points found;
  if (!search(grey, scale, board, found) &&
      (scale == 1 || !search(grey, std::min(1.0, 2 * scale), board, found))) {
    return {};
  }
  refine(grey, board, found);
  return found;
}

// However a lens bends a grid, each circle is about half way between its neighbours in a row, and
// between those two rows up and down.
bool is_flat_grid(const Points& centres, const Board& board) {
  const int count = static_cast<int>(centres.size());
  const int down = board.pattern == Pattern::Circles ? board.columns : 2 * board.columns;
  const auto is_between = [&](int i, int step) {
    const cv::Point2f before = centres[i] - centres[i - step],
                      after = centres[i + step] - centres[i];
    return cv::norm(after - before) < 0.25 * cv::norm(after + before);
  };
  for (int i = 0; i < count; ++i) {
    if (i % board.columns != 0 && (i + 1) % board.columns != 0 && !is_between(i, 1)) return false;
    if (i >= down && i + down < count && !is_between(i, down)) return false;
  }
  return true;
}

// OpenCV's default limit on a circle's area is too small for a board that is near.
Points find_circles(const cv::Mat& grey, const Board& board) {
  cv::SimpleBlobDetector::Params blobs;
  blobs.maxArea = static_cast<float>(grey.total()) / (board.columns * board.rows);
  const int layout = board.pattern == Pattern::Circles ? cv::CALIB_CB_SYMMETRIC_GRID
                                                       : cv::CALIB_CB_ASYMMETRIC_GRID;
#ifdef CV_VERSION_EPOCH
  const cv::Ptr<cv::FeatureDetector> detector(new cv::SimpleBlobDetector(blobs));
#else
  const cv::Ptr<cv::FeatureDetector> detector = cv::SimpleBlobDetector::create(blobs);
#endif
  // Clustering copes with a steep tilt, but not with clutter, and may number the circles wrongly.
  for (const int method : {0, static_cast<int>(cv::CALIB_CB_CLUSTERING)}) {
    for (const cv::Mat& image : {grey, cv::Mat(255 - grey)}) {
      Points found;
      if (cv::findCirclesGrid(image, cv::Size(board.columns, board.rows), found, layout | method,
                              detector) &&
          is_flat_grid(found, board)) {
        return found;
      }
    }
  }
  return {};
}

}  // namespace

Corners find_corners(const InputImage& image, const Board& board) {
  validate(board);
  if (!image.data || image.width < 1 || image.height < 1 || image.memory != Memory::Host) {
    throw Error("corners can be found only in a host image that is not empty");
  }
  const cv::Mat grey = support::stretched_grey(image);
  const Points found = board.pattern == Pattern::Chessboard ? find_chessboard(grey, board)
                       : board.pattern == Pattern::Charuco  ? calibration::find_charuco(grey, board)
                                                            : find_circles(grey, board);
  Corners corners;
  for (const cv::Point2f& corner : found) corners.push_back({corner.x, corner.y});
  return corners;
}

}  // namespace cstereo
