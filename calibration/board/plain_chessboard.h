// Chessboards without markers, which must show whole.
#pragma once

#include <opencv2/core/core.hpp>
#include <vector>

#include "cstereo/chessboard.h"

namespace cstereo {
namespace calibration {

/// The inner corners, row by row. Empty if there is no board of just this size.
std::vector<cv::Point2f> find_chessboard(const cv::Mat& grey, const cv::Size& corners,
                                         Search effort);

/// The inner corners along a board's longer side and its shorter one. 0 x 0 unless it is seen to
/// end on every side.
cv::Size count_corners(const cv::Mat& grey);

}  // namespace calibration
}  // namespace cstereo
