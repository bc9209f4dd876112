// Many pairs, with files decoded and encoded on threads while the matcher works.
#pragma once

#include "apps/cstereo/match/steps.h"

namespace cstereo {
namespace app {

/// Matches and publishes the jobs in order. A pair that fails is named and the rest go on; only a
/// CudaError ends the run, once the pairs before it are written. Returns true if nothing failed or
/// was unpaired. `threads` is as in Options.
bool match_all(const JobList& list, PairMatcher& matcher, int threads);

}  // namespace app
}  // namespace cstereo
