// A block first puts a tile of quads, with the apron that its taps reach, in shared memory. A
// thread walks down a column, and draws each quad toward its neighbours with three loads a row.
//
// A tile has two words for each quad. One is its disparity as a float, since a GPU compares a
// float's magnitude in one instruction, and has more units for floats. Every value is a small whole
// number, so nothing is rounded. The other word packs its grey level, its quality and a 1 into
// fields that are wide enough for their sums over all the taps.
#include "kernels/post/smooth.h"

#include "kernels/launch/launch.cuh"

namespace cstereo {
namespace kernels {
namespace {

using Rule = rules::Smoothing;

constexpr int kApronX = Rule::kReachX * Rule::kStepX;
constexpr int kColumns = tuning::kSmoothColumns;
constexpr int kWalks = tuning::kSmoothRuns, kWalkRows = tuning::kSmoothRunRows;
constexpr int kThreads = kColumns * kWalks;
constexpr int kTileWidth = kColumns - 2 * kApronX;
constexpr int kQualityShift = 5, kLevelShift = 18;
constexpr std::uint32_t kOutside = 0xC0000000U;  // Far from every level, modulo 2^32 too.

struct alignas(8) Entry {
  float disparity;  // Biased.
  std::uint32_t packed;
};

// The floats round 1.5 * 2^23 are the whole numbers, so an addition converts to them and from them.
constexpr int kBiasBits = 0x4B400000;
__device__ __forceinline__ float biased(int value) {
  return __int_as_float(value + kBiasBits);
}
__device__ __forceinline__ int unbiased(float value) {
  return __float_as_int(value) - kBiasBits;
}

// 1 or 0.
__device__ __forceinline__ float is_within(float rise, float limit) {
  return fabsf(rise) <= limit ? 1.0F : 0.0F;
}

CSTEREO_RULE constexpr int tile_height(int reach_y) {
  return kWalks * kWalkRows - 2 * Rule::tap_row(reach_y);
}

__device__ __forceinline__ Rule::Votes votes_in(std::uint32_t sums) {
  return {static_cast<int>(sums % (1U << kQualityShift)),
          static_cast<int>(sums % (1U << kLevelShift) >> kQualityShift)};
}

// The taps of the quad at `centre`, numbered so that i and -i are opposite.
template <bool kPairedRows>
class Taps {
 public:
  __device__ Taps(const Entry* centre, int tolerance) : centre_(centre), tolerance_(tolerance) {}

  // Counts each tap as agreeing, or else as alike, or not at all. The compiler would select, not
  // predicate, which takes two instructions more.
  __device__ __forceinline__ void vote(int alike_grey, std::uint32_t& agreeing,
                                       std::uint32_t& alike) const {
    const float tolerance = biased(tolerance_) - biased(0);
    const std::uint32_t darkest = ((centre_->packed >> kLevelShift) - alike_grey) << kLevelShift;
    const std::uint32_t span = (2U * alike_grey + 1) << kLevelShift;
#pragma unroll
    for (int i = -kLast; i <= kLast; ++i) {
      asm("{ .reg .pred agrees, is_alike;"
          "  setp.le.f32 agrees, %2, %3;"
          "  setp.lt.and.u32 is_alike, %4, %5, !agrees;"
          "  @agrees add.u32 %0, %0, %4;"
          "  @is_alike add.u32 %1, %1, %4; }"
          : "+r"(agreeing), "+r"(alike)
          : "f"(fabsf(rise(i))), "f"(tolerance), "r"(at(i).packed - darkest), "r"(span));
    }
  }

  // The mean of rules::Smoothing.
  __device__ __forceinline__ int operator()(int spread) const {
    const float narrow = biased(spread) - biased(0), widening = biased(tolerance_) - biased(spread);
    float rises = biased(0), count = biased(1);
#pragma unroll
    for (int i = 1; i <= kLast; ++i) {
      const float limit = fmaf(is_within(rise(i) + rise(-i), 2 * narrow), widening, narrow);
      const float a = is_within(rise(i), limit), b = is_within(rise(-i), limit);
      rises = fmaf(a, rise(i), fmaf(b, rise(-i), rises));
      count += a + b;
    }
    const int n = unbiased(count), above_least = unbiased(rises) + n * tolerance_;
    return unbiased(centre_->disparity) - tolerance_ +
           rules::small_quotient(2 * above_least + n, 2 * n);
  }

 private:
  static constexpr int kRow = 2 * Rule::kReachX + 1;
  static constexpr int kLast = Rule::reach_y(kPairedRows) * kRow + Rule::kReachX;

  static __device__ __forceinline__ int row(int i) {
    return (i + kLast) / kRow - kLast / kRow;
  }
  __device__ __forceinline__ Entry at(int i) const {
    return centre_[Rule::tap_row(row(i)) * kColumns + (i - row(i) * kRow) * Rule::kStepX];
  }
  __device__ __forceinline__ float rise(int i) const {
    return at(i).disparity - centre_->disparity;
  }

  const Entry* centre_;
  int tolerance_;
};

// With kInside, all that the walk reads is within the image.
template <bool kInside>
__device__ __forceinline__ void walk_column(const Rule& rule, rules::Plane<const rules::Match> from,
                                            int x, int y0, Entry* entries) {
  const rules::Match* at = from.data + ((y0 - 1) * from.stride + x);
  float around[3][3] = {};  // Biased disparities, by row and then by column.
  Entry middle = {};
  const float widening = biased(rule.tolerance) - biased(Rule::kNearTolerance);
#pragma unroll
  for (int i = -1; i <= kWalkRows; ++i, at += from.stride) {
    const auto has = [&](int aside) { return kInside || from.contains(x + aside, y0 + i); };
    const auto value = [&](int aside) {
      return biased(has(aside) ? at[aside].disparity : rules::kNoMatch);
    };
    Entry below = {biased(rules::kNoMatch), kOutside};
    if (has(0)) {
      const std::uint32_t word = *reinterpret_cast<const std::uint32_t*>(at);  // In one load.
      below = {biased(static_cast<std::int16_t>(word)),
               word >> 24 << kLevelShift | (word >> 16 & 255) << kQualityShift | 1};
    }
#pragma unroll
    for (int n = 0; n < 6; ++n) around[n / 3][n % 3] = around[n / 3 + 1][n % 3];
    around[2][0] = value(-1);
    around[2][1] = below.disparity;
    around[2][2] = value(1);
    if (i > 0) {
      float rises = biased(4);
#pragma unroll
      for (int n = 0; n < 4; ++n) {
        const float a = around[n / 3][n % 3] - middle.disparity;
        const float b = around[2 - n / 3][2 - n % 3] - middle.disparity;
        const float limit =
            fmaf(is_within(a + b, Rule::kNearTolerance), widening, Rule::kNearTolerance);
        rises = fmaf(is_within(a, limit), a, fmaf(is_within(b, limit), b, rises));
      }
      if (rule.mean) middle.disparity = biased(unbiased(middle.disparity) + (unbiased(rises) >> 3));
      entries[(i - 1) * kColumns] = middle;
    }
    middle = below;
  }
}

template <bool kPairedRows>
__global__ void __launch_bounds__(kThreads, tuning::kSmoothBlocks)
    smooth_kernel(Rule rule, const rules::Adaptation* adaptation,
                  rules::Plane<const rules::Match> from, rules::Plane<rules::Estimate> to,
                  rules::Plane<std::uint8_t> evidence) {
  constexpr int kReachY = Rule::reach_y(kPairedRows);
  constexpr int kApronY = Rule::tap_row(kReachY), kTileHeight = tile_height(kReachY);
  __shared__ Entry tile[kWalks * kWalkRows * kColumns];
  const int x0 = blockIdx.x * kTileWidth, y0 = blockIdx.y * kTileHeight;
  const int column = threadIdx.x % kColumns, first_row = threadIdx.x / kColumns * kWalkRows;
  const int walk_x = x0 - kApronX + column, walk_y = y0 - kApronY + first_row;
  Entry* const entries = tile + first_row * kColumns + column;
  if (ballot(!from.contains(walk_x - 1, walk_y - 1) ||
             !from.contains(walk_x + 1, walk_y + kWalkRows)) == 0) {
    walk_column<true>(rule, from, walk_x, walk_y, entries);
  } else {
    walk_column<false>(rule, from, walk_x, walk_y, entries);
  }
  __syncthreads();

  const int pixels = kTileWidth * rules::lesser(kTileHeight, to.height - y0);
  const int alike_grey = __ldg(&adaptation->alike_grey);
  for (int i = threadIdx.x; i < pixels; i += kThreads) {
    const int y = static_cast<unsigned>(i) / kTileWidth, x = i - y * kTileWidth;
    if (x0 + x >= to.width) continue;
    const Entry* centre = tile + (y + kApronY) * kColumns + x + kApronX;
    const rules::Match own = {static_cast<std::int16_t>(unbiased(centre->disparity)),
                              static_cast<std::uint8_t>(centre->packed >> kQualityShift),
                              static_cast<std::uint8_t>(centre->packed >> kLevelShift)};
    const Taps<kPairedRows> taps(centre, rule.tolerance);
    std::uint32_t agreeing = 0, alike = 0;
    taps.vote(alike_grey, agreeing, alike);
    const rules::Smoothed smoothed = rule(own, votes_in(agreeing), votes_in(alike), taps);
    to(x0 + x, y0 + y) = smoothed.estimate;
    evidence(x0 + x, y0 + y) = smoothed.evidence;
  }
}

}  // namespace

cudaError_t smooth(const rules::Smoothing& rule, const rules::Adaptation* adaptation,
                   rules::Plane<const rules::Match> from, rules::Plane<rules::Estimate> to,
                   rules::Plane<std::uint8_t> evidence, const Launcher& launcher) {
  const dim3 grid(rules::divide_up(to.width, kTileWidth),
                  rules::divide_up(to.height, tile_height(Rule::reach_y(rule.paired_rows))));
  const auto kernel = rule.paired_rows ? smooth_kernel<true> : smooth_kernel<false>;
  return launch(kernel, grid, kThreads, 0, launcher, rule, adaptation, from, to, evidence);
}

}  // namespace kernels
}  // namespace cstereo
