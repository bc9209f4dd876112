// One step of semi-global aggregation, as both engines take it. A group of kLanes adjacent lanes
// holds one block, with a slice of its disparities in each lane.
#pragma once

#include "kernels/rules/plane.h"
#include "kernels/sgm/arithmetic.cuh"

namespace cstereo {
namespace kernels {

/// Increment to a cell that is not searched. It is above any real cost plus two penalties, and with
/// them still below 2048.
constexpr Pair kAbsent = 1024;

/// A set of a slice's cells: bit i for the low half of register i, and bit 16 + i for the high.
/// The other bits mean nothing.
template <int kPairs>
struct CellSet {
  std::uint32_t bits;

  /// The cells from `begin` up to `end`, which may lie outside the slice.
  static __device__ __forceinline__ CellSet range(int begin, int end) {
    return of((1U << rules::clamped(end, 0, 2 * kPairs)) - 1 &
              ~0U << rules::clamped(begin, 0, 2 * kPairs));
  }

  /// The cells within `reach` (at most 7) of `cell`. Their run of bits is shifted down from the
  /// top, and right out of the word if it lies past either end.
  static __device__ __forceinline__ CellSet around(int cell, int reach) {
    return of(__funnelshift_rc(~0U << (31 - 2 * reach), 0, 31 - reach - cell));
  }

  /// From a bit for each cell, in their order.
  static __device__ __forceinline__ CellSet of(std::uint32_t cells) {
    return {__byte_perm(cells, cells >> kPairs, 0x5410)};
  }

  /// Gives every cell that is not in the set the value `others`.
  __device__ __forceinline__ void keep(Slice<kPairs>& slice, Pair others) const {
#pragma unroll
    for (int i = 0; i < kPairs; ++i) {
      const Pair mask = (bits >> i & kBoth) * 0xffffU;
      slice[i] = (slice[i] & mask) | (others * kBoth & ~mask);
    }
  }
};

/// What a lane knows about its place in the range.
template <int kPairs>
struct RangeEdges {
  /// Only a path's differences matter, so it is held this much too high, less what is free to take
  /// off. Marking the absent cells then costs nothing.
  static constexpr Pair kLift = 255;

  Pair no_lower, no_upper;  ///< kAbsent in one half, if there is no lane on that side.
  Slice<kPairs> lifts;      ///< kLift, and kAbsent more for a cell that is past the range.

  __device__ __forceinline__ RangeEdges(int lane, int lanes, int disparities)
      : no_lower(lane > 0 ? 0 : kAbsent), no_upper(lane < lanes - 1 ? 0 : kAbsent << 16) {
#pragma unroll
    for (int i = 0; i < kPairs; ++i) lifts[i] = kLift * kBoth;
    CellSet<kPairs>::range(0, disparities - lane * 2 * kPairs).keep(lifts, kAbsent + kLift);
#pragma unroll
    for (int i = 0; i < kPairs; ++i) lifts[i] = opaque(lifts[i]);
  }
};

/// The least of a slice's cells, in both halves, plus `bias`. Register i of `sides` holds the
/// lesser of registers i - 1 and i + 1, plus P1, so half as many of those cover the slice.
template <typename Math, int kPairs>
__device__ __forceinline__ Pair slice_min(const Slice<kPairs>& path, const Slice<kPairs>& sides,
                                          Pair p1, Pair* bias) {
  const bool from_sides = !Math::kMinIsOneInstruction && kPairs > 2;
  Pair least = from_sides ? sides[1] : path[0];
#pragma unroll
  for (int i = 1; i < kPairs; ++i) {
    const bool is_needed = i == 2 || i == kPairs - 3 || i == kPairs - 2;
    if (!from_sides) least = Math::min(least, path[i]);
    if (from_sides && is_needed) least = Math::min(least, sides[i]);
  }
  *bias = from_sides ? p1 : 0;
  return Math::kMinIsOneInstruction
             ? Math::min(least, __byte_perm(least, 0, 0x1032))
             : ::min(__byte_perm(least, 0, 0x1010), __byte_perm(least, 0, 0x3232));
}

/// What a path has added to each cell's cost, L - C, in the form that is free to have: itself with
/// a true minimum, and what it falls short of P2 with a saturating subtraction.
template <typename Math, int kPairs>
struct Increment {
  Slice<kPairs> held;
  Pair base;

  /// L - C, less `base`.
  __device__ __forceinline__ Pair above_base(int i) const {
    return Math::kMinIsOneInstruction ? held[i] : 0 - held[i];
  }
  /// By how much the path's values exceed L.
  __device__ __forceinline__ int path_offset() const {
    return RangeEdges<kPairs>::kLift - (base >> 16);
  }
  /// L - C of registers 2j and 2j + 1, in bytes.
  __device__ __forceinline__ std::uint32_t bytes(int j) const {
    const std::uint32_t both = shift_add<8>(held[2 * j + 1], held[2 * j]);
    return Math::kMinIsOneInstruction ? both : __byte_perm(base, 0, 0) - both;
  }
};

/// P1 and P2 in both halves.
struct PathPenalties {
  Pair p1, p2;
};

/// From a word that holds P1 and P2 along the row, and then along the column.
template <bool kAlongRow>
__device__ __forceinline__ PathPenalties unpack_penalties(std::uint32_t packed) {
  constexpr int kFirstByte = kAlongRow ? 0 : 2;
  return {spread<kFirstByte>(packed), spread<kFirstByte + 1>(packed)};
}

/// Moves `path` on to a pixel with these costs. Penalties of 0 start it afresh, whatever it held.
template <typename Math, int kLanes, int kPairs>
__device__ __forceinline__ Increment<Math, kPairs> advance(Slice<kPairs>& path,
                                                           const Slice<kPairs>& costs,
                                                           PathPenalties penalties,
                                                           const RangeEdges<kPairs>& edges) {
  const Pair p1 = penalties.p1, p2 = penalties.p2;
  const Pair first = path[0], last = path[kPairs - 1];
  const Pair lower = __byte_perm(shuffle_up(last), last, 0x5432) | edges.no_lower;
  const Pair upper = __byte_perm(first, shuffle_down(first), 0x5432) | edges.no_upper;
  Slice<kPairs> sides;
#pragma unroll
  for (int i = 0; i < kPairs; ++i) {
    const Pair below = i > 0 ? path[i - 1] : lower, above = i + 1 < kPairs ? path[i + 1] : upper;
    sides[i] = opaque(Math::min(below, above) + p1);
  }
  Pair bias;
  const Pair least = group_min<kLanes>(slice_min<Math>(path, sides, p1, &bias));
  const Pair jump = opaque(least - bias + p2);
  Increment<Math, kPairs> added;
  added.base = Math::kMinIsOneInstruction ? 0 : p2;

#pragma unroll
  for (int i = 0; i < kPairs; ++i) {
    const Pair near = Math::min(path[i], sides[i]);
    added.held[i] = opaque(Math::kMinIsOneInstruction ? Math::min(near, jump) - least
                                                      : Math::excess(jump, near));
    path[i] = opaque(costs[i] + edges.lifts[i] + added.above_base(i));
  }
  return added;
}

/// A slice whose cells are at most 255, four to a word: registers 2j and 2j + 1 share word j.
template <int kPairs>
struct ByteSlice {
  std::uint32_t words[kPairs / 2];

  template <typename Math>
  __device__ __forceinline__ void add(const Increment<Math, kPairs>& added) {
#pragma unroll
    for (int j = 0; j < kPairs / 2; ++j) words[j] += added.bytes(j);
  }

  /// Register i.
  __device__ __forceinline__ Pair pair(int i) const {
    return __byte_perm(words[i / 2], 0, i % 2 == 0 ? 0x4240 : 0x4341);
  }
};

}  // namespace kernels
}  // namespace cstereo
