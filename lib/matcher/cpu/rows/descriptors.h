// The denoising and the descriptors of rules/descriptor.h. The lanes of a vector are adjacent
// pixels. Plain loops are written for the compiler to vectorise.
#pragma once

#include "lib/matcher/cpu/rows/simd.h"

namespace cstereo {
namespace cpu {
namespace {

CSTEREO_INLINE Shorts toward(Shorts value, Shorts target, Shorts limit) {
  return least(most(target, value - limit), value + limit);
}

inline void denoise(const rules::Grey& image, int first, int y, int count,
                    rules::DenoiseLimits limits, std::int16_t* __restrict scratch,
                    std::int16_t* __restrict to) {
  const auto row_at = [&](int row) { return &image(0, rules::clamped(row, 0, image.height - 1)); };
  const std::uint8_t *above = row_at(y - 1), *row = row_at(y), *below = row_at(y + 1);
  // Entry i of `scratch` is for column first + i - 1.
  const int begin = rules::clamped(1 - first, 0, count + 2);
  const int end = rules::clamped(image.width + 1 - first, 0, count + 2);
  for (int i = begin, x = first + begin - 1; i < end; ++i, ++x) {
    scratch[i] = above[x] + 2 * row[x] + below[x];
  }
  std::fill(scratch, scratch + begin, scratch[begin]);
  std::fill(scratch + end, scratch + count + 2, scratch[end - 1]);

  const int inner_begin = rules::greater(begin - 1, 0), inner_end = rules::lesser(end - 1, count);
  std::fill(to, to + inner_begin, row[0]);
  for (int i = inner_begin; i < inner_end; ++i) to[i] = row[first + i];
  std::fill(to + inner_end, to + count, row[image.width - 1]);
  const Shorts vertical = shorts_of(limits.vertical), square = shorts_of(limits.square);
  for (int i = 0; i < count; i += kShortLanes) {
    const Shorts column = load<Shorts>(scratch + i + 1) << 1;
    const Shorts sum = load<Shorts>(scratch + i) + column + load<Shorts>(scratch + i + 2);
    store(to + i, toward(toward(load<Shorts>(to + i) << 3, column, vertical), sum >> 1, square));
  }
}

/// Calls `Test::bit<kBit>` for kBit from kLow + kCount - 1 down to kLow, and gathers the answers.
template <int kLow, int kCount>
struct Bits {
  template <typename Test>
  static CSTEREO_INLINE Shorts of(const Test& test) {
    const UnsignedShorts higher = UnsignedShorts(Bits<kLow + 1, kCount - 1>::of(test));
    return Shorts(higher + higher - UnsignedShorts(test.template bit<kLow>()));
  }
};
template <int kLow>
struct Bits<kLow, 0> {
  template <typename Test>
  static CSTEREO_INLINE Shorts of(const Test&) {
    return Shorts{};
  }
};

struct Window {
  const std::int16_t* centre;
  std::ptrdiff_t stride;
  CSTEREO_INLINE Shorts at(int x, int y) const { return load<Shorts>(centre + y * stride + x); }
};

template <bool kPaired>
struct IsDarker {
  Window window;
  Shorts threshold;

  template <int kBit>
  CSTEREO_INLINE Shorts bit() const {
    const rules::Comparison c = rules::Census::comparison(kBit);
    const int row = kPaired ? rules::Census::row_of(kBit) : 0;
    const Shorts b = window.at(c.bx, c.by + row);
    return window.at(c.ax, c.ay + row) <
           (rules::Census::threshold_sign(kBit) > 0 ? b + threshold : b - threshold);
  }
};

template <bool kPaired>
inline void describe_as(const DescribeRow& given) {
  using rules::Census;
  const DescribeRow row = given;  // A copy, which no store of a byte can alias.
  const Shorts threshold = shorts_of(row.adaptation->census_threshold);
  for (int x = 0; x < row.count; x += kShortLanes) {
    const IsDarker<kPaired> test = {{row.centres + x, row.stride}, threshold};
    store_joined(row.words + x, Bits<0, 16>::of(test),
                 Bits<16, Census::kComparisons - 16>::of(test));
  }

  constexpr int kPiece = 256;
  std::uint16_t upper[kPiece], lower[kPiece];
  static const std::uint32_t from_lower = Census::bits_of_lower_row() >> Census::kComparisons;
  for (int x = 0; x < row.count; x += kPiece) {
    const int count = rules::lesser(row.count - x, kPiece);
    const auto read_levels = [&](const std::int16_t* centres, std::uint16_t* to) {
      for (int i = 0; i < count; ++i) to[i] = centres[x + i] >> 3;
      look_up(row.levels, count, to);
    };
    read_levels(row.centres, upper);
    if (kPaired) read_levels(row.centres + row.stride, lower);
    const std::uint16_t* const second = kPaired ? lower : upper;
    for (int i = 0; row.level != nullptr && i < count; ++i) {
      row.level[x + i] = ((upper[i] & 255) + (second[i] & 255) + 1) >> 1;
    }
    for (int i = 0; i < count; ++i) {
      row.words[x + i] |= rules::merge_rows(upper[i] >> 8, second[i] >> 8, from_lower)
                          << Census::kComparisons;
    }
  }
}

inline void describe(const DescribeRow& row) {
  (row.paired ? describe_as<true> : describe_as<false>)(row);
}

inline void merge_row(const rules::Plane<std::uint32_t>& plane, int y, std::uint32_t from_lower,
                      bool mirrored, std::uint32_t* __restrict to) {
  const std::uint32_t *upper = &plane(0, y), *lower = upper + plane.stride;
  const int last = plane.width - 1;
  if (mirrored) {
    for (int x = 0; x <= last; ++x)
      to[x] = rules::merge_rows(upper[last - x], lower[last - x], from_lower);
  } else {
    for (int x = 0; x <= last; ++x) to[x] = rules::merge_rows(upper[x], lower[x], from_lower);
  }
}

CSTEREO_INLINE Bytes byte_of_each(const std::uint32_t* words, int byte) {
  Quads parts[4];
  for (int i = 0; i < 4; ++i) parts[i] = load<Quads>(words + i * kQuadLanes) >> 8 * byte & 255;
  return narrow(parts[0], parts[1], parts[2], parts[3]);
}

inline void merge_blocks(const rules::Blocks& blocks, const rules::Descriptors& descriptors, int y,
                         std::uint32_t* scratch, const CostRow& given) {
  const CostRow to = given;
  const auto split = [&](const rules::Plane<std::uint32_t>& plane, bool is_left) {
    merge_row(plane, blocks.top(y), blocks.from_lower, !is_left, scratch);
    for (int x = 0, width = plane.width; x < width; x += kLanes) {
      for (int i = 0; i < 4; ++i) {
        const Bytes bytes = byte_of_each(scratch + x, i);
        const int at = i * to.stride;
        is_left ? store(to.left + at + x, bytes)
                : store_digits(to.right + kDigitsPerByte * at + x, to.stride, bytes);
      }
    }
  };
  split(descriptors.left, true);
  split(descriptors.right, false);
}

}  // namespace
}  // namespace cpu
}  // namespace cstereo
