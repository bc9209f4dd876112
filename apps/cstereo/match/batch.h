// Many pairs, with files decoded and encoded on threads while the matcher works.
#pragma once

#include "apps/cstereo/match/pair_matcher.h"
#include "apps/cstereo/match/tasks.h"

namespace cstereo {
namespace app {

/// Matches the tasks and writes their results. A pair that fails is named and the rest go on; only
/// a CudaError or a full disk ends the run, once the pairs under way are written. Returns true if
/// nothing failed. `threads` is as in Options.
bool match_all(const std::vector<Job>& jobs, const TaskList& list, PairMatcher& matcher,
               int threads);

}  // namespace app
}  // namespace cstereo
