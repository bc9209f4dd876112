// The yard in data/sample. `phase` goes from 0 to 1 over one loop of the clip; the still is at 0.
#pragma once

#include "data/renderer/render.h"

namespace cstereo {
namespace renderer {

Scene sample_scene(double phase);

/// The rig for images of this width. They are 5/8 as high.
StereoCamera sample_camera(int width, double phase);

}  // namespace renderer
}  // namespace cstereo
