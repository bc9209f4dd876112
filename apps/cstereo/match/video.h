// A video or a recording, whose pairs can only be read in order.
#pragma once

#include "apps/cstereo/common/times_file.h"
#include "apps/cstereo/match/pair_matcher.h"

namespace cstereo {
namespace app {

/// The job of the pair of this name: the videos, and the files for its results. It may throw.
using JobOfPair = std::function<Job(const std::string&)>;

/// Matches every pair, and writes its results on other threads. The first fault ends the run.
/// With `resume`, results that were made with this fingerprint of the run are kept.
void match_video(const JobOfPair& job_of, const std::string& of_run, bool resume,
                 PairMatcher& matcher, results::TimesFile& times);

}  // namespace app
}  // namespace cstereo
