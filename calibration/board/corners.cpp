// Where a board's corners lie, and numbering them alike.
#include "calibration/board/corners.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "calibration/board/charuco.h"
#include "lib/base/size_text.h"
#include "lib/base/strings.h"

namespace cstereo {
namespace calibration {
namespace {

// Bits 0 and 1 of `symmetry` reverse x and y, and bit 2 exchanges them. Empty unless that takes the
// board's points onto themselves.
Corners renumbered(const Corners& corners, const Board& board, int symmetry) {
  const auto place = [&](double x, double y) {
    return std::make_pair(std::lround(2 * x / board.square_m), std::lround(2 * y / board.square_m));
  };
  const std::vector<cv::Vec3d> points = points_on(board);
  std::map<std::pair<long, long>, SourcePoint> by_place;
  for (std::size_t i = 0; i < points.size(); ++i)
    by_place[place(points[i][0], points[i][1])] = corners[i];
  Corners out;
  for (const cv::Vec3d& point : points) {
    const double x = symmetry & 1 ? -point[0] : point[0], y = symmetry & 2 ? -point[1] : point[1];
    const auto found = by_place.find(symmetry & 4 ? place(y, x) : place(x, y));
    if (found == by_place.end()) return {};
    out.push_back(found->second);
  }
  return out;
}

}  // namespace

std::vector<cv::Vec3d> points_on(const Board& board) {
  const int outer = board.pattern == Pattern::Charuco ? 1 : 0;
  const int columns = board.columns - outer, rows = board.rows - outer;
  std::vector<cv::Vec3d> points;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      double x = column - (columns - 1) / 2.0;
      if (board.pattern == Pattern::AsymmetricCircles) x = 2 * x + row % 2 - 0.5;
      points.emplace_back(x * board.square_m, (row - (rows - 1) / 2.0) * board.square_m, 0);
    }
  }
  return points;
}

// A shift between the two lists adds the same to every numbering's sum, so it does not matter.
Corners ordered_like(const Corners& reference, const Corners& corners, const Board& board,
                     bool upside_down) {
  if (board.pattern == Pattern::Charuco) return corners;
  Corners best = corners;
  double least = HUGE_VAL;
  for (int symmetry = 0; symmetry < 8; ++symmetry) {
    const Corners candidate = renumbered(corners, board, symmetry);
    if (candidate.empty()) continue;
    double sum = 0;
    for (std::size_t i = 0; i < candidate.size(); ++i) {
      const cv::Point2d off =
          point_of(candidate[i]) * (upside_down ? -1 : 1) - point_of(reference[i]);
      sum += off.dot(off);
    }
    if (sum < least) best = candidate;
    least = std::min(least, sum);
  }
  return best;
}

void validate(const BoardView& view, const Board& board) {
  const std::size_t count = points_on(board).size();
  const std::size_t least = board.pattern == Pattern::Charuco ? kLeastCharucoCorners : count;
  for (const Corners* corners : {&view.left, &view.right}) {
    const std::size_t seen = std::count_if(corners->begin(), corners->end(), is_seen);
    if (corners->empty() || (corners->size() == count && seen >= least)) continue;
    throw Error("a view of this board must have " + std::to_string(count) +
                (least == count ? " finite corners"
                                : " corners, and " + std::to_string(least) + " of them finite"));
  }
}

}  // namespace calibration

const char* to_string(Pattern pattern) {
  const char* const names[] = {"chessboard", "circles", "asymmetric-circles", "charuco"};
  return names[static_cast<int>(pattern)];
}

void validate(const Board& board) {
  if (std::min(board.columns, board.rows) < 3 || std::max(board.columns, board.rows) > 50) {
    throw OptionError("the board is " + size_text(board.columns, board.rows) +
                      ", but must have 3 to 50 " +
                      (board.pattern == Pattern::Chessboard ? "inner corners " : "") + "each way");
  }
  if (!(board.square_m >= 1e-5 && board.square_m < 1)) {
    throw OptionError("the board's square is " + text::rounded(board.square_m) +
                      " m, but must be from 0.00001 to under 1 m");
  }
  if (board.pattern == Pattern::Charuco) calibration::validate_charuco(board);
}

}  // namespace cstereo
