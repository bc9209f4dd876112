// Least squares: which terms account for the row errors of some matches.
#pragma once

#include <vector>

#include "lib/pipeline/self_calibration/model.h"

namespace cstereo {
namespace self_calibration {

using Matches = std::vector<Match>;

/// Those that agree with the best fit, which is sought from the `present` correction.
Matches inliers_of(const Matches& matches, const Terms& present);

/// The terms that fit best, with 0 for each that the matches do not determine.
Terms fit(const Matches& matches);

/// The root mean square, over the matches, of how far the rows move from one correction to another.
double distance_px(const Matches& matches, const Terms& from, const Terms& to);

/// How much row error, as a root mean square, going from one correction to the other removes, less
/// what a skew of up to `most_skew` frames between the cameras would account for.
double gain_px(const Matches& matches, const Terms& from, const Terms& to, double most_skew);

/// The root mean square of the row errors that a correction leaves.
double residual_px(const Matches& matches, const Terms& terms);

}  // namespace self_calibration
}  // namespace cstereo
