// Everything that an engine needs to know about one size of frame, worked out once.
#pragma once

#include "cstereo/options.h"
#include "kernels/rules/input.h"

namespace cstereo {

struct Plan {
  Options options;    ///< With no field left at kFromPreset.
  int width, height;  ///< Of the rectified pair and of the outputs.
  Rect roi;           ///< Never empty.
};

/// `options` with the preset's values filled in.
Options resolve_preset(Options options);

/// Throws if inputs of this size don't suit the (resolved) options.
Plan make_plan(const Options& options, int input_width, int input_height);

/// One of RectifyMaps' tables in the fixed point that every engine samples with.
Image<rules::Tap> make_taps(const Image<SourcePoint>& map, int source_width, int source_height);

}  // namespace cstereo
