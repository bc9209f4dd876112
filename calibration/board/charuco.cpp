// OpenCV finds the markers. Its own ChArUco functions are not used: they need the dictionary and
// the markers' size, and from 4.6 on they expect other colours of a board with an even number of
// rows than earlier versions printed.
#include "calibration/board/charuco.h"

#include <algorithm>
#include <limits>
#include <map>
#include <opencv2/imgproc/imgproc.hpp>
#include <set>

#if defined(CSTEREO_HAS_MARKERS) && CV_VERSION_MAJOR * 100 + CV_VERSION_MINOR >= 407
#include <opencv2/objdetect/aruco_detector.hpp>
#define CSTEREO_HAS_ARUCO_DETECTOR
#elif defined(CSTEREO_HAS_MARKERS)
#include <opencv2/aruco.hpp>
#endif

namespace cstereo {
namespace calibration {

#ifdef CSTEREO_HAS_MARKERS

namespace {

using Points = std::vector<cv::Point2f>;
using Markers = std::map<int, Points>;  // By id, with the corners clockwise from the top left one.

// A smaller dictionary of one size of marker is the start of the largest.
const int kDictionaries[] = {
    cv::aruco::DICT_5X5_1000,       cv::aruco::DICT_4X4_1000,       cv::aruco::DICT_6X6_1000,
    cv::aruco::DICT_7X7_1000,       cv::aruco::DICT_ARUCO_ORIGINAL,
#if CV_VERSION_MAJOR >= 4
    cv::aruco::DICT_APRILTAG_36h11, cv::aruco::DICT_APRILTAG_25h9,  cv::aruco::DICT_APRILTAG_16h5,
#endif
};

Markers find_markers(const cv::Mat& grey, int dictionary) {
  std::vector<Points> corners;
  std::vector<int> ids;
#ifdef CSTEREO_HAS_ARUCO_DETECTOR
  cv::aruco::ArucoDetector(cv::aruco::getPredefinedDictionary(dictionary))
      .detectMarkers(grey, corners, ids);
#else
  cv::aruco::detectMarkers(grey, cv::aruco::getPredefinedDictionary(dictionary), corners, ids);
#endif
  Markers markers;
  for (std::size_t i = 0; i < ids.size(); ++i) markers[ids[i]] = corners[i];
  return markers;
}

cv::Point2f centre_of(const Points& marker) {
  return (marker[0] + marker[1] + marker[2] + marker[3]) * 0.25F;
}

// Two markers face each other across every inner corner, which is half way between them. They are
// numbered row by row, through the white squares; `white` is 0 if the first square is one, else 1.
Points corners_between(const Markers& markers, const cv::Mat& grey, const Board& board, int white) {
  const auto marker_at = [&](int x, int y) {
    const int before = y * board.columns + x;
    return markers.find(board.columns % 2 == 0 ? before / 2 : (before - white) / 2);
  };
  const float unseen = std::numeric_limits<float>::quiet_NaN();
  Points corners;
  std::set<int> columns, rows;
  std::size_t pairs = 0, facing = 0;
  for (int y = 0; y + 1 < board.rows; ++y) {
    for (int x = 0; x + 1 < board.columns; ++x) {
      corners.emplace_back(unseen, unseen);
      const bool falling =
          (x + y) % 2 == white;  // The white squares are top left and bottom right.
      const auto above = marker_at(falling ? x : x + 1, y),
                 below = marker_at(falling ? x + 1 : x, y + 1);
      if (above == markers.end() || below == markers.end()) continue;
      ++pairs;
      const cv::Point2f a = above->second[falling ? 2 : 3], b = below->second[falling ? 0 : 1];
      const cv::Point2f half = a - centre_of(above->second),
                        apart = centre_of(below->second) - centre_of(above->second);
      const double squares = cv::norm(apart) / cv::norm(half) / 2;  // In sides of a marker.
      if (squares < 0.9 || squares > 2.3 ||
          half.dot(apart) < 0.96 * cv::norm(half) * cv::norm(apart))
        continue;
      ++facing;
      // The window must not reach the markers.
      const int radius = std::max(2, cvFloor(0.3 * cv::norm(b - a)));
      Points corner = {(a + b) * 0.5F};
      const cv::TermCriteria until(cv::TermCriteria::COUNT + cv::TermCriteria::EPS, 50, 0.001);
      cv::cornerSubPix(grey, corner, cv::Size(radius, radius), cv::Size(-1, -1), until);
      corners.back() = corner[0];
      columns.insert(x);
      rows.insert(y);
    }
  }
  // Some pairs face each other by chance if the board is of another size. A line fixes no pose.
  const bool enough = facing >= kLeastCharucoCorners && 10 * facing >= 9 * pairs &&
                      std::min(columns.size(), rows.size()) >= 3;
  return enough ? corners : Points();
}

}  // namespace

void validate_charuco(const Board& board) {
  if (std::min(board.columns, board.rows) >= 4 && board.columns * board.rows <= 2000) return;
  throw OptionError(
      "a ChArUco board must have at least 4 squares each way, and at most 2000 in all");
}

Points find_charuco(const cv::Mat& grey, const Board& board) {
  for (const int dictionary : kDictionaries) {
    const Markers markers = find_markers(grey, dictionary);
    for (const int white : {1, 0}) {
      Points corners = corners_between(markers, grey, board, white);
      if (!corners.empty()) return corners;
    }
  }
  return {};
}

cv::Mat marker_cells(int id) {
  constexpr int kCells = 7;
  cv::Mat cells;
#ifdef CSTEREO_HAS_ARUCO_DETECTOR
  cv::aruco::getPredefinedDictionary(kDictionaries[0]).generateImageMarker(id, kCells, cells);
#else
  cv::aruco::getPredefinedDictionary(kDictionaries[0])->drawMarker(id, kCells, cells);
#endif
  return cells;
}

#else

void validate_charuco(const Board&) {
  throw OptionError(
      "ChArUco boards need OpenCV 4.7 or its aruco module, and this build has neither");
}

std::vector<cv::Point2f> find_charuco(const cv::Mat&, const Board&) {
  return {};
}

cv::Mat marker_cells(int) {
  return {};
}

#endif

}  // namespace calibration
}  // namespace cstereo
