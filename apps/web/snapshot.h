// The files that a viewer can download.
#pragma once

#include <string>

#include "cstereo/pipeline.h"

namespace cstereo {
namespace web {

/// A settings file that any machine can use.
std::string encode_settings(Options options);

/// The same for matching a frame's rectified pair again.
std::string encode_snapshot_settings(const Frame& frame);

/// A ZIP file of the rectified pair, the colour image, the map and the settings. If the frame has
/// points, it also has the depth, the cloud and the rectified pair's rig.
std::string encode_snapshot(const Frame& frame);

}  // namespace web
}  // namespace cstereo
