// The way into a Pipeline for the benchmark and the tests.
#pragma once

#include "cstereo/pipeline.h"
#include "lib/matcher/engine_setup.h"

namespace cstereo {

struct PipelineAccess {
  /// To be changed before the first pair.
  static EngineSetup& setup(Pipeline& pipeline);
};

}  // namespace cstereo
