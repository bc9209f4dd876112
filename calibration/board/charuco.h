// ChArUco boards: chessboards with a marker in each white square, so that a part of one will do.
#pragma once

#include <opencv2/core/core.hpp>
#include <vector>

#include "cstereo/chessboard.h"

namespace cstereo {
namespace calibration {

constexpr std::size_t kLeastCharucoCorners = 8;

/// Throws OptionError for too small or too large a board, or if OpenCV has no markers.
void validate_charuco(const Board& board);

/// The inner corners, with NaN for those not seen. Empty if too few are.
std::vector<cv::Point2f> find_charuco(const cv::Mat& grey, const Board& board);

/// A marker to print, with its black border: a byte for each cell, 0 for black.
cv::Mat marker_cells(int id);

}  // namespace calibration
}  // namespace cstereo
