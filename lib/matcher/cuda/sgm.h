// From descriptors to winners on the GPU, by either engine.
#pragma once

#include "kernels/census/blocks.h"
#include "kernels/sgm/aggregation.h"
#include "lib/matcher/cuda/queue.h"
#include "lib/matcher/plan.h"

namespace cstereo {
namespace cuda {

class Sgm {
 public:
  /// Makes its buffers, all but the volume. The plan's descriptors and adaptation are on the
  /// device. Throws OptionError if the setup forces an engine that cannot serve the plan.
  Sgm(const LevelPlan& plan, const EngineSetup& setup, Arena& memory);

  /// The size of what the caller lends to aggregate().
  std::uint64_t volume_bytes() const;

  cudaError_t merge_blocks(const Queue& queue) const;
  void aggregate(std::uint8_t* volume, const Queue& queue) const;

  rules::Plane<const rules::Winner> winners() const { return sgm_.winners; }

 private:
  std::uint64_t stored_cells() const;
  void aggregate_staged(std::uint8_t* volume, const Queue& queue) const;

  rules::Descriptors descriptors_;
  const rules::Adaptation* adaptation_;
  rules::Blocks shape_;
  bool fused_;
  kernels::Aggregation sgm_;
  kernels::BlockDescriptors blocks_ = {};
};

}  // namespace cuda
}  // namespace cstereo
