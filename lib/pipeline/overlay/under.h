// Which of a pair's images a Pipeline paints its overlay over.
#pragma once

#include "cstereo/pipeline.h"
#include "lib/pipeline/overlay/colour_scale.h"
#include "lib/rig/colour.h"

namespace cstereo {
namespace paint {

/// A Frame::Output, or 0 for none. A grey camera's colour image would give the same picture.
inline unsigned output_under(const OverlayStyle& style, const TimedPair& pair) {
  if (style.map_only) return 0;
  return has_colour(pair.left, pair.right) ? Frame::kColour : Frame::kLeft;
}

/// That output, of a Frame or of FrameImages.
template <typename Images>
Backdrop image_under(unsigned output, const Images& images) {
  return output == Frame::kColour ? Backdrop(images.colour) : Backdrop(images.left);
}

}  // namespace paint
}  // namespace cstereo
