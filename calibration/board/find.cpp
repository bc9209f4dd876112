// Finding a board in an image.
#include <opencv2/calib3d/calib3d.hpp>
#include <opencv2/features2d/features2d.hpp>

#include "calibration/board/charuco.h"
#include "calibration/board/corners.h"
#include "calibration/board/plain_chessboard.h"
#include "lib/io/stretched_grey.h"

namespace cstereo {
namespace {

using Points = std::vector<cv::Point2f>;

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

cv::Mat grey_of(const InputImage& image) {
  if (!image.data || image.width < 1 || image.height < 1 || image.memory != Memory::Host) {
    throw Error("corners can be found only in a host image that is not empty");
  }
  return support::stretched_grey(image);
}

}  // namespace

bool find_board_size(const InputImage& image, Board* board) {
  const cv::Size size = calibration::count_corners(grey_of(image));
  if (size.area() == 0) return false;
  board->columns = size.width;
  board->rows = size.height;
  return true;
}

Corners find_corners(const InputImage& image, const Board& board, Search effort) {
  validate(board);
  const cv::Mat grey = grey_of(image);
  const Points found = board.pattern == Pattern::Chessboard
                           ? calibration::find_chessboard(grey, {board.columns, board.rows}, effort)
                       : board.pattern == Pattern::Charuco ? calibration::find_charuco(grey, board)
                                                           : find_circles(grey, board);
  Corners corners;
  for (const cv::Point2f& corner : found) corners.push_back({corner.x, corner.y});
  return corners;
}

}  // namespace cstereo
