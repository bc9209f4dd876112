// The matcher's costs, computed in registers: one lane's slice of disparities for a batch of four
// adjacent blocks, from the window of right descriptors that they share.
#pragma once

#include "kernels/census/blocks.h"
#include "kernels/sgm/arithmetic.cuh"

namespace cstereo {
namespace kernels {

template <int kPairs>
struct CostBatch {
  static constexpr int kCells = 2 * kPairs, kStep = 2;
  static constexpr int kFours = kCells / 4 + kStep;  ///< From one batch to the next, kStep are new.

  /// The first four of the window of batch number `batch`, for the slice from disparity `d0`.
  static __device__ __forceinline__ unsigned first_four(const BlockLayout& layout, int batch,
                                                        int d0) {
    return batch * kStep + (layout.depth() - d0 - kCells) / 4;
  }

  /// Where a row of the right plane has it.
  static __device__ __forceinline__ unsigned place_of(unsigned four, unsigned bank_fours) {
    return four % (kPairs / 2) * bank_fours + four / (kPairs / 2);
  }

  /// Sets four number `i` of the window.
  __device__ __forceinline__ void load_right(const BlockDescriptors& from, int i, unsigned place,
                                             int y) {
    const unsigned at = y * from.right.stride + place;
    const uint4 four = __ldg(from.right.data + at);
    std::uint32_t* const to = window + 4 * i;
    to[0] = four.x;
    to[1] = four.y;
    to[2] = four.z;
    to[3] = four.w;
  }

  __device__ __forceinline__ void load_left(const BlockDescriptors& from, int batch, int y) {
    const unsigned at = y * from.left.stride + kBatch * batch;
#pragma unroll
    for (int c = 0; c < kBatch; c += 2) {
      const uint4 two = __ldg(reinterpret_cast<const uint4*>(from.left.data + at) + c / 2);
      left[c] = {two.x, two.y};
      left[c + 1] = {two.z, two.w};
    }
  }

  __device__ __forceinline__ void load(const BlockDescriptors& from, int batch, int y, int d0) {
    const unsigned first = first_four(from.layout, batch, d0);
#pragma unroll
    for (int i = 0; i < kFours; ++i)
      load_right(from, i, place_of(first + i, from.layout.bank_fours()), y);
    load_left(from, batch, y);
  }

  /// rules::cost for block c of the batch.
  __device__ __forceinline__ Slice<kPairs> costs(int c) const {
    Slice<kPairs> slice;
#pragma unroll
    for (int i = 0; i < kPairs; ++i) {
      slice[i] = shift_add<16>(distance(c, kPairs + i), distance(c, i));
    }
    return slice;
  }

  __device__ __forceinline__ std::uint32_t distance(int c, int cell) const {
    return __popc(left[c].word ^ window[kCells + c * kStep - cell]);
  }

  std::uint32_t window[4 * kFours];
  LeftBlock left[kBatch];
};

}  // namespace kernels
}  // namespace cstereo
