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

// Of the measured pairs: the latest few are fitted together, and all that are kept show how steady
// the rows are.
constexpr std::size_t kPairsToAgree = 4, kPairsKept = 16, kStepsKept = 9;

// How many times its own uncertainty an error must be.
constexpr double kMargin = 3;

// The same for an error that only the latest few pairs show, beyond a measurement's own noise.
constexpr double kHastyMargin = 20;

constexpr double kMostSkewFrames = 3;

bool same(const sparse::Grey& a, const sparse::Grey& b) {
  for (int y = 0; y < a.height; ++y) {
    if (!std::equal(a.row(y), a.row(y) + a.width, b.row(y))) return false;
  }
  return true;
}

Matches match_all_corners(const GreyPair& pair, const Model& model, const Options& options) {
  const Pyramid left(pair.left);
  return match_corners(left, Pyramid(pair.right), sparse::find_corners(left), model, options);
}

// How far the matches' own errors may have moved a fit.
double chance_px(const Matches& matches, const Terms& fitted) {
  return residual_px(matches, fitted) * std::sqrt(3 / static_cast<double>(matches.size()));
}

}  // namespace

double Estimator::tolerance_px() const {
  if (model_.terms() != Terms()) return kCorrectedPx;
  return first_error_px_ < 0 ? kSoundPx : std::min(kSoundPx, kDriftPx + 2 * first_error_px_);
}

bool Estimator::learn_from_still(const GreyPair& pair, const Options& options) {
  Matches matches = match_all_corners(pair, model_, options);
  if (matches.empty()) return false;
  const Terms fitted = fit(matches);
  return is_worth_taking(fitted, matches, 0) &&
         !pattern_repeats(Pyramid(pair.left), matches, model_) && take(fitted, matches);
}

bool Estimator::learn_from_video(const GreyPair& pair, const GreyPair& before,
                                 const Options& options) {
  if (unsettled_for_ > 0) --unsettled_for_;

  // If one camera repeats its image and the other does not, they are out of step.
  if (same(pair.left, before.left) != same(pair.right, before.right)) return false;

  // Pairs take turns at the corners, since they are fitted together.
  const Pyramid left(pair.left), right(pair.right);
  const std::vector<Corner> all = sparse::find_corners(left);
  std::vector<Corner> corners;
  const std::size_t stride = all.size() > sparse::kPlentyOfCorners ? 2 : 1;
  for (std::size_t i = video_pairs_++ % stride; i < all.size(); i += stride)
    corners.push_back(all[i]);

  Observation seen;
  seen.matches = match_corners(left, right, corners, model_, options);
  if (seen.matches.empty()) return false;
  seen.own_fit = fit(seen.matches);
  if (distance_px(seen.matches, model_.terms(), seen.own_fit) > tolerance_px() / 2) {
    measure_motion(left, Pyramid(before.left), seen.matches);
  }

  remember(std::move(seen));
  if (recent_.size() < kPairsToAgree) return false;

  Matches matches;
  for (auto one = recent_.end() - kPairsToAgree; one != recent_.end(); ++one) {
    matches.insert(matches.end(), one->matches.begin(), one->matches.end());
  }
  const Terms fitted = fit(matches);
  const double scatter = scatter_px(fitted, kPairsToAgree);
  if (first_error_px_ < 0) first_error_px_ = distance_px(matches, Terms(), fitted) + scatter;
  if (!is_worth_taking(fitted, matches, kMargin * scatter)) return false;
  unsettled_for_ = kPairsToAgree;
  if (!is_worth_taking(fitted, matches, doubt_px(fitted, scatter)) ||
      !agrees(before, fitted, options) || pattern_repeats(left, recent_.back().matches, model_) ||
      !take(fitted, matches)) {
    return false;
  }
  for (Observation& one : recent_) {
    for (Match& match : one.matches) model_.linearise(match);
  }
  return true;
}

void Estimator::remember(Observation seen) {
  bool sudden = true;
  if (!recent_.empty()) {
    steps_px_.push_back(distance_px(seen.matches, recent_.back().own_fit, seen.own_fit));
    sudden = steps_px_.back() > kCorrectedPx + kMargin * usual_step_px();
  }
  if (sudden) unsettled_for_ = kPairsToAgree;
  recent_.push_back(std::move(seen));
  if (steps_px_.size() > kStepsKept) steps_px_.pop_front();
  if (recent_.size() > kPairsKept) recent_.pop_front();
}

// A knock is one large step, which the median ignores.
double Estimator::usual_step_px() const {
  std::vector<double> steps(steps_px_.begin(), steps_px_.end());
  std::sort(steps.begin(), steps.end());
  return steps[steps.size() / 2];
}

// A few pairs of a shaking rig may agree by chance, so the usual step between pairs counts too.
double Estimator::scatter_px(const Terms& joint_fit, std::size_t pairs) const {
  double scatter = usual_step_px();
  for (std::size_t i = recent_.size() - pairs; i < recent_.size(); ++i) {
    scatter = std::max(scatter, distance_px(recent_[i].matches, recent_[i].own_fit, joint_fit));
  }
  return scatter;
}

// If cameras are out of step, a vibration near a multiple of the frame rate moves their rows apart
// and back so slowly that a few pairs agree, and the scene hardly seems to move. So an error must
// either be as steady as a knock leaves it, or have lasted for some seconds.
double Estimator::doubt_px(const Terms& joint_fit, double scatter) const {
  const double noise = kMargin * chance_px(recent_.back().matches, joint_fit);
  const double hasty = std::max(kMargin * scatter, kHastyMargin * (scatter - noise));
  if (recent_.size() < kPairsKept) return hasty;
  return std::min(hasty, kMargin * scatter_px(joint_fit, kPairsKept));
}

bool Estimator::is_worth_taking(const Terms& fitted, const Matches& matches,
                                double doubt_px) const {
  const double needed_px =
      std::max(tolerance_px(), doubt_px) + kMargin * chance_px(matches, fitted);
  return gain_px(matches, model_.terms(), fitted, kMostSkewFrames) > needed_px;
}

// Pairs that are some frames apart may all meet a quick vibration at one phase. Two in a row do
// not.
bool Estimator::agrees(const GreyPair& pair, const Terms& fitted, const Options& options) const {
  const Matches matches = match_all_corners(pair, model_, options);
  if (matches.empty()) return false;
  return kMargin * distance_px(matches, fit(matches), fitted) <
         distance_px(matches, model_.terms(), fitted);
}

// With a second step of Gauss and Newton's method, since a degree is too much for the first order.
bool Estimator::take(const Terms& fitted, Matches& matches) {
  const Model first_step(calibrated_, fitted);
  for (Match& match : matches) first_step.linearise(match);
  Terms terms = fit(matches);
  if (distance_px(matches, Terms(), terms) < kNothingPx) terms = Terms();
  if (terms == model_.terms()) return false;
  correction_px_ = distance_px(matches, Terms(), terms);
  model_ = Model(calibrated_, terms);
  return true;
}

}  // namespace self_calibration
}  // namespace cstereo
