// rules/coarse.h and rules/verification.h for a row. Plain loops are written for the compiler to
// vectorise.
#pragma once

#include "lib/matcher/cpu/rows/simd.h"

namespace cstereo {
namespace cpu {
namespace {

template <int kShift>
inline void shrink_by(const rules::Grey& image, int y, std::uint8_t* __restrict to) {
  constexpr int kSide = 1 << kShift;
  const std::uint8_t* rows[kSide];
  for (int j = 0; j < kSide; ++j)
    rows[j] = &image(0, rules::lesser(kSide * y + j, image.height - 1));
  const int whole = image.width / kSide;
  for (int x = 0; x < whole; ++x) {
    std::uint16_t sum = kSide * kSide / 2;
    for (const std::uint8_t* row : rows) {
      for (int i = 0; i < kSide; ++i) sum += row[kSide * x + i];
    }
    to[x] = sum >> 2 * kShift;
  }
  if (image.width % kSide != 0) to[whole] = rules::shrunk<kShift>(image, whole, y);
}

inline void shrink(const rules::Grey& image, int scale_shift, int y, std::uint8_t* to) {
  (scale_shift == 1 ? shrink_by<1> : shrink_by<2>)(image, y, to);
}

/// Flattened, so that the rule counts bits with this instruction set.
inline __attribute__((flatten)) void verify(const rules::Verification& given, int y,
                                            rules::Winner* __restrict to) {
  const rules::Verification rule = given;
  for (int x = 0; x < rule.winners.width; ++x) to[x] = rule(x, y);
}

}  // namespace
}  // namespace cpu
}  // namespace cstereo
