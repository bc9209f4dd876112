// Rectification maps with one more change of the rectified images built in.
#pragma once

#include <memory>

#include "cstereo/rectification.h"

namespace cstereo {

/// A map between its pixels. Outside them it is nowhere.
SourcePoint sample(const Image<SourcePoint>& map, double x, double y);

/// The maps that do what `maps` do, and then what `warp` does to their results.
std::shared_ptr<const RectifyMaps> warped(const RectifyMaps& maps, const RectifyMaps& warp);

}  // namespace cstereo
