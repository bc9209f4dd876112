// Census words for a strip of columns, four rows high, from texture through shared memory.
//
// A strip's pixels sit two to a 32-bit word, rows r and r + 2 in its halves, so each instruction
// compares two pixels. A thread takes one column, and its eight rows of words give all four
// results.
#pragma once

#include <cstdint>

#include "kernels/compat.cuh"
#include "kernels/rules/census.h"

namespace cstereo {
namespace kernels {

constexpr int kStripRows = 4;
constexpr int kStripWordRows = 2 + 2 * rules::kWindowReachY;
constexpr int kStripApron = 2 * rules::kWindowReachX;

/// Stores what the windows of rows `y` to `y` + 3 need of column `x`. The texture clamps, so any
/// position is safe to read.
__device__ __forceinline__ void load_strip_column(cudaTextureObject_t image, int x, int y,
                                                  std::uint32_t* column, int pitch) {
  std::uint32_t pixels[kStripWordRows + 2];
#pragma unroll
  for (int r = 0; r < kStripWordRows + 2; ++r) {
    pixels[r] = tex2D<unsigned char>(image, x + 0.5F, y + 0.5F + (r - rules::kWindowReachY));
  }
#pragma unroll
  for (int r = 0; r < kStripWordRows; ++r) column[r * pitch] = pixels[r] | pixels[r + 2] << 16;
}

/// Bits `kLow` to `kLow` + 31 of the two words whose centres are at `centre`.
///
/// For 8-bit a and b and k >= 8, bit k of b - a + 2^k - 1 says a < b, and nothing borrows from the
/// other half. So a comparison is an add and a mask that lands in its place, with no shift.
template <typename Pattern, int kLow>
__device__ __forceinline__ uint2 census_bits(const std::uint32_t* centre, int pitch) {
  std::uint32_t bytes[4] = {};
#pragma unroll
  for (int bit = 0; bit < 32; ++bit) {
    if (kLow + bit >= Pattern::kBits) break;
    const rules::Comparison c = Pattern::comparison(Pattern::kBits - 1 - kLow - bit);
    const std::uint32_t place = 0x01000100U << bit % 8;
    const std::uint32_t a = centre[c.ay * pitch + c.ax], b = centre[c.by * pitch + c.bx];
    bytes[bit / 8] |= (b - a + (place - 0x00010001U)) & place;
  }
  const std::uint32_t low = __byte_perm(bytes[0], bytes[1], 0x7351);
  const std::uint32_t high = __byte_perm(bytes[2], bytes[3], 0x7351);
  return make_uint2(__byte_perm(low, high, 0x5410), __byte_perm(low, high, 0x7632));
}

/// The words of the four rows of the strip's column at `column`.
template <typename Pattern>
__device__ __forceinline__ void census_column(const std::uint32_t* column, int pitch,
                                              typename Pattern::Word (&words)[kStripRows]) {
  using Word = typename Pattern::Word;
#pragma unroll
  for (int r = 0; r < 2; ++r) {
    const std::uint32_t* centre = column + (rules::kWindowReachY + r) * pitch;
    const uint2 low = census_bits<Pattern, 0>(centre, pitch);
    const uint2 high = census_bits<Pattern, 32>(centre, pitch);
    words[r] = static_cast<Word>(static_cast<std::uint64_t>(high.x) << 32 | low.x);
    words[r + 2] = static_cast<Word>(static_cast<std::uint64_t>(high.y) << 32 | low.y);
  }
}

}  // namespace kernels
}  // namespace cstereo
