// Lists of a board's corners.
#pragma once

#include <opencv2/core/core.hpp>
#include <vector>

#include "cstereo/chessboard.h"

namespace cstereo {
namespace calibration {

inline cv::Point2d point_of(const SourcePoint& corner) {
  return {corner.x, corner.y};
}

/// The corners on the board itself, in metres from its centre.
std::vector<cv::Vec3d> points_on(const Board& board);

/// A board looks the same turned by half a turn, and a square one by a quarter, so two images of it
/// may be numbered from different ends. Renumbers `corners` to lie most like `reference`.
Corners ordered_like(const Corners& reference, const Corners& corners, const Board& board);

/// Throws Error unless each list is empty or is a whole board of finite points.
void validate(const BoardView& view, const Board& board);

}  // namespace calibration
}  // namespace cstereo
