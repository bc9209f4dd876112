// A block first puts the medians of a tile, with the apron that its taps reach, in shared memory: a
// thread walks down a column and sorts each row's three values once for three medians.
//
// A tile's entry packs the disparity, the quality and a 1 into fields that are wide enough for
// their sums over all the taps. So a tap is a subtraction, a comparison and an addition.
#include "kernels/smooth.h"

#include "kernels/launch.cuh"

namespace cstereo {
namespace kernels {
namespace {

using Rule = rules::Smoothing;

constexpr int kApronX = Rule::kReach * Rule::kStepX, kApronY = Rule::kReach * Rule::kStepY;
constexpr int kColumns = 64, kWalks = 4, kWalkRows = 10, kThreads = kColumns * kWalks;
constexpr int kTileWidth = kColumns - 2 * kApronX, kTileHeight = kWalks * kWalkRows - 2 * kApronY;
constexpr int kQualityShift = 5, kDisparityShift = 18;
constexpr std::uint32_t kNothing = 0xC0000000U;  // Far from every disparity, modulo 2^32 too.

struct Sorted {
  int low, middle, high;
};

__device__ __forceinline__ int middle_of(int a, int b, int c) {
  return max(min(a, b), min(max(a, b), c));
}

__device__ __forceinline__ Sorted sort(int a, int b, int c) {
  const int low = min(min(a, b), c), high = max(max(a, b), c);
  return {low, a + b + c - low - high, high};
}

__device__ __forceinline__ void walk_column(const Rule& rule, rules::Plane<const rules::Match> from,
                                            int x, int y0, std::uint32_t* entries) {
  const bool has_left = x >= 1 && x <= from.width, has_own = x >= 0 && x < from.width;
  const bool has_right = x >= -1 && x + 1 < from.width;
  rules::Match own[kWalkRows + 2];
  Sorted rows[kWalkRows + 2];
#pragma unroll
  for (int i = 0; i < kWalkRows + 2; ++i) {
    const int y = y0 - 1 + i;
    const bool inside = y >= 0 && y < from.height;
    const rules::Match* at = from.data + (y * from.stride + x);
    own[i] = inside && has_own ? at[0] : rules::Match{rules::kNoMatch, 0};
    rows[i] = sort(inside && has_left ? at[-1].disparity : rules::kNoMatch, own[i].disparity,
                   inside && has_right ? at[1].disparity : rules::kNoMatch);
  }
#pragma unroll
  for (int i = 0; i < kWalkRows; ++i) {
    const Sorted &a = rows[i], &b = rows[i + 1], &c = rows[i + 2];
    // A pixel outside has at most 3 neighbours inside, so its median is no match.
    const int median =
        middle_of(max(max(a.low, b.low), c.low), middle_of(a.middle, b.middle, c.middle),
                  min(min(a.high, b.high), c.high));
    const int disparity = rule.median ? median : own[i + 1].disparity;
    entries[i * kColumns] =
        disparity == rules::kNoMatch
            ? kNothing
            : disparity << kDisparityShift | own[i + 1].quality << kQualityShift | 1;
  }
}

__global__ void __launch_bounds__(kThreads, 3)
    smooth_kernel(Rule rule, rules::Plane<const rules::Match> from, rules::Plane<rules::Match> to) {
  __shared__ std::uint32_t tile[kWalks * kWalkRows * kColumns];
  const int x0 = blockIdx.x * kTileWidth, y0 = blockIdx.y * kTileHeight;
  const int column = threadIdx.x % kColumns, first_row = threadIdx.x / kColumns * kWalkRows;
  walk_column(rule, from, x0 - kApronX + column, y0 - kApronY + first_row,
              tile + first_row * kColumns + column);
  __syncthreads();

  const int pixels = kTileWidth * rules::lesser(kTileHeight, to.height - y0);
  for (int i = threadIdx.x; i < pixels; i += kThreads) {
    const int y = static_cast<unsigned>(i) / kTileWidth, x = i - y * kTileWidth;
    if (x0 + x >= to.width) continue;
    const std::uint32_t* centre = tile + (y + kApronY) * kColumns + x + kApronX;
    const int disparity = static_cast<int>(*centre >> kDisparityShift);
    const int lowest = disparity - Rule::kTolerance;
    const std::uint32_t floor = static_cast<std::uint32_t>(lowest) << kDisparityShift;
    std::uint32_t sums = 0;
#pragma unroll
    for (int v = -kApronY; v <= kApronY; v += Rule::kStepY) {
#pragma unroll
      for (int u = -kApronX; u <= kApronX; u += Rule::kStepX) {
        const std::uint32_t tap = centre[v * kColumns + u] - floor;
        if (tap < (2U * Rule::kTolerance + 1) << kDisparityShift) sums += tap;
      }
    }
    const int count = sums % (1U << kQualityShift);
    to(x0 + x, y0 + y) = *centre == kNothing
                             ? rules::Match{rules::kNoMatch, 0}
                             : rule(disparity, count, (sums >> kDisparityShift) + count * lowest,
                                    sums % (1U << kDisparityShift) >> kQualityShift);
  }
}

}  // namespace

cudaError_t smooth(const rules::Smoothing& rule, rules::Plane<const rules::Match> from,
                   rules::Plane<rules::Match> to, cudaStream_t stream) {
  const dim3 grid(rules::divide_up(to.width, kTileWidth), rules::divide_up(to.height, kTileHeight));
  return launch(smooth_kernel, grid, kThreads, 0, stream, rule, from, to);
}

}  // namespace kernels
}  // namespace cstereo
