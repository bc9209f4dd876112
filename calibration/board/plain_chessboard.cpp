// OpenCV has two finders. The old one is quick, but misses boards that are small, soft or unevenly
// lit; the sector-based one of OpenCV 4 finds most of those. Either may return a part of a larger
// board, and another part in the other camera, which would falsify the baseline. So the edges are
// checked.
#include "calibration/board/plain_chessboard.h"

#include <algorithm>
#include <cmath>
#include <opencv2/calib3d/calib3d.hpp>
#include <opencv2/imgproc/imgproc.hpp>

#ifdef CV_VERSION_EPOCH  // 2.4, whose "major" version is 4.
#define CSTEREO_OPENCV 204
#else
#define CSTEREO_OPENCV (CV_VERSION_MAJOR * 100 + CV_VERSION_MINOR)
#endif

namespace cstereo {
namespace calibration {
namespace {

using Points = std::vector<cv::Point2f>;

// The search is slow and unsure on large images, so it runs on a copy of at most this side first.
constexpr double kSearchSide = 1024;

// How much lighter two opposite squares round a point are than the other two: positive only at a
// corner. `across` and `down` are a square's sides. NaN outside the image.
double corner_contrast(const cv::Mat& grey, const cv::Point2f& point, const cv::Point2f& across,
                       const cv::Point2f& down) {
  double shades[4];
  for (int i = 0; i < 4; ++i) {
    const cv::Point at = point + across * (i & 1 ? 0.3 : -0.3) + down * (i & 2 ? 0.3 : -0.3);
    if (!cv::Rect(0, 0, grey.cols, grey.rows).contains(at)) return NAN;
    shades[i] = grey.at<uchar>(at);
  }
  return std::max(std::min(shades[0], shades[3]) - std::max(shades[1], shades[2]),
                  std::min(shades[1], shades[2]) - std::max(shades[0], shades[3]));
}

// Of a grid of corners, from best to worst.
enum class Edges { End, Hidden, GoOn };

// Looks for more corners before the grid's first row.
Edges first_edge(const cv::Mat& grey, const cv::Mat_<cv::Point2f>& grid) {
  int seen = 0, corners = 0;
  for (int x = 0; x < grid.cols; ++x) {
    const cv::Point2f last = grid(0, x), next = (last - grid(1, x)) * 3 + grid(2, x);
    const cv::Point2f across = grid(0, x == 0 ? 1 : x - 1) - last;
    const double within = corner_contrast(grey, last, across, next - last);
    const double beyond = corner_contrast(grey, next, across, next - last);
    seen += !std::isnan(beyond);
    corners += beyond > 0.4 * std::fabs(within);
  }
  if (corners >= 2 && 2 * corners >= seen) return Edges::GoOn;
  return corners < 2 && 2 * seen > grid.cols ? Edges::End : Edges::Hidden;
}

Edges edges_of(const cv::Mat& grey, const Points& corners, const cv::Size& size) {
  cv::Mat grid = cv::Mat(corners, true).reshape(2, size.height);
  Edges worst = Edges::End;
  for (int turn = 0; turn < 4; ++turn) {
    worst = std::max(worst, first_edge(grey, grid));
    cv::flip(cv::Mat(grid.t()), grid, 0);
  }
  return worst;
}

// Empty if it would have only a few pixels, on which OpenCV's threshold fails.
cv::Mat shrunk(const cv::Mat& grey, double scale) {
  constexpr int kLeastSide = 32;
  cv::Mat small;
  if (std::min(grey.cols, grey.rows) * scale >= kLeastSide)
    cv::resize(grey, small, cv::Size(), scale, scale, cv::INTER_AREA);
  return small;
}

double first_scale(const cv::Mat& grey) {
  return std::min(1.0, kSearchSide / std::max(grey.cols, grey.rows));
}

using Finder = bool (*)(const cv::Mat& grey, const cv::Size& size, Points& corners);

constexpr int kQuick = cv::CALIB_CB_ADAPTIVE_THRESH | cv::CALIB_CB_FAST_CHECK;

bool find_quickly(const cv::Mat& grey, const cv::Size& size, Points& corners) {
  return cv::findChessboardCorners(grey, size, corners, kQuick);
}

// Most boards are lit evenly, and Otsu's threshold shows them. The finder's own thresholds may lie
// within the noise, and take ten times as long.
bool find_thresholded(const cv::Mat& grey, const cv::Size& size, Points& corners) {
  cv::Mat binary;
  cv::threshold(grey, binary, 0, 255, cv::THRESH_BINARY | cv::THRESH_OTSU);
  return cv::findChessboardCorners(binary, size, corners, cv::CALIB_CB_FAST_CHECK);
}

#if CSTEREO_OPENCV >= 401
// On smaller squares its corners are better than refine() could make them.
constexpr double kSmallSquarePx = 15;

bool find_by_sectors(const cv::Mat& grey, const cv::Size& size, Points& corners) {
  try {
    return cv::findChessboardCornersSB(grey, size, corners, cv::CALIB_CB_EXHAUSTIVE);
  } catch (const cv::Exception&) {
    return false;  // It gives up on some degenerate grids by throwing.
  }
}
#endif

// This helps a dim board, but is slow, since it makes noise into thousands of squares.
bool find_equalised(const cv::Mat& grey, const cv::Size& size, Points& corners) {
  return cv::findChessboardCorners(grey, size, corners, kQuick | cv::CALIB_CB_NORMALIZE_IMAGE);
}

Points search(const cv::Mat& grey, double scale, const cv::Size& size, Finder find) {
  const cv::Mat small = shrunk(grey, scale);
  Points corners;
  if (small.empty() || !find(small, size, corners) || edges_of(small, corners, size) == Edges::GoOn)
    return {};
  const cv::Point2f half(0.5F, 0.5F);
  for (cv::Point2f& corner : corners) corner = (corner + half) * (1 / scale) - half;
  return corners;
}

// The least distance between neighbours.
double spacing_px(const Points& corners, const cv::Size& size) {
  double spacing = HUGE_VAL;
  for (int i = 1; i < size.area(); ++i) {
    if (i % size.width) spacing = std::min(spacing, cv::norm(corners[i] - corners[i - 1]));
    if (i < size.width) continue;
    spacing = std::min(spacing, cv::norm(corners[i] - corners[i - size.width]));
  }
  return spacing;
}

// The window must not reach another corner's edges, or the board's own.
void refine(const cv::Mat& grey, const cv::Size& size, Points& corners) {
  const int radius = std::max(2, cvRound(spacing_px(corners, size) * 0.3));
  const cv::TermCriteria until(cv::TermCriteria::COUNT + cv::TermCriteria::EPS, 50, 0.001);
  cv::cornerSubPix(grey, corners, cv::Size(radius, radius), cv::Size(-1, -1), until);
}

bool is_whole(const cv::Mat& grey, const Points& corners, const cv::Size& size) {
  return edges_of(grey, corners, size) == Edges::End;
}

#if CSTEREO_OPENCV >= 403
// The sector-based finder can grow a grid to its ends. It takes the first that is large enough,
// which may be clutter if that is very small.
cv::Size size_by_growing(const cv::Mat& grey) {
  for (const int least : {5, 3}) {
    Points corners;
    cv::Mat grid;
    try {
      if (cv::findChessboardCornersSB(grey, cv::Size(least, least), corners,
                                      cv::CALIB_CB_LARGER | cv::CALIB_CB_EXHAUSTIVE, grid) &&
          is_whole(grey, corners, grid.size())) {
        return {std::max(grid.cols, grid.rows), std::min(grid.cols, grid.rows)};
      }
    } catch (const cv::Exception&) {  // As above.
    }
  }
  return {};
}
#endif

bool has_size(const cv::Mat& grey, const cv::Size& size, Finder find = find_quickly) {
  Points corners;
  return find(grey, size, corners) && is_whole(grey, corners, size);
}

}  // namespace

Points find_chessboard(const cv::Mat& grey, const cv::Size& corners, Search effort) {
  const double scale = first_scale(grey);
  Points found;
  if (effort == Search::Thorough) found = search(grey, scale, corners, find_thresholded);
  if (found.empty()) found = search(grey, scale, corners, find_quickly);
  if (effort == Search::Thorough) {
#if CSTEREO_OPENCV >= 401
    if (found.empty()) {
      found = search(grey, scale, corners, find_by_sectors);
      if (!found.empty() && scale == 1 && spacing_px(found, corners) < kSmallSquarePx) return found;
    }
#endif
    if (found.empty()) found = search(grey, scale, corners, find_equalised);
  }
  if (found.empty() && scale < 1)
    found = search(grey, std::min(1.0, 2 * scale), corners, find_quickly);
  if (!found.empty()) refine(grey, corners, found);
  return found;
}

cv::Size count_corners(const cv::Mat& grey) {
  const cv::Mat small = shrunk(grey, first_scale(grey));
  if (small.empty()) return {};
  const cv::Size usual(Board().columns, Board().rows);
  if (has_size(small, usual, find_thresholded) || has_size(small, usual)) return usual;
#if CSTEREO_OPENCV >= 403
  return size_by_growing(small);
#else
  for (int rows = 4; rows <= 12; ++rows) {
    for (int columns = rows; columns <= rows + 5; ++columns) {
      if (has_size(small, {columns, rows})) return {columns, rows};
    }
  }
  return {};
#endif
}

}  // namespace calibration
}  // namespace cstereo
