#include "lib/pipeline/self_calibration/estimator.h"

#include <algorithm>
#include <cmath>

#include "lib/pipeline/self_calibration/observation.h"

namespace cstereo {
namespace self_calibration {
namespace {

// Row errors here are root mean squares over the matches. Well rectified real pairs have up to
// 0.42 px, and must be left as they are. A rig that has been corrected is held far more closely,
// and one whose correction comes to almost nothing gets its calibration back.
constexpr double kSoundPx = 0.5, kCorrectedPx = 0.06, kNothingPx = 0.1;

// A video that began far better than kSoundPx has drifted once it is this much worse than twice
// what it began with. The factor allows for a lens's own errors, which differ from scene to scene.
constexpr double kDriftPx = 0.1;

constexpr std::size_t kPairsToAgree = 4, kStepsKept = 9;

// How many times its own uncertainty an error must be.
constexpr double kMargin = 3;

constexpr double kMostSkewFrames = 3;

bool same(const health::Grey& a, const health::Grey& b) {
  for (int y = 0; y < a.height; ++y) {
    if (!std::equal(a.row(y), a.row(y) + a.width, b.row(y))) return false;
  }
  return true;
}

}  // namespace

double Estimator::tolerance_px() const {
  if (model_.terms() != Terms()) return kCorrectedPx;
  return first_error_px_ < 0 ? kSoundPx : std::min(kSoundPx, kDriftPx + 2 * first_error_px_);
}

bool Estimator::learn_from_still(const GreyPair& pair, const Options& options) {
  const Pyramid left(pair.left), right(pair.right);
  Matches matches = match_corners(left, right, find_corners(left), model_, options);
  if (matches.empty()) return false;
  const Terms fitted = fit(matches, knows_focal_);
  return is_worth_taking(fitted, matches, 0) && !pattern_repeats(left, matches, model_) &&
         take(fitted, matches);
}

bool Estimator::learn_from_video(const GreyPair& pair, const GreyPair& before,
                                 const Options& options) {
  // If one camera repeats its image and the other does not, they are out of step.
  if (same(pair.left, before.left) != same(pair.right, before.right)) return false;

  // Pairs take turns at the corners, since they are fitted together.
  const Pyramid left(pair.left), right(pair.right);
  const std::vector<Corner> all = find_corners(left);
  std::vector<Corner> corners;
  const std::size_t stride = all.size() > kPlentyOfCorners ? 2 : 1;
  for (std::size_t i = video_pairs_++ % stride; i < all.size(); i += stride)
    corners.push_back(all[i]);

  Observation seen;
  seen.matches = match_corners(left, right, corners, model_, options);
  if (seen.matches.empty()) return false;
  seen.own_fit = fit(seen.matches, knows_focal_);
  if (distance_px(seen.matches, model_.terms(), seen.own_fit) > tolerance_px() / 2) {
    measure_motion(left, Pyramid(before.left), seen.matches);
  }

  if (!recent_.empty()) {
    steps_px_.push_back(distance_px(seen.matches, recent_.back().own_fit, seen.own_fit));
  }
  recent_.push_back(std::move(seen));
  if (steps_px_.size() > kStepsKept) steps_px_.pop_front();
  if (recent_.size() > kPairsToAgree) recent_.pop_front();
  if (recent_.size() < kPairsToAgree) return false;

  Matches matches;
  for (const Observation& one : recent_) {
    matches.insert(matches.end(), one.matches.begin(), one.matches.end());
  }
  const Terms fitted = fit(matches, knows_focal_);
  const double scatter = scatter_px(fitted);
  if (first_error_px_ < 0) first_error_px_ = distance_px(matches, Terms(), fitted) + scatter;
  if (!is_worth_taking(fitted, matches, scatter) ||
      pattern_repeats(left, recent_.back().matches, model_) || !take(fitted, matches)) {
    return false;
  }
  for (Observation& one : recent_) {
    for (Match& match : one.matches) model_.linearise(match);
  }
  return true;
}

// A few pairs of a shaking rig may agree by chance, so the usual step between pairs counts too. A
// knock is one large step, which the median ignores.
double Estimator::scatter_px(const Terms& joint_fit) const {
  std::vector<double> steps(steps_px_.begin(), steps_px_.end());
  std::sort(steps.begin(), steps.end());
  double scatter = steps[steps.size() / 2];
  for (const Observation& one : recent_) {
    scatter = std::max(scatter, distance_px(one.matches, one.own_fit, joint_fit));
  }
  return scatter;
}

bool Estimator::is_worth_taking(const Terms& fitted, const Matches& matches,
                                double scatter_px) const {
  const double chance_px =
      residual_px(matches, fitted) * std::sqrt(3 / static_cast<double>(matches.size()));
  const double needed_px = std::hypot(tolerance_px(), kMargin * scatter_px) + kMargin * chance_px;
  return gain_px(matches, model_.terms(), fitted, kMostSkewFrames) > needed_px;
}

// With a second step of Gauss and Newton's method, since a degree is too much for the first order.
bool Estimator::take(const Terms& fitted, Matches& matches) {
  const Model first_step(calibrated_, fitted);
  for (Match& match : matches) first_step.linearise(match);
  Terms terms = fit(matches, knows_focal_);
  if (distance_px(matches, Terms(), terms) < kNothingPx) terms = Terms();
  if (terms == model_.terms()) return false;
  correction_px_ = distance_px(matches, Terms(), terms);
  model_ = Model(calibrated_, terms);
  return true;
}

}  // namespace self_calibration
}  // namespace cstereo
