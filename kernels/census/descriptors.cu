// A block takes a strip of one image, 32 rows high, with a thread for each column and for each
// column of the apron. It reads the strip from the texture, denoises it in shared memory, and
// describes it from there.
//
// Rows y and y + 16 share the two halves of a 32-bit word, so each instruction works on two pixels.
// A thread's column is contiguous across the warp, in shared memory and in the planes it writes.
#include "kernels/census/descriptors.h"

#include "kernels/launch/launch.cuh"
#include "kernels/sgm/arithmetic.cuh"

namespace cstereo {
namespace kernels {
namespace {

using rules::Census;

constexpr int kThreads = tuning::kCensusThreads;
constexpr int kApron = rules::kWindowReachX + 1, kColumns = kThreads - 2 * kApron;
constexpr int kRows = kDescriptorRowMultiple, kHalfRows = kRows / 2;
constexpr int kWordRows = kHalfRows + 2 * rules::kWindowReachY;
static_assert(256 % kThreads == 0 && kThreads % kRows == 0,
              "the threads share out levels and rows");

__device__ __forceinline__ Pair toward(Pair value, Pair target, Pair limit) {
  const Pair too_high = HalfMath::excess(HalfMath::excess(target, value), limit);
  const Pair too_low = HalfMath::excess(HalfMath::excess(value, target), limit);
  return target - too_high + too_low;
}

// Fills this thread's column of `tile` with rules::denoised, for image rows from `top` on. Before
// that, the tile holds the sums along the columns. The outermost two columns come out wrong.
__device__ __forceinline__ void denoise_column(cudaTextureObject_t image, int x, int top,
                                               rules::DenoiseLimits limits, Pair* tile) {
  std::uint32_t pixels[kWordRows + 2 + kHalfRows];
#pragma unroll
  for (int r = 0; r < kWordRows + 2 + kHalfRows; ++r) {
    // The texture has bytes, but asking for them as such would add a mask to each.
    pixels[r] = tex2D<unsigned>(image, x + 0.5F, top + 0.5F + (r - 1));
  }
#pragma unroll
  for (int r = 0; r < kWordRows + 2; ++r) pixels[r] += pixels[r + kHalfRows] << 16;
  Pair* const column = tile + threadIdx.x;
  Pair own[kWordRows], values[kWordRows];
#pragma unroll
  for (int r = 0; r < kWordRows; ++r) {
    const Pair sum = pixels[r] + 2 * pixels[r + 1] + pixels[r + 2];
    column[r * kThreads] = sum;
    own[r] = 2 * sum;
    values[r] = toward(8 * pixels[r + 1], own[r], limits.vertical * kBoth);
  }
  __syncthreads();
  const Pair* const between = tile + rules::clamped(threadIdx.x, 1, kThreads - 2);
#pragma unroll
  for (int r = 0; r < kWordRows; ++r) {
    const Pair sum = between[r * kThreads - 1] + own[r] + between[r * kThreads + 1];
    values[r] = toward(values[r], sum >> 1 & 0x7fff * kBoth, limits.square * kBoth);
  }
  __syncthreads();
#pragma unroll
  for (int r = 0; r < kWordRows; ++r) column[r * kThreads] = values[r];
  __syncthreads();
}

// Two words, of the upper and of the lower pixel, from their low and their high 16 bits.
__device__ __forceinline__ uint2 join_halves(Pair low, Pair high) {
  return make_uint2(__byte_perm(low, high, 0x5410), __byte_perm(low, high, 0x7632));
}

// For a and b + t below 4096 and k >= 12, bit k of b + t - a + 2^k - 1 says a < b + t, and nothing
// borrows from the other half. So a comparison is an add and a mask, and every fourth a shift.
template <bool kPaired>
__device__ __forceinline__ uint2 compare(const Pair* centre, Pair threshold) {
  Pair halves[2] = {};
#pragma unroll
  for (int first = 0; first < 32; first += 4) {
    Pair four = 0;
#pragma unroll
    for (int bit = first; bit < rules::lesser(first + 4, Census::kComparisons); ++bit) {
      const rules::Comparison c = Census::comparison(bit);
      const Pair* const row = centre + (kPaired ? Census::row_of(bit) * kThreads : 0);
      const Pair place = 0x1000 * kBoth << bit % 4;
      const Pair bias = opaque(place - kBoth + Census::threshold_sign(bit) * threshold);
      four |= (row[c.by * kThreads + c.bx] - row[c.ay * kThreads + c.ax] + bias) & place;
    }
    halves[first / 16] = (halves[first / 16] >> 4) + opaque(four);
  }
  return join_halves(halves[0], halves[1]);
}

// Adaptation::levels, with each code where a descriptor has it.
__device__ __forceinline__ void load_levels(const std::uint16_t* table, std::uint32_t* levels) {
#pragma unroll
  for (int first = 0; first < 256; first += kThreads) {
    const std::uint32_t entry = __ldg(table + first + threadIdx.x);
    levels[first + threadIdx.x] = (entry & 255) | entry >> 8 << Census::kComparisons;
  }
}

// Column x of this strip's rows in `to`, and in `greys` unless that is null.
template <bool kPaired>
__device__ __forceinline__ void describe_column(const Pair* centres, Pair threshold,
                                                const std::uint32_t* levels, int x,
                                                rules::Plane<std::uint32_t> to,
                                                std::uint8_t* greys) {
  constexpr int kStep = kPaired ? 2 : 1, kLowerRows = kHalfRows / kStep;
#pragma unroll
  for (int row = 0; row < kLowerRows; ++row) {
    const Pair* const centre = centres + row * kStep * kThreads;
    const uint2 words = compare<kPaired>(centre, threshold);
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const std::uint32_t upper = levels[centre[0] >> (16 * half + 3) & 255];
      const std::uint32_t lower = levels[centre[kPaired ? kThreads : 0] >> (16 * half + 3) & 255];
      const std::uint32_t code = rules::merge_rows(upper, lower, Census::bits_of_lower_row());
      const unsigned at = ((2 * blockIdx.y + half) * kLowerRows + row) * to.stride + x;
      if (greys != nullptr) greys[at] = kPaired ? (upper + lower + 1) / 2 : upper;
      to.data[at] = (half == 0 ? words.x : words.y) | (code & ~0U << Census::kComparisons);
    }
  }
}

// Copies column `edge` of a strip to all the columns before it.
template <int kStripRows>
__device__ __forceinline__ void repeat_edge(rules::Plane<std::uint32_t> to, int edge) {
  constexpr int kLanes = kThreads / kStripRows;
  __syncthreads();
  std::uint32_t* const row = &to(0, blockIdx.y * kStripRows + threadIdx.x / kLanes);
  const std::uint32_t word = row[edge];
  for (int x = threadIdx.x % kLanes; x < edge; x += kLanes) row[x] = word;
}

// The right image's strips begin at column `edge` of its descriptors.
template <bool kPaired>
__global__ void __launch_bounds__(kThreads, tuning::kCensusBlocks)
    descriptors_kernel(TexturePair images, rules::SearchSpace search,
                       const rules::Adaptation* adaptation, rules::Descriptors descriptors,
                       int left_strips, int edge) {
  __shared__ Pair tile[kWordRows * kThreads];
  __shared__ std::uint32_t levels[256];
  const int right_strip = blockIdx.x - left_strips;
  const bool is_left = right_strip < 0;
  load_levels(adaptation->levels[is_left ? 0 : 1], levels);
  const int x0 = is_left ? blockIdx.x * kColumns : edge + right_strip * kColumns;
  const int first_column = is_left ? search.left + x0 : search.right_x(x0, search.disparities);
  const int tile_column = rules::clamped(first_column, 0, search.right_end - 1);
  const int x = tile_column - kApron + threadIdx.x;
  const int top = search.top + blockIdx.y * kRows - rules::kWindowReachY;
  if (is_left) {
    denoise_column(images.left, x, top, adaptation->denoise, tile);
  } else {
    denoise_column(images.right, x, top, adaptation->denoise, tile);
  }

  const rules::Plane<std::uint32_t> to = is_left ? descriptors.left : descriptors.right;
  const int i = x0 + threadIdx.x;
  if (threadIdx.x < kColumns && i < to.width) {
    const int column = rules::clamped(first_column + threadIdx.x, 0, search.right_end - 1);
    describe_column<kPaired>(tile + rules::kWindowReachY * kThreads + kApron + column - tile_column,
                             __ldg(&adaptation->census_threshold) * kBoth, levels, i, to,
                             is_left ? descriptors.levels.data : nullptr);
  }
  if (right_strip == 0) repeat_edge<kPaired ? kRows / 2 : kRows>(to, edge);
}

}  // namespace

cudaError_t make_descriptors(TexturePair images, const rules::SearchSpace& search, bool paired_rows,
                             const rules::Adaptation* adaptation,
                             const rules::Descriptors& descriptors, const Launcher& launcher) {
  const int left_strips = rules::divide_up(descriptors.left.width, kColumns);
  const int right_width = descriptors.right.width;
  const int edge = rules::clamped(-search.right_x(0, search.disparities), 0, right_width - 1);
  const int image_rows = rules::round_up(search.height, 2) * (paired_rows ? 2 : 1);
  const dim3 grid(left_strips + rules::divide_up(right_width - edge, kColumns),
                  rules::divide_up(image_rows, kRows));
  const auto kernel = paired_rows ? descriptors_kernel<true> : descriptors_kernel<false>;
  return launch(kernel, grid, kThreads, 0, launcher, images, search, adaptation, descriptors,
                left_strips, edge);
}

}  // namespace kernels
}  // namespace cstereo
