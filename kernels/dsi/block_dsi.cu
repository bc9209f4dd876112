// A thread takes 16 disparities of a batch of blocks. Adjacent threads take adjacent disparities,
// so each of a warp's 16-byte stores fills whole blocks of the volume.
#include "kernels/dsi/block_dsi.h"

#include "kernels/dsi/costs.cuh"
#include "kernels/launch/launch.cuh"

namespace cstereo {
namespace kernels {
namespace {

constexpr int kPairs = 8;

// In the order of their disparities.
__device__ __forceinline__ uint4 as_bytes(const Slice<kPairs>& costs) {
  Pair twos[kPairs / 2];
#pragma unroll
  for (int i = 0; i < kPairs / 2; ++i) twos[i] = shift_add<8>(costs[2 * i + 1], costs[2 * i]);
  return make_uint4(__byte_perm(twos[0], twos[1], 0x5410), __byte_perm(twos[2], twos[3], 0x5410),
                    __byte_perm(twos[0], twos[1], 0x7632), __byte_perm(twos[2], twos[3], 0x7632));
}

struct WriteCosts {
  BlockDescriptors descriptors;
  int width;
  uint4* volume;

  __device__ void operator()(int thread, int y) const {
    const int lanes = descriptors.layout.lanes;
    const int batch = rules::small_quotient(thread, lanes), lane = thread - batch * lanes;
    CostBatch<kPairs> source;
    source.load(descriptors, batch, y, 2 * kPairs * lane);
#pragma unroll
    for (int c = 0; c < kBatch; ++c) {
      const int x = kBatch * batch + c;
      const uint4 cells = as_bytes(source.costs(c));
      if (x < width) volume[static_cast<std::size_t>(y * width + x) * lanes + lane] = cells;
    }
  }
};

}  // namespace

BlockLayout dsi_layout(int width, int height, int disparities) {
  return {rules::divide_up(disparities, 2 * kPairs), kPairs, rules::round_up(width, kBatch),
          height};
}

cudaError_t block_dsi(const BlockDescriptors& descriptors, int width, int height,
                      std::uint8_t* volume, const Launcher& launcher) {
  const int threads = descriptors.layout.width / kBatch * descriptors.layout.lanes;
  uint4* const cells = reinterpret_cast<uint4*>(volume);
  return each_pixel(threads, height, launcher, WriteCosts{descriptors, width, cells});
}

}  // namespace kernels
}  // namespace cstereo
