// Lists of a board's corners.
#pragma once

#include <cmath>
#include <opencv2/core/core.hpp>
#include <vector>

#include "cstereo/chessboard.h"

namespace cstereo {
namespace calibration {

inline cv::Point2d point_of(const SourcePoint& corner) {
  return {corner.x, corner.y};
}

inline bool is_seen(const SourcePoint& corner) {
  return std::isfinite(corner.x + corner.y);
}

/// The corners on the board itself, in metres from its centre.
std::vector<cv::Vec3d> points_on(const Board& board);

/// A board looks the same turned by half a turn, and a square one by a quarter, so two images of it
/// may be numbered from different ends. Renumbers `corners` to lie most like `reference`, or like
/// it turned over.
Corners ordered_like(const Corners& reference, const Corners& corners, const Board& board,
                     bool upside_down = false);

/// Throws Error unless each list is empty or is a whole board of finite points, or enough of a
/// ChArUco board.
void validate(const BoardView& view, const Board& board);

}  // namespace calibration
}  // namespace cstereo
