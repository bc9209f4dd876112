// The way into a Pipeline for the benchmark and the tests.
#pragma once

#include <functional>

#include "lib/pipeline/gpu_queue.h"

namespace cstereo {

struct PipelineAccess {
  /// Before the first pair. `adjust` is given each matcher that the pipeline makes.
  static void instrument(Pipeline& pipeline, const pipeline::GpuSetup& setup,
                         std::function<void(Matcher&)> adjust = nullptr);
};

}  // namespace cstereo
