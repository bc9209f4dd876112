// What the fused engine's two kernels share.
//
// A group of lanes holds one block's disparities, and takes a batch of four adjacent blocks at a
// time. A line's two paths start at its opposite ends, in the two warps of a thread block, and add
// to the volume until they meet. Past a barrier, each walks the half that the other has left. No
// thread block waits for another, so the engine fills any number of multiprocessors.
#pragma once

#include "kernels/dsi/costs.cuh"
#include "kernels/launch/launch.cuh"
#include "kernels/sgm/fused.h"
#include "kernels/sgm/path.cuh"

namespace cstereo {
namespace kernels {

/// One lane's bytes of a batch in the volume, which is [y][batch][word][lane][block]. So whatever
/// the slice's length, every access is 16 bytes, and a group's accesses are contiguous.
template <int kPairs, int kLanes>
struct StoredBatch {
  static constexpr int kWords = kPairs / 2;
  ByteSlice<kPairs> blocks[kBatch];

  static __device__ __forceinline__ uint4* address(uint4* volume, const BlockLayout& layout,
                                                   int batch, int y, int lane) {
    const unsigned batches_before = y * (layout.width / kBatch) + batch;
    return volume + batches_before * std::size_t{kWords * kLanes} + lane;
  }

  __device__ __forceinline__ void load(const uint4* from) {
#pragma unroll
    for (int j = 0; j < kWords; ++j) {
      const uint4 four = from[j * kLanes];
      blocks[0].words[j] = four.x;
      blocks[1].words[j] = four.y;
      blocks[2].words[j] = four.z;
      blocks[3].words[j] = four.w;
    }
  }

  __device__ __forceinline__ void store(uint4* to) const {
#pragma unroll
    for (int j = 0; j < kWords; ++j) {
      to[j * kLanes] = make_uint4(blocks[0].words[j], blocks[1].words[j], blocks[2].words[j],
                                  blocks[3].words[j]);
    }
  }
};

/// Through a ballot, so that the compiler knows that a warp does not diverge.
__device__ __forceinline__ bool is_forward_warp() {
  return ballot(threadIdx.y == 0) != 0;
}

/// The slices that there are kernels for, as pairs and lanes.
#define CSTEREO_FUSED_SHAPES(SHAPE) \
  SHAPE(8, 2)                       \
  SHAPE(6, 4)                       \
  SHAPE(8, 4)                       \
  SHAPE(6, 8) SHAPE(8, 8) SHAPE(6, 16) SHAPE(8, 16) SHAPE(8, 32) SHAPE(2, 16) SHAPE(2, 32)

using FusedKernel = void (*)(Aggregation sgm, BlockDescriptors descriptors, uint4* volume);

/// Launches `Kernels::of<kPairs, kLanes>()`, with a group from each end of every line.
template <typename Kernels>
cudaError_t launch_fused(int lines, const Aggregation& sgm, const BlockDescriptors& descriptors,
                         std::uint8_t* volume, const Launcher& launcher) {
  const BlockLayout& layout = descriptors.layout;
  FusedKernel kernel = nullptr;
#define CSTEREO_TRY_SHAPE(kPairs, kLanes)                   \
  if (layout.pairs == (kPairs) && layout.lanes == (kLanes)) \
    kernel = Kernels::template of<kPairs, kLanes>();
  CSTEREO_FUSED_SHAPES(CSTEREO_TRY_SHAPE)
#undef CSTEREO_TRY_SHAPE
  if (kernel == nullptr) return cudaErrorInvalidValue;
  return launch(kernel, lines / (kWarp / layout.lanes), dim3(kWarp, 2), 0, launcher, sgm,
                descriptors, reinterpret_cast<uint4*>(volume));
}

}  // namespace kernels
}  // namespace cstereo
