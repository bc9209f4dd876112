// The private way into the matcher, with parameters that are no preset's.
#pragma once

#include "lib/matcher/engine.h"
#include "lib/matcher/presets.h"

namespace cstereo {
namespace tuning {

/// Throws OptionError for impossible options or parameters. The views must all have one size.
inline void match(const Options& options, const PresetParameters& preset, const InputImage& left,
                  const InputImage& right, ImageView<Disparity> disparity,
                  ImageView<std::uint8_t> confidence) {
  validate(options);
  validate(preset);
  const MatchPlan plan =
      make_plan(resolve_preset(options, preset), left.width, left.height, preset);
  EngineCall call = {left, right, DepthOutputs(), nullptr, nullptr, Navigation()};
  call.outputs.disparity = disparity;
  call.outputs.confidence = confidence;
  const bool staged = options.engine == Engine::Staged;
  make_cpu_engine(plan, staged ? CpuEngine::Reference : CpuEngine::Auto)->compute(call);
}

}  // namespace tuning
}  // namespace cstereo
