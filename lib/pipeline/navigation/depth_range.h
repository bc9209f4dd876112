// The search that the width or the depth limits choose.
#pragma once

#include "cstereo/geometry.h"
#include "cstereo/options.h"
#include "lib/pipeline/notices.h"

namespace cstereo {
namespace pipeline {

/// `options`, with the range of disparities that is to be searched. `greatest` is as in
/// Pipeline::set_greatest_disparity. Throws OptionError for limits
/// that the rig cannot serve.
Options with_depth_range(Options options, const RectifiedGeometry& geometry, int greatest,
                         Notices& notices);

}  // namespace pipeline
}  // namespace cstereo
