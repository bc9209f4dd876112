// A block first puts the medians of a tile, with the apron that its taps reach, in shared memory: a
// thread walks down a column and sorts each row's three values once for three medians.
//
// A tile has two words for each pixel. One is its disparity as a float, since a GPU compares a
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
  return kWalks * kWalkRows - 2 * reach_y * Rule::kStepY;
}

// Three biased disparities.
struct Sorted {
  float low, middle, high;

  // Adds Rule::pull of each.
  __device__ void pull(float median, float& sum) const {
    const float rises[] = {low - median, middle - median, high - median};
#pragma unroll
    for (int i = 0; i < 3; ++i) {
      sum = fmaf(is_within(rises[i], Rule::kMedianTolerance), rises[i], sum);
    }
  }
};

__device__ __forceinline__ float middle_of(float a, float b, float c) {
  return fmaxf(fminf(a, b), fminf(fmaxf(a, b), c));
}

__device__ __forceinline__ Sorted sort(float a, float b, float c) {
  const float low = fminf(fminf(a, b), c), high = fmaxf(fmaxf(a, b), c);
  return {low, (a - low) + (b - high) + c, high};
}

__device__ __forceinline__ Rule::Votes votes_in(std::uint32_t sums) {
  return {static_cast<int>(sums % (1U << kQualityShift)),
          static_cast<int>(sums % (1U << kLevelShift) >> kQualityShift)};
}

// The taps of the pixel at `centre`, numbered so that i and -i are opposite.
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
      if (!has(i)) continue;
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
      if (!has(i)) continue;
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
  static __device__ __forceinline__ bool has(int i) {
    return Rule::has_tap(kPairedRows, i - row(i) * kRow, row(i));
  }
  __device__ __forceinline__ Entry at(int i) const {
    return centre_[row(i) * Rule::kStepY * kColumns + (i - row(i) * kRow) * Rule::kStepX];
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
  Sorted a = {}, b = {};
  Entry middle = {};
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
    const Sorted c = sort(value(-1), below.disparity, value(1));
    if (i > 0) {
      // A pixel outside has at most 3 neighbours inside, so its median is no match.
      const float median =
          middle_of(fmaxf(fmaxf(a.low, b.low), c.low), middle_of(a.middle, b.middle, c.middle),
                    fminf(fminf(a.high, b.high), c.high));
      float pulls = biased(4);
      a.pull(median, pulls);
      b.pull(median, pulls);
      c.pull(median, pulls);
      const float drawn = biased(unbiased(median) + (unbiased(pulls) >> 3));
      if (rule.median) middle.disparity = rule.mean ? drawn : median;
      entries[(i - 1) * kColumns] = middle;
    }
    a = b;
    b = c;
    middle = below;
  }
}

template <bool kPairedRows>
__global__ void __launch_bounds__(kThreads, tuning::kSmoothBlocks)
    smooth_kernel(Rule rule, const rules::Adaptation* adaptation,
                  rules::Plane<const rules::Match> from, rules::Plane<rules::Estimate> to) {
  constexpr int kReachY = Rule::reach_y(kPairedRows);
  constexpr int kApronY = kReachY * Rule::kStepY, kTileHeight = tile_height(kReachY);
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
                              static_cast<std::uint8_t>(centre->packed >> kQualityShift), 0};
    const Taps<kPairedRows> taps(centre, rule.tolerance);
    std::uint32_t agreeing = 0, alike = 0;
    taps.vote(alike_grey, agreeing, alike);
    to(x0 + x, y0 + y) = own.disparity == rules::kNoMatch
                             ? rules::Estimate{rules::kNoMatch, 0, 0}
                             : rule(own, votes_in(agreeing), votes_in(alike), taps);
  }
}

}  // namespace

cudaError_t smooth(const rules::Smoothing& rule, const rules::Adaptation* adaptation,
                   rules::Plane<const rules::Match> from, rules::Plane<rules::Estimate> to,
                   const Launcher& launcher) {
  const dim3 grid(rules::divide_up(to.width, kTileWidth),
                  rules::divide_up(to.height, tile_height(Rule::reach_y(rule.paired_rows))));
  const auto kernel = rule.paired_rows ? smooth_kernel<true> : smooth_kernel<false>;
  return launch(kernel, grid, kThreads, 0, launcher, rule, adaptation, from, to);
}

}  // namespace kernels
}  // namespace cstereo
