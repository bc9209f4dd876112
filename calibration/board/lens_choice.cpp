#include "calibration/board/lens_choice.h"

#include <algorithm>
#include <cmath>

#include "calibration/board/trusted_angle.h"
#include "lib/base/in_parallel.h"

namespace cstereo {
namespace calibration {
namespace {

constexpr std::size_t kFolds = 3;

// Factors on the error of the views left out: what one more radial term must gain, and what makes
// one model clearly worse than another.
constexpr double kPerTerm = 1.01, kClearlyWorse = 1.02;

// A polynomial may turn back before it reaches the image's corners, as no lens does. That does not
// rule it out, since a fisheye's corners may be blank.
constexpr double kTurningBack = 1.04;

// Fewer tools read a fisheye model, so it must not win a tie.
constexpr double kFisheyeExtraTerms = 1.5;

constexpr int kLeastRationalTerms = 4;

void cross_validate(Solution& solution) {
  const std::vector<Observation>& all = solution.bundle.observations;
  double squares = 0;
  for (std::size_t fold = 0; fold < kFolds; ++fold) {
    Bundle rest = {solution.bundle.board, solution.bundle.optics, {}};
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (i % kFolds != fold) rest.observations.push_back(all[i]);
    }
    adjust(rest);
    for (std::size_t i = fold; i < all.size(); i += kFolds)
      squares += std::pow(error_px(rest, with_best_pose(rest, all[i])), 2);
    solution.folds.push_back(rest.optics);
  }
  solution.left_out_px = std::sqrt(squares / static_cast<double>(all.size()));
}

bool turns_back(const Camera& camera, const cv::Size& size) {
  const geometry::FieldOfView field(camera);
  for (const int x : {0, size.width - 1}) {
    for (const int y : {0, size.height - 1}) {
      if (!field.contains(vector_of(unproject(camera, cv::Point2d(x, y))))) return true;
    }
  }
  return false;
}

// Where no board reached the corners of a wide image, the rational model may run to infinity there.
// Fewer terms in its denominator fit almost as well.
Solution solved(Bundle bundle, const cv::Size& size) {
  double focal_doubt = adjust(bundle);
  while (has_pole(bundle, size) && bundle.optics.radial_terms > kLeastRationalTerms) {
    --bundle.optics.radial_terms;
    for (Camera& camera : bundle.optics.cameras) camera.distortion = Camera().distortion;
    focal_doubt = adjust(bundle);
  }
  Solution solution = {bundle, focal_doubt, HUGE_VAL, {}};
  if (!has_pole(bundle, size)) cross_validate(solution);
  if (turns_back(bundle.optics.cameras[0], size)) solution.left_out_px *= kTurningBack;
  return solution;
}

std::vector<Solution> solved(const std::vector<Bundle>& bundles, const cv::Size& size) {
  return in_parallel(bundles, [&](const Bundle& bundle) { return solved(bundle, size); });
}

Solution best_of(const std::vector<Solution>& solutions) {
  const auto cost = [](const Solution& solution) {
    const Optics& optics = solution.bundle.optics;
    const double extra = optics.cameras[0].lens == Lens::Equidistant ? kFisheyeExtraTerms : 0;
    return solution.left_out_px * std::pow(kPerTerm, optics.radial_terms + extra);
  };
  return *std::min_element(solutions.begin(), solutions.end(),
                           [&](const Solution& a, const Solution& b) { return cost(a) < cost(b); });
}

Bundle with_lenses_alike(Bundle bundle) {
  bundle.optics.alike = true;
  bundle.optics.cameras[1].distortion = bundle.optics.cameras[0].distortion;
  return bundle;
}

// Terms that the boards do not need are fitted to noise, and run wild beyond them.
std::vector<Bundle> with_fewer_terms(const std::vector<Solution>& solutions) {
  std::vector<Bundle> bundles;
  for (const Solution& solution : solutions) {
    Bundle bundle = solution.bundle;
    if (bundle.optics.cameras[0].lens == Lens::Rational) continue;
    while (--bundle.optics.radial_terms > 0) bundles.push_back(bundle);
  }
  return bundles;
}

// The solution itself from fewer views, and the models as rich as it, or one term richer, that
// are not clearly worse.
std::vector<Optics> rivals_of(const Solution& best, const std::vector<Solution>& solutions) {
  const auto order = [](const Solution& solution) {
    return std::min(solution.bundle.optics.radial_terms, kLeastRationalTerms);
  };
  std::vector<Optics> rivals = best.folds;
  for (const Solution& solution : solutions) {
    const int more = order(solution) - order(best);
    if ((more == 0 || more == 1) && solution.left_out_px < kClearlyWorse * best.left_out_px)
      rivals.push_back(solution.bundle.optics);
  }
  return rivals;
}

}  // namespace

bool has_pole(const Bundle& bundle, const cv::Size& size) {
  return std::any_of(
      bundle.optics.cameras.begin(), bundle.optics.cameras.end(),
      [&](const Camera& camera) { return geometry::has_pole(camera, size.width, size.height); });
}

Solution choose_lens(const std::vector<Bundle>& models, const cv::Size& size) {
  // Two lenses of one make err alike where no board was, which leaves the disparities right. So
  // they are taken to be alike unless the boards tell them apart.
  std::vector<Bundle> tied(models.size());
  std::transform(models.begin(), models.end(), tied.begin(), with_lenses_alike);
  const std::vector<Solution> alike = solved(tied, size), unlike = solved(models, size);
  std::vector<Solution> solutions =
      best_of(unlike).left_out_px * kClearlyWorse < best_of(alike).left_out_px ? unlike : alike;
  if (models.size() > 1) {
    const std::vector<Solution> plainer = solved(with_fewer_terms(solutions), size);
    solutions.insert(solutions.end(), plainer.begin(), plainer.end());
  }
  Solution best = best_of(solutions);
  limit_to_agreement(best.bundle, rivals_of(best, solutions), size);
  return best;
}

}  // namespace calibration
}  // namespace cstereo
