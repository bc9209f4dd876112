// The choice of a block's winner among the sums that a group of lanes holds.
#pragma once

#include "kernels/sgm/aggregation.h"
#include "kernels/sgm/path.cuh"

namespace cstereo {
namespace kernels {

/// The sum of a cell that must not win. Every other sum is below it.
constexpr Pair kBarred = 0xfff;

/// The group's least (sum, disparity), in the layout of rules::Winner.
template <typename Math, int kLanes, int kPairs>
__device__ __forceinline__ std::uint32_t least_key(const Slice<kPairs>& sums, int d0) {
  // Each half is a sum above its cell's number. They are too large for HalfMath.
  std::uint32_t high = ~0U, low = ~0U;
#pragma unroll
  for (int i = 0; i < kPairs; ++i) {
    const Pair tagged = opaque((sums[i] << 4) + (i + ((kPairs + i) << 16)));
    high = Math::kMinIsOneInstruction ? PackedMath::min(high, tagged) : ::min(high, tagged);
    low = Math::kMinIsOneInstruction ? high << 16 : ::min(low, tagged << 16);
  }
  // The sum is there 16 times already, and 0xfff0 more move it to the high half.
  const std::uint32_t least = ::min(high, low);
  return group_min<kLanes>(opaque(least >> 20) * 0xfff0 + opaque((least >> 16) + d0));
}

/// The group's least sum that is more than `reach` cells from `cell`. If that leads the winner by
/// more than any margin, so does the result.
template <typename Math, int kLanes, int kPairs>
__device__ __forceinline__ int least_rival(const Slice<kPairs>& sums, int cell, int reach) {
  constexpr Pair kHandicap = 128;
  static_assert(kHandicap > rules::Winner::kMostMargin && kHandicap >> (kPairs - 1) != 0, "");
  const CellSet<kPairs> slopes = CellSet<kPairs>::around(cell, reach);
  Pair least = 0;
#pragma unroll
  for (int i = 0; i < kPairs; ++i) {
    const Pair rival = opaque(slopes.bits & kBoth << i) * (kHandicap >> i) + sums[i];
    least = i == 0 ? rival : Math::min(least, rival);
  }
  return static_cast<int>(group_min<kLanes>(::min(least, least << 16)) >> 16);
}

/// Each of `sums` is `offset` too high. Cells past the range are too high to win or to be a rival.
template <typename Math, int kLanes, bool kTestsUniqueness, int kPairs>
__device__ __forceinline__ rules::Winner select_winner(Slice<kPairs> sums, int offset, int d0,
                                                       const Aggregation& sgm) {
  const rules::Winner best = {least_key<Math, kLanes>(sums, d0)};
  const int cell = best.disparity() - d0;
  const int lead = least_rival<Math, kLanes>(sums, cell, sgm.selection.slope_reach) - best.sum();
  rules::Winner winner = rules::Winner{best.bits - (offset << 16)}.with_margin(lead);
  if (kTestsUniqueness) {
    const CellSet<kPairs> rivals = {CellSet<kPairs>::range(0, sgm.disparities - d0).bits &
                                    ~CellSet<kPairs>::around(cell, 1).bits};
    rivals.keep(sums, kBarred);
    const int runner_up = static_cast<int>(least_key<Math, kLanes>(sums, d0) >> 16) - offset;
    winner = winner.against(runner_up, sgm.selection.uniqueness_percent);
  }
  return winner;
}

}  // namespace kernels
}  // namespace cstereo
