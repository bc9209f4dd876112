// Self-calibration within a Pipeline: which pairs are measured, on which thread, and when the
// matcher gets new maps. docs/health.md describes the method.
#pragma once

#include <future>

#include "cstereo/pipeline.h"
#include "lib/matcher/engine.h"
#include "lib/pipeline/notices.h"
#include "lib/pipeline/self_calibration/estimator.h"
#include "lib/rig/rectify_pair.h"

namespace cstereo {
namespace self_calibration {

inline bool is_on(const Options& options, Pipeline::Mode mode) {
  if (options.self_calibrate == Switch::Auto) return mode == Pipeline::Mode::Live;
  return options.self_calibrate == Switch::On;
}

/// A measurement's result is taken this many pairs after the last one that it needs, however early
/// it is ready, so that neither the threads' timing nor the pairs in flight show in the maps.
constexpr int kDelay = 4;

/// A measurement needs two pairs in a row: the first only shows how the scene moves.
enum class Role { None, First, Second };

/// It serves one rig and one size of image.
class Calibrator {
 public:
  /// `rig` is the one that `calibrated` was made from, or null if that is unknown. If there is an
  /// `earlier` calibrator, of this rig at another size, its video's correction carries over.
  Calibrator(Pipeline::Mode mode, const Rectification& calibrated, std::shared_ptr<const Rig> rig,
             const Calibrator* earlier);

  /// Before a pair is matched: gives `engine` the maps for it, and `frame` the correction.
  /// Returns true if the maps are not those of the last pair.
  bool correct(const TimedPair& pair, MatchEngine& engine, Frame& frame,
               pipeline::Notices& notices);

  /// What that pair's correction hides from a health check, and the user should know.
  std::vector<HealthWarning> warnings() const;

  /// Whether that pair's Frame must have the rectified images.
  bool wants_pair() const;

  /// Before the next pair. Nothing is learnt unless both cameras are `working`.
  Role count_pair(bool working);

  /// In the pairs' order, once their Frames have pixels. All pairs must have got this far before
  /// correct() is given other options, or a pair of another origin.
  void learn_from(const Frame& frame, Role role);

 private:
  /// A correction, ready for use. The tables are gone once an engine has them.
  struct Result {
    Correction correction;
    std::shared_ptr<const Rig> rig;
    std::shared_ptr<const RectifyMaps> maps;
    std::shared_ptr<const RemapTables> tables;
  };

  void carry_over(const Calibrator& earlier);
  Result uncorrected() const;
  Result result_of(const Estimator& estimator) const;
  void forget_video();
  void take_result_if_due(const TimedPair& pair);
  void tell(pipeline::Notices& notices);

  const Pipeline::Mode mode_;
  const Rectification calibrated_;
  const std::shared_ptr<const Rig> rig_;
  const Rig modelled_;  // That, or else the rig whose raw images are the rectified ones.
  Result current_;
  double told_px_ = 0;

  // A cycle is a pause, two pairs that are copied, and a delay while the second is measured.
  bool follows_video_ = false, working_ = true, has_before_ = false;
  Role last_role_ = Role::None;
  int pause_ = 0, delay_ = 0;
  unsigned cycles_ = 0;

  // The other thread has these while it runs. The future goes first, as it waits for the thread.
  Estimator estimator_;
  RectifiedPair before_, latest_;
  std::future<std::unique_ptr<Result>> running_;
};

}  // namespace self_calibration
}  // namespace cstereo
