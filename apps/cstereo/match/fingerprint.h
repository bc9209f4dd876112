// A fingerprint is a digest of all that decides a pair's results. A rerun keeps only the results
// that have the fingerprint it would give them itself. An empty one is unknown, and equals no
// other.
#pragma once

#include "apps/cstereo/common/calibration_flags.h"
#include "apps/cstereo/match/jobs.h"

namespace cstereo {
namespace app {

/// The part that all pairs share. With `own`, a data set's own calibration is used.
std::string run_fingerprint(const Options& options, const CalibrationFlags& calibration, bool own);

/// `basis` is the run's, or that of the pair before if the results depend on it. Call this before
/// reading the images, so that one which changes meanwhile is matched again the next time.
std::string pair_fingerprint(const std::string& basis, const Job& job);

}  // namespace app
}  // namespace cstereo
