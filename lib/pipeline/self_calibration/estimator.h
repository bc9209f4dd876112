// From rectified pairs to the decision that a rig needs another correction.
#pragma once

#include <deque>

#include "cstereo/options.h"
#include "lib/pipeline/self_calibration/fit.h"
#include "lib/pipeline/self_calibration/lucas_kanade.h"

namespace cstereo {
namespace self_calibration {

/// Grey, and rectified with the correction in force.
struct GreyPair {
  health::Grey left, right;
};

class Estimator {
 public:
  Estimator(const Rig& calibrated, bool knows_focal)
      : calibrated_(calibrated), knows_focal_(knows_focal), model_(calibrated, Terms()) {}

  const Model& model() const { return model_; }

  /// The root mean square of how far the correction moves the rows of the scene that it came from.
  double correction_px() const { return correction_px_; }

  /// Takes the correction from this pair alone. Of `options`, only the range counts. Returns true
  /// if model() has changed.
  bool learn_from_still(const GreyPair& pair, const Options& options);

  /// The same for a pair of a video, which follows `before`. Several in a row have to agree.
  bool learn_from_video(const GreyPair& pair, const GreyPair& before, const Options& options);

 private:
  struct Observation {
    Matches matches;
    Terms own_fit;
  };

  double tolerance_px() const;
  double scatter_px(const Terms& joint_fit) const;
  bool is_worth_taking(const Terms& fitted, const Matches& matches, double scatter_px) const;
  bool take(const Terms& fitted, Matches& matches);

  Rig calibrated_;
  bool knows_focal_;
  Model model_;
  double correction_px_ = 0;

  unsigned video_pairs_ = 0;
  double first_error_px_ = -1;  // Of the calibration, when a video first showed it.
  std::deque<Observation> recent_;
  std::deque<double> steps_px_;  // Between one pair's own fit and the next's.
};

}  // namespace self_calibration
}  // namespace cstereo
