// Choosing views from a video.
#include "calibration/board/corners.h"

namespace cstereo {
namespace {

// Mean movements of the corners, as parts of the image's width.
constexpr double kStill = 0.0015;
constexpr double kElsewhere = 0.04;

double mean_distance(const Corners& from, const Corners& to, const Board& board) {
  using calibration::point_of;
  const Corners ordered = calibration::ordered_like(from, to, board);
  double sum = 0, shared = 0;
  for (std::size_t i = 0; i < from.size(); ++i) {
    if (!calibration::is_seen(from[i]) || !calibration::is_seen(ordered[i])) continue;
    sum += cv::norm(point_of(from[i]) - point_of(ordered[i]));
    ++shared;
  }
  return shared > 0 ? sum / shared : HUGE_VAL;
}

bool is_whole(const BoardView& view) {
  return !view.left.empty() && !view.right.empty();
}

}  // namespace

ViewCollector::ViewCollector(const Board& board, int width, bool need_still)
    : board_(board), width_(width), need_still_(need_still) {
  validate(board);
}

ViewCollector::Verdict ViewCollector::offer(const BoardView& view) {
  calibration::validate(view, board_);
  const auto is_within = [&](const BoardView& other, double part) {
    return is_whole(other) && mean_distance(view.left, other.left, board_) < part * width_ &&
           mean_distance(view.right, other.right, board_) < part * width_;
  };
  const bool still = is_whole(view) && is_within(previous_, kStill);
  previous_ = view;
  if (!is_whole(view)) return Verdict::NoBoard;
  for (const BoardView& taken : views_) {
    if (is_within(taken, kElsewhere)) return Verdict::Repeat;
  }
  if (need_still_ && !still) return Verdict::Moving;
  views_.push_back(view);
  return Verdict::Taken;
}

}  // namespace cstereo
