#include "lib/pipeline/health/row_error.h"

#include <cmath>

namespace cstereo {
namespace pipeline {

// A pipeline of its own takes the pair in any format and memory. Its map is not wanted, so its
// search is short.
double row_error_px(const TimedPair& pair, const Rig& rig, const Options& options) {
  Options quick;
  quick.backend = options.backend;
  quick.threads = options.threads;
  quick.disparities = 1;
  quick.health_check = false;
  Pipeline trial(quick);
  trial.set_rig(rig);
  const Frame frame = trial.process(pair, Frame::kLeft | Frame::kRight);
  const Health health = check_health(frame.left, frame.right, Options());
  if (health.evidence == Health::Evidence::Unrelated || health.has(HealthWarning::Kind::UnevenRows))
    return HUGE_VAL;
  return health.evidence == Health::Evidence::Enough ? std::fabs(health.row_offset_px) : NAN;
}

}  // namespace pipeline
}  // namespace cstereo
