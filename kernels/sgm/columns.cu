// The vertical paths: see fused.cuh. A group walks the four columns of a batch together, and a
// warp's groups take adjacent batches. In the second half of a column the sum is complete, so it
// goes to the choice of a winner and not back to memory.
#include "kernels/sgm/fused.cuh"
#include "kernels/sgm/select.cuh"

namespace cstereo {
namespace kernels {
namespace {

template <typename Math, int kPairs, int kLanes>
class ColumnWalker {
 public:
  __device__ ColumnWalker(const Aggregation& sgm, const BlockDescriptors& descriptors,
                          uint4* volume, bool down)
      : sgm_(sgm),
        descriptors_(descriptors),
        volume_(volume),
        down_(down),
        lane_(threadIdx.x % kLanes),
        batch_(blockIdx.x * (kWarp / kLanes) + threadIdx.x / kLanes),
        y_(down ? 0 : descriptors.layout.height - 1),
        edges_(lane_, kLanes, sgm.disparities) {
    const unsigned first = Costs::first_four(descriptors.layout, batch_, lane_ * Costs::kCells);
#pragma unroll
    for (int i = 0; i < kBanks; ++i) {
      places_[i] = Costs::place_of(first + i, descriptors.layout.bank_fours());
    }
    load(y_);
  }

  template <bool kSelects, bool kTestsUniqueness>
  __device__ __forceinline__ void walk_half() {
    const BlockLayout& layout = descriptors_.layout;
#pragma unroll 1
    for (int left = layout.height / 2; left > 0; --left) {
      const int y = y_;
      y_ = rules::clamped(y + (down_ ? 1 : -1), 0, layout.height - 1);
      uint4* const cells = Stored::address(volume_, layout, batch_, y, lane_);
      Stored stored;
      stored.load(cells);
      Increment<Math, kPairs> increments[kBatch];
#pragma unroll
      for (int c = 0; c < kBatch; ++c) {
        const std::uint32_t penalties = down_ ? source_.left[c].penalties : last_penalties_[c];
        last_penalties_[c] = source_.left[c].penalties;
        const Slice<kPairs> costs = source_.costs(c);
        if (c == kBatch - 1) load(y_);  // As soon as its registers are free.
        increments[c] =
            advance<Math, kLanes>(paths_[c], costs, unpack_penalties<false>(penalties), edges_);
      }
      if (kSelects) {
        select<kTestsUniqueness>(stored, increments, y);
      } else {
#pragma unroll
        for (int c = 0; c < kBatch; ++c) stored.blocks[c].add(increments[c]);
        stored.store(cells);
      }
    }
  }

 private:
  using Costs = CostBatch<kPairs>;
  using Stored = StoredBatch<kPairs, kLanes>;
  static constexpr int kBanks = kPairs / 2;

  __device__ __forceinline__ void load(int y) {
#pragma unroll
    for (int i = 0; i < Costs::kFours; ++i) {
      source_.load_right(descriptors_, i, places_[i % kBanks] + i / kBanks, y);
    }
    source_.load_left(descriptors_, batch_, y);
  }

  template <bool kTestsUniqueness>
  __device__ __forceinline__ void select(const Stored& stored,
                                         const Increment<Math, kPairs> (&increments)[kBatch],
                                         int y) const {
    std::uint32_t winners[kBatch];
#pragma unroll
    for (int c = 0; c < kBatch; ++c) {
      Slice<kPairs> sums;
#pragma unroll
      for (int i = 0; i < kPairs; ++i) sums[i] = stored.blocks[c].pair(i) + paths_[c][i];
      winners[c] = select_winner<Math, kLanes, kTestsUniqueness>(sums, increments[c].path_offset(),
                                                                 lane_ * Costs::kCells, sgm_)
                       .bits;
    }
    if (lane_ != 0 || !sgm_.winners.contains(kBatch * batch_, y)) return;
    *reinterpret_cast<uint4*>(&sgm_.winners(kBatch * batch_, y)) =
        make_uint4(winners[0], winners[1], winners[2], winners[3]);
  }

  const Aggregation& sgm_;
  const BlockDescriptors& descriptors_;
  uint4* volume_;
  bool down_;
  int lane_, batch_, y_;
  RangeEdges<kPairs> edges_;
  unsigned places_[kBanks];
  Costs source_;
  Slice<kPairs> paths_[kBatch] = {};
  std::uint32_t last_penalties_[kBatch] = {};  // Going up, a step has those of the block below.
};

template <typename Math, int kPairs, int kLanes>
__device__ __forceinline__ void walk_columns(const Aggregation& sgm,
                                             const BlockDescriptors& descriptors, uint4* volume) {
  ColumnWalker<Math, kPairs, kLanes> walker(sgm, descriptors, volume, is_forward_warp());
  walker.template walk_half<false, false>();
  __syncthreads();
  if (sgm.selection.uniqueness_percent == 0) {
    walker.template walk_half<true, false>();
  } else {
    walker.template walk_half<true, true>();
  }
}

template <int kPairs, int kLanes>
__global__ void __launch_bounds__(2 * kWarp, tuning::Columns<kPairs>::kBlocks)
    columns_kernel(Aggregation sgm, BlockDescriptors descriptors, uint4* volume) {
  if (uses_half(sgm.arithmetic)) {
    walk_columns<HalfMath, kPairs, kLanes>(sgm, descriptors, volume);
  } else {
    walk_columns<PackedMath, kPairs, kLanes>(sgm, descriptors, volume);
  }
}

struct ColumnKernels {
  template <int kPairs, int kLanes>
  static FusedKernel of() {
    return columns_kernel<kPairs, kLanes>;
  }
};

}  // namespace

cudaError_t aggregate_columns(const Aggregation& sgm, const BlockDescriptors& descriptors,
                              std::uint8_t* volume, const Launcher& launcher) {
  // A column needs only enough padding for its halves to be equal.
  BlockDescriptors walked = descriptors;
  walked.layout.height = rules::round_up(sgm.winners.height, 2);
  return launch_fused<ColumnKernels>(walked.layout.width / kBatch, sgm, walked, volume, launcher);
}

}  // namespace kernels
}  // namespace cstereo
