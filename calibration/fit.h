// A rig, made to suit frames of another size or another field of view.
#pragma once

#include "cstereo/calibration.h"

namespace cstereo {
namespace calibration {

/// True if resizing the rig's images could give this size without stretching them.
bool has_shape(const Rig& rig, int width, int height);

struct Fitting {
  std::string name;  ///< The calibration's, for notes and errors.
  CalibrationHints hints;
  bool bins_and_crops;  ///< The camera's modes are binned to their width, and cut to their height.
};

/// The rig for frames of another size, with a note on how it was made. Unless the hints say how,
/// one for frames of its own shape is a guess, with Rig::settle; and this throws Error for another
/// shape that does not tell. `notes` may be null.
Rig fitted(const Rig& rig, int width, int height, const Fitting& fitting, Notes* notes);

/// Settles a guess by the sizes alone.
Rig settled(const Rig& rig, Notes* notes);

/// The rig with a view that spans this angle along its middle row. 0 changes nothing.
Rig with_field_of_view(Rig rig, double degrees);

}  // namespace calibration
}  // namespace cstereo
