// The search that the depth limits choose.
#pragma once

#include "cstereo/geometry.h"
#include "cstereo/options.h"
#include "lib/pipeline/notices.h"

namespace cstereo {
namespace pipeline {

/// `options`, with the range of disparities that is to be searched. Throws OptionError for limits
/// that the rig cannot serve.
Options with_depth_range(Options options, const RectifiedGeometry& geometry, Notices& notices);

}  // namespace pipeline
}  // namespace cstereo
