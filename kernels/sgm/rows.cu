// The horizontal paths: see fused.cuh. A group walks one row, and a warp's groups take adjacent
// rows. The window of right descriptors slides along in registers, and what the next batch adds to
// it is loaded while this one is walked.
#include "kernels/sgm/fused.cuh"

namespace cstereo {
namespace kernels {
namespace {

template <typename Math, int kPairs, int kLanes>
class RowWalker {
 public:
  __device__ RowWalker(const Aggregation& sgm, const BlockDescriptors& descriptors, uint4* volume)
      : descriptors_(descriptors),
        volume_(volume),
        lane_(threadIdx.x % kLanes),
        y_(blockIdx.x * (kWarp / kLanes) + threadIdx.x / kLanes),
        edges_(lane_, kLanes, sgm.disparities) {}

  template <bool kForward>
  __device__ __forceinline__ void walk_half(bool second) {
    const BlockLayout& layout = descriptors_.layout;
    const int batches = layout.width / kBatch, half = batches / 2, d0 = lane_ * Costs::kCells;
    const int done = second ? half : 0, step = kForward ? 1 : -1;
    int batch = kForward ? done : batches - 1 - done;
    const unsigned first_four = Costs::first_four(layout, 0, d0), bank_fours = layout.bank_fours();
    uint4* cells = Stored::address(volume_, layout, batch, y_, lane_);
    Costs now;
    now.load(descriptors_, batch, y_, d0);
#pragma unroll 1
    for (int left = half; left > 0; --left, cells += step * Stored::kWords * kLanes) {
      Stored stored = {};
      if (second) stored.load(cells);
      batch = kForward ? rules::lesser(batch + 1, batches - 1) : rules::greater(batch - 1, 0);
      Costs next = slid<kForward>(now);
#pragma unroll
      for (int i = 0; i < Costs::kStep; ++i) {
        const int four = kForward ? Costs::kFours - 1 - i : i;
        const unsigned place =
            Costs::place_of(first_four + batch * Costs::kStep + four, bank_fours);
        next.load_right(descriptors_, four, place, y_);
      }
      next.load_left(descriptors_, batch, y_);
      walk_batch<kForward>(now, stored);
      stored.store(cells);
      now = next;
    }
  }

 private:
  using Costs = CostBatch<kPairs>;
  using Stored = StoredBatch<kPairs, kLanes>;

  // The part of the next batch's window that this one's holds.
  template <bool kForward>
  static __device__ __forceinline__ Costs slid(const Costs& now) {
    constexpr int kShift = 4 * Costs::kStep;
    Costs next;
#pragma unroll
    for (int i = 0; i < Costs::kCells; ++i) {
      next.window[kForward ? i : i + kShift] = now.window[kForward ? i + kShift : i];
    }
    return next;
  }

  template <bool kForward>
  __device__ __forceinline__ void walk_batch(const Costs& source, Stored& stored) {
    Increment<Math, kPairs> increments[kBatch];
#pragma unroll
    for (int i = 0; i < kBatch; ++i) {
      const int c = kForward ? i : kBatch - 1 - i;
      const std::uint32_t penalties = kForward ? source.left[c].penalties : last_penalties_;
      last_penalties_ = source.left[c].penalties;
      increments[c] =
          advance<Math, kLanes>(path_, source.costs(c), unpack_penalties<true>(penalties), edges_);
    }
#pragma unroll
    for (int c = 0; c < kBatch; ++c) stored.blocks[c].add(increments[c]);
  }

  const BlockDescriptors& descriptors_;
  uint4* volume_;
  int lane_, y_;
  RangeEdges<kPairs> edges_;
  Slice<kPairs> path_ = {};
  std::uint32_t last_penalties_ = 0;  // Going back, a step has those of the block that it leaves.
};

template <typename Math, int kPairs, int kLanes>
__device__ __forceinline__ void walk_rows(const Aggregation& sgm,
                                          const BlockDescriptors& descriptors, uint4* volume) {
  RowWalker<Math, kPairs, kLanes> walker(sgm, descriptors, volume);
  const bool forward = is_forward_warp();
#pragma unroll 1
  for (int half = 0; half < 2; ++half) {
    if (forward) {
      walker.template walk_half<true>(half == 1);
    } else {
      walker.template walk_half<false>(half == 1);
    }
    __syncthreads();
  }
}

template <int kPairs, int kLanes>
__global__ void __launch_bounds__(2 * kWarp, tuning::kRowBlocks)
    rows_kernel(Aggregation sgm, BlockDescriptors descriptors, uint4* volume) {
  if (uses_half(sgm.arithmetic)) {
    walk_rows<HalfMath, kPairs, kLanes>(sgm, descriptors, volume);
  } else {
    walk_rows<PackedMath, kPairs, kLanes>(sgm, descriptors, volume);
  }
}

struct RowKernels {
  template <int kPairs, int kLanes>
  static FusedKernel of() {
    return rows_kernel<kPairs, kLanes>;
  }
};

}  // namespace

BlockLayout fused_layout(int width, int height, int disparities, bool short_slices) {
  BlockLayout layout = {kWarp, 8, 0, 0};
  const auto consider = [&](int pairs, int lanes) {
    const int depth = 2 * pairs * lanes;
    const bool is_short = pairs == 2, has_short = layout.pairs == 2;
    if (depth < disparities || (is_short && !short_slices)) return;
    if (is_short == has_short ? depth >= layout.depth() : has_short) return;
    layout.pairs = pairs;
    layout.lanes = lanes;
  };
#define CSTEREO_CONSIDER(kPairs, kLanes) consider(kPairs, kLanes);
  CSTEREO_FUSED_SHAPES(CSTEREO_CONSIDER)
#undef CSTEREO_CONSIDER
  // A warp has whole groups both ways, and so has each half of a line.
  const int groups = rules::greater(kWarp / layout.lanes, 2);
  layout.width = rules::round_up(width, groups * kBatch);
  layout.height = rules::round_up(height, groups);
  return layout;
}

cudaError_t aggregate_rows(const Aggregation& sgm, const BlockDescriptors& descriptors,
                           std::uint8_t* volume, const Launcher& launcher) {
  return launch_fused<RowKernels>(descriptors.layout.height, sgm, descriptors, volume, launcher);
}

}  // namespace kernels
}  // namespace cstereo
