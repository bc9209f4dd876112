// Trying a rig on a pair, to choose between rigs that the frames may be of.
#pragma once

#include "cstereo/pipeline.h"

namespace cstereo {
namespace pipeline {

/// A RowError for this pair. Of `options`, only the backend and the threads count.
double row_error_px(const TimedPair& pair, const Rig& rig, const Options& options);

}  // namespace pipeline
}  // namespace cstereo
