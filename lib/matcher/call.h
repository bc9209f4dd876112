// One call of a Matcher or a DepthMatcher, on its way to an engine.
#pragma once

#include "lib/matcher/depth.h"
#include "lib/matcher/engine.h"

namespace cstereo {

/// Its views have been checked.
struct MatchCall {
  InputImage left, right;
  DepthOutputs outputs;
  const RectifiedGeometry* geometry;  ///< Null unless a metric output is wanted.

  /// For views in the engine's own memory.
  void run(MatchEngine& engine, Stream stream) const {
    const Matched matched = engine.match(left, right, outputs, stream);
    if (engine.plan().options.fill_holes) engine.fill_holes(matched.map, stream);
    if (geometry == nullptr) return;
    engine.reproject(make_reprojection(*geometry, matched.map, matched.colours, outputs), stream);
  }
};

/// Runs calls with views of any memory on a GPU's engine. They share its working memory, so each
/// waits for the one before it, whichever streams they are on.
class GpuCalls {
 public:
  virtual ~GpuCalls() = default;
  virtual void enqueue(const MatchCall& call, Stream stream) = 0;
  /// On a stream of its own, which it waits for.
  virtual void compute(const MatchCall& call) = 0;
  virtual std::uint64_t working_bytes() const = 0;
};

std::unique_ptr<GpuCalls> make_gpu_calls(MatchEngine& engine, const EngineSetup& setup, int device);

}  // namespace cstereo
