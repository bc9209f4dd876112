// A rig, made to suit frames of another size or another field of view.
#pragma once

#include "cstereo/calibration.h"

namespace cstereo {
namespace calibration {

/// True if resizing the rig's images could give this size without stretching them.
bool has_shape(const Rig& rig, int width, int height);

/// The rig for frames of another size, with a note on how it was made. `bins_and_crops` is for a
/// camera whose modes are known to be binned to their width and then cut to their height. Throws
/// Error if `fit` is Auto and the sizes do not settle it.
Rig fitted(const Rig& rig, int width, int height, CalibrationHints::Fit fit, bool bins_and_crops,
           std::string& note);

/// The rig with a view that spans this angle along its middle row. 0 changes nothing.
Rig with_field_of_view(Rig rig, double degrees);

}  // namespace calibration
}  // namespace cstereo
