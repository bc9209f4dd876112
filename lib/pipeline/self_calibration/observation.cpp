#include "lib/pipeline/self_calibration/observation.h"

#include <algorithm>
#include <cmath>

namespace cstereo {
namespace self_calibration {
namespace {

// In a large image, the search reaches this much pitch and this much roll at once.
constexpr double kFarthestTurnRad = 0.023;

constexpr std::size_t kLeastMatches = 20, kSampledForRepeats = 16;
constexpr double kMostResidualPx = 0.45;

int rows_to_search(const RectifiedGeometry& ideal) {
  const double down = ideal.height / 2.0;
  const double px_per_rad = ideal.focal_y_px + down * down / ideal.focal_y_px + ideal.width / 2.0;
  // A pitch moves the top and the bottom farther than the middle.
  const double rows = std::max(kFarthestTurnRad * px_per_rad, 1.2 * sparse::kFarthestRowPx);
  return static_cast<int>(std::min(rows, down / 2));
}

// The standard deviation, which for matches all over the image is 0.29 of its side.
double spread_px(const Matches& matches, int Corner::*axis) {
  double sum = 0, squares = 0;
  for (const Match& match : matches) {
    sum += match.corner.*axis;
    squares += std::pow(match.corner.*axis, 2);
  }
  const double count = static_cast<double>(matches.size());
  return std::sqrt(squares / count - std::pow(sum / count, 2));
}

std::vector<Corner> corners_of(const Matches& matches) {
  std::vector<Corner> corners(matches.size());
  for (std::size_t i = 0; i < matches.size(); ++i) corners[i] = matches[i].corner;
  return corners;
}

}  // namespace

Matches match_corners(const Pyramid& left, const Pyramid& right, const std::vector<Corner>& corners,
                      const Model& model, const Options& options) {
  if (corners.size() < kLeastMatches) return {};
  const RectifiedGeometry& ideal = model.rig().view.geometry;
  const int rows = rows_to_search(ideal), beyond = ideal.width / 16;
  const Rect shifts(-options.min_disparity - options.disparities - beyond, -rows,
                    options.disparities + 2 * beyond, 2 * rows);
  Matches matches;
  for (const sparse::Track& track : sparse::track(left, right, corners, shifts)) {
    const Match match = model.match(corners[track.corner], track.shift);
    if (std::isfinite(match.uncorrected_px)) matches.push_back(match);
  }

  // Where most corners have lookalikes, the few that seem to have none may all be mistaken alike.
  Matches inliers = inliers_of(matches, model.terms());
  const std::size_t count = inliers.size();
  const bool reliable = count >= kLeastMatches && 2 * count > matches.size() &&
                        6 * count > corners.size() &&
                        spread_px(inliers, &Corner::x) > ideal.width / 8.0 &&
                        spread_px(inliers, &Corner::y) > ideal.height / 12.0 &&
                        residual_px(inliers, fit(inliers)) < kMostResidualPx;
  if (!reliable) inliers.clear();
  return inliers;
}

bool pattern_repeats(const Pyramid& left, const Matches& matches, const Model& model) {
  const RectifiedGeometry& ideal = model.rig().view.geometry;
  const int rows = 2 * rows_to_search(ideal);
  const std::vector<Corner> sample = sparse::thinned(corners_of(matches), kSampledForRepeats);
  const Rect shifts(-ideal.width, -rows, 2 * ideal.width, 2 * rows);
  return 2 * sparse::track(left, left, sample, shifts).size() <= sample.size();
}

// If few corners are found again, the images are not a video's, and no motion is assumed. Otherwise
// those that are lost may be moving fast, and are no evidence.
void measure_motion(const Pyramid& left, const Pyramid& before, Matches& matches) {
  const int reach = left.level(0).width / 16, rows = reach / 2;
  const Rect shifts(-reach, -rows, 2 * reach, 2 * rows);
  Matches followed;
  for (const sparse::Track& track : sparse::track(left, before, corners_of(matches), shifts)) {
    followed.push_back(matches[track.corner]);
    followed.back().motion_px = -track.shift.y_px;
  }
  if (3 * followed.size() > matches.size()) matches.swap(followed);
}

}  // namespace self_calibration
}  // namespace cstereo
