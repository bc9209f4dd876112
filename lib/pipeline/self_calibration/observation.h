// What one rectified pair shows of its rig.
#pragma once

#include "cstereo/options.h"
#include "lib/pipeline/self_calibration/fit.h"
#include "lib/pipeline/sparse/corners.h"

namespace cstereo {
namespace self_calibration {

using sparse::Corner;
using sparse::Pyramid;

/// Seeks corners of the left image in the right one, over the range of `options`. Returns the
/// matches that agree on the rows, or none if they are too few or too close together to rely on.
/// `model` is the one that rectified the pair.
Matches match_corners(const Pyramid& left, const Pyramid& right, const std::vector<Corner>& corners,
                      const Model& model, const Options& options);

/// Whether most of the matches have a lookalike elsewhere in the left image. If such a pattern is
/// nearer than the range, they may all have been matched to its next repeat, and agree.
bool pattern_repeats(const Pyramid& left, const Matches& matches, const Model& model);

/// Gives the matches their motion since the left image `before`.
void measure_motion(const Pyramid& left, const Pyramid& before, Matches& matches);

}  // namespace self_calibration
}  // namespace cstereo
