// From rectified pairs to the decision that a rig needs another correction.
#pragma once

#include <deque>

#include "cstereo/options.h"
#include "lib/pipeline/self_calibration/fit.h"
#include "lib/pipeline/sparse/lucas_kanade.h"

namespace cstereo {
namespace self_calibration {

/// Grey, and rectified with the correction in force.
struct GreyPair {
  sparse::Grey left, right;
};

class Estimator {
 public:
  /// It begins with the correction `terms`.
  explicit Estimator(const Rig& calibrated, const Terms& terms = Terms(), double correction_px = 0)
      : calibrated_(calibrated), model_(calibrated, terms), correction_px_(correction_px) {}

  const Model& model() const { return model_; }

  /// The root mean square of how far the correction moves the rows of the scene that it came from.
  double correction_px() const { return correction_px_; }

  /// Takes the correction from this pair alone. Of `options`, only the range counts. Returns true
  /// if model() has changed.
  bool learn_from_still(const GreyPair& pair, const Options& options);

  /// The same for a pair of a video, which follows `before`. Several in a row have to agree.
  bool learn_from_video(const GreyPair& pair, const GreyPair& before, const Options& options);

  /// Whether the video's rows are as they have been for a while, so that few pairs need measuring.
  bool is_settled() const { return unsettled_for_ == 0; }

 private:
  struct Observation {
    Matches matches;
    Terms own_fit;
  };

  void remember(Observation seen);
  double tolerance_px() const;
  double usual_step_px() const;
  double scatter_px(const Terms& joint_fit, std::size_t pairs) const;
  double doubt_px(const Terms& joint_fit, double scatter) const;
  bool is_worth_taking(const Terms& fitted, const Matches& matches, double doubt_px) const;
  bool agrees(const GreyPair& pair, const Terms& fitted, const Options& options) const;
  bool take(const Terms& fitted, Matches& matches);

  Rig calibrated_;
  Model model_;
  double correction_px_;

  unsigned video_pairs_ = 0;
  std::size_t unsettled_for_ = 0;  // Measured pairs.
  double first_error_px_ = -1;     // Of the calibration, when a video first showed it.
  std::deque<Observation> recent_;
  std::deque<double> steps_px_;  // Between one pair's own fit and the next's.
};

}  // namespace self_calibration
}  // namespace cstereo
