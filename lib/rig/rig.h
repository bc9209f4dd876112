// What is asked of a rig by core, which rectifies with it, and by calibration, which makes it.
#pragma once

#include <string>

#include "cstereo/rig.h"
#include "lib/rig/matrix.h"

namespace cstereo {
namespace geometry {

inline double baseline_of(const Rig& rig) {
  return length(rig.translation_m);
}

inline bool has_view(const Rig& rig) {
  return rig.view.geometry.focal_px != 0;
}

/// The line from the left camera to the right one, in the left one's axes, as the two see it on
/// average.
Vector baseline_direction(const Rig& rig);

/// How many quarter turns anticlockwise each camera's images need, so that both are the same way up
/// and the baseline runs along their rows. They are 0 for a rig of the usual kind.
struct QuarterTurns {
  int left, right;
};
QuarterTurns quarter_turns(const Rig& rig);

/// True if the camera called right stands to the left of the other.
bool is_swapped(const Rig& rig);

/// True if the rig's own view puts a point on the same row of both images.
bool view_aligns_rows(const Rig& rig);

/// Throws Error, as "the <name> size is ...", for a size that no image has.
void validate_size(const std::string& name, int width, int height);

/// validate(), but for a rig whose image size may still be unknown.
void validate_model(const Rig& rig);

/// Of two ideal cameras, of which the right one gives only its principal point's column.
RectifiedGeometry geometry_of(const Camera& left, const Camera& right, int width, int height);

/// The rig's own view or the one that rectify() chooses, with its baseline.
RectifiedView view_of(const Rig& rig);

/// True if rectifying to this view would change no pixel.
bool leaves_images_untouched(const Rig& rig, const RectifiedView& view);

}  // namespace geometry
}  // namespace cstereo
