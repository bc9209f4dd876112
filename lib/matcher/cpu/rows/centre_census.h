// The public stage's census descriptors, a byte of many pixels at a time. The order of their bits
// is our own, since only distances between them leave the stage.
#pragma once

#include "lib/matcher/cpu/rows/simd.h"

namespace cstereo {
namespace cpu {
namespace {

inline void pad_row(const std::uint8_t* __restrict row, int width, int first, int step, int count,
                    std::uint8_t* __restrict to) {
  const int begin = rules::clamped(step > 0 ? -first : first - (width - 1), 0, count);
  const int end = rules::clamped(step > 0 ? width - first : first + 1, 0, count);
  std::memset(to, row[step > 0 ? 0 : width - 1] ^ 128, begin);
  if (step > 0) {
    for (int i = begin; i < end; ++i) to[i] = row[first + i] ^ 128;
  } else {
    for (int i = begin; i < end; ++i) to[i] = row[first - i] ^ 128;
  }
  std::memset(to + end, row[step > 0 ? width - 1 : 0] ^ 128, count - end);
}

inline void centre_census(const std::uint8_t* pixels, int stride, int count, bool is_left,
                          const CostRow& given) {
  using rules::CentreCensus;
  const CostRow to = given;  // A copy, which no store of a byte can alias.
  for (int byte = 0; byte < to.bytes; ++byte) {
    std::ptrdiff_t offsets[8] = {};
    for (int i = 0; i < 8 && 8 * byte + i < CentreCensus::kBits; ++i) {
      const rules::Comparison c = CentreCensus::comparison(8 * byte + i);
      offsets[i] = c.ay * stride + (is_left ? c.ax : -c.ax);
    }
    for (int x = 0; x < count; x += kLanes) {
      const SignedBytes centre = load<SignedBytes>(pixels + x);
      Bytes bits = {};
      for (int i = 0; i < 8; ++i) {
        bits = bits + bits - Bytes(load<SignedBytes>(pixels + x + offsets[i]) < centre);
      }
      is_left ? store(to.left + byte * to.stride + x, bits)
              : store_digits(to.right + kDigitsPerByte * byte * to.stride + x, to.stride, bits);
    }
  }
}

}  // namespace
}  // namespace cpu
}  // namespace cstereo
