// The fused engine: four paths, with their costs computed as they go and never stored.
#pragma once

#include "kernels/census/blocks.h"
#include "kernels/sgm/aggregation.h"

namespace cstereo {
namespace kernels {

/// Long slices take the fewest instructions. Short ones make more warps, each with shorter steps,
/// which is what a large GPU needs.
BlockLayout fused_layout(int width, int height, int disparities, bool short_slices);

inline std::uint64_t fused_volume_bytes(const BlockLayout& layout) {
  return static_cast<std::uint64_t>(layout.width) * layout.height * layout.depth();
}

/// The two horizontal paths. Fills the volume.
cudaError_t aggregate_rows(const Aggregation& sgm, const BlockDescriptors& descriptors,
                           std::uint8_t* volume, const Launcher& launcher);

/// The two vertical paths. Uses up the volume and fills `sgm.winners`.
cudaError_t aggregate_columns(const Aggregation& sgm, const BlockDescriptors& descriptors,
                              std::uint8_t* volume, const Launcher& launcher);

}  // namespace kernels
}  // namespace cstereo
