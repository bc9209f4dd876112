// The private way into the matcher, with parameters that are no preset's.
#pragma once

#include "lib/matcher/call.h"
#include "lib/matcher/presets.h"

namespace cstereo {
namespace tuning {

/// Throws OptionError for impossible options or parameters. The views must all have one size.
inline void match(const Options& options, const PresetParameters& preset, const InputImage& left,
                  const InputImage& right, ImageView<Disparity> disparity,
                  ImageView<std::uint8_t> confidence) {
  const Processor processor(options);
  validate(preset);
  const MatchPlan plan =
      make_plan(resolve_preset(options, preset), left.width, left.height, preset);
  MatchCall call = {left, right, DepthOutputs(), nullptr};
  call.outputs.disparity = disparity;
  call.outputs.confidence = confidence;
  const std::unique_ptr<MatchEngine> engine = processor.make_engine(plan, EngineSetup());
  if (processor.backend == Backend::Cpu) return call.run(*engine, nullptr);
  make_gpu_calls(*engine, EngineSetup(), processor.device)->compute(call);
}

}  // namespace tuning
}  // namespace cstereo
