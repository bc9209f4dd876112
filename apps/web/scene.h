// What the page draws for itself: the ground, the scan and the cloud.
#pragma once

#include <string>

#include "cstereo/pipeline.h"

namespace cstereo {
namespace web {

/// JSON of the camera's field of view, the way up, its height and the scan. The last two may be
/// null.
std::string encode_scene(const Frame& frame);

/// That JSON, a newline, and at most 120,000 of the frame's points. A point is x, y and z, in 16
/// bits of the JSON's `unit_m`, and then red, green, blue and 0.
std::string encode_scene_with_cloud(const Frame& frame);

}  // namespace web
}  // namespace cstereo
