// Matching costs. The lanes of a vector are adjacent disparities of one pixel.
#pragma once

#include "lib/core/src/cpu/rows/simd.h"

namespace cstereo {
namespace cpu {
namespace {

/// Gives the outside cost to those of `count` cells, from disparity `d`, that the search can't see.
CSTEREO_INLINE void mark_outside(const rules::Search& search, int x, int d, int count,
                                 std::uint8_t* cells) {
  const int column = search.right_x(x, d);
  const int begin = column - search.right_end + 1, end = column - search.right_begin + 1;
  if (begin > 0) std::memset(cells, search.outside_cost, rules::lesser(begin, count));
  if (end < count) {
    const int from = rules::greater(end, 0);
    std::memset(cells + from, search.outside_cost, count - from);
  }
}

template <int kBytes, bool kMasked>
class FullCosts {
 public:
  explicit FullCosts(const RowWords& words)
      : words_(words),
        distances_(distances()),
        depth_(rules::round_up(words.search.disparities, kLanes)),
        padding_() {
    for (int i = words.search.disparities; i < depth_; ++i) padding_[i % kLanes] = kPadding;
  }

  int depth() const { return depth_; }

  CSTEREO_INLINE void write(int x, std::uint8_t* cells) const {
    int d = 0;
    for (; d + 4 * kLanes <= depth_; d += 4 * kLanes) write_vectors<4>(x, d, cells);
    for (; d + 2 * kLanes <= depth_; d += 2 * kLanes) write_vectors<2>(x, d, cells);
    if (d < depth_) write_vectors<1>(x, d, cells);
    std::uint8_t* last = cells + depth_ - kLanes;
    if (depth_ != words_.search.disparities) store(last, load(last) | padding_);
    mark_outside(words_.search, x, 0, words_.search.disparities, cells);
  }

 private:
  CSTEREO_INLINE int uncounted_cost(int x) const {
    const std::uint32_t* mask = words_.left.quads + 2 * words_.stride + x;
    return (rules::hamming(mask[0], ~0U) + rules::hamming(mask[words_.stride], ~0U)) >> 2;
  }

  template <int kCount>
  CSTEREO_INLINE void write_vectors(int x, int d, std::uint8_t* cells) const {
    const std::ptrdiff_t stride = words_.stride;
    const std::uint8_t* left = words_.left.bytes + x;
    const std::uint8_t* right = words_.right.digits + (words_.origin - x + d);
    Bytes sums[kCount];
    for (Bytes& sum : sums) sum = bytes_of(kMasked ? uncounted_cost(x) : 0);
    for (int byte = 0; byte < kBytes; ++byte, left += stride, right += kDigitsPerByte * stride) {
      const Probe probe(distances_, *left, kMasked ? left[kBytes * stride] : 255);
      for (int i = 0; i < kCount; ++i)
        sums[i] += probe.count_differences(right + i * kLanes, stride);
    }
    for (int i = 0; i < kCount; ++i) store(cells + d + i * kLanes, sums[i]);
  }

  const RowWords words_;
  const Distances& distances_;
  const int depth_;
  Bytes padding_;
};

template <int kBytes, bool kMasked>
inline void write_full_costs(const RowWords& words, int begin, int end, std::uint8_t* cells) {
  const FullCosts<kBytes, kMasked> costs(words);
  for (int x = begin; x < end; ++x, cells += costs.depth()) costs.write(x, cells);
}

inline void full_costs(const RowWords& words, int begin, int end, std::uint8_t* cells) {
  if (words.bytes == 4) return write_full_costs<4, false>(words, begin, end, cells);
  (words.masked ? write_full_costs<8, true> : write_full_costs<8, false>)(words, begin, end, cells);
}

CSTEREO_INLINE Quads least_of_groups(const std::uint8_t* cells) {
  static_assert(rules::kGroupSize == 4, "a group is the bytes of a quad");
  const Bytes all = load(cells), pairs = least(all, Bytes(Quads(all) >> 16));
  return Quads(least(pairs, Bytes(Quads(pairs) >> 8)));  // The other bytes have met a zero.
}

inline void coarse_costs(const RowWords& words, int begin, int end, std::uint8_t* cells) {
  const FullCosts<4, false> costs(words);
  alignas(kLanes) std::uint8_t fine[kMaxDisparities];
  std::memset(fine, kPadding, sizeof fine);
  for (int x = begin; x < end; ++x) {
    costs.write(rules::lesser(x * rules::kCoarseStepX, words.origin - 1), fine);
    for (const std::uint8_t* from = fine; from < fine + costs.depth();
         from += 4 * kLanes, cells += kLanes) {
      store(cells, narrow(least_of_groups(from), least_of_groups(from + kLanes),
                          least_of_groups(from + 2 * kLanes), least_of_groups(from + 3 * kLanes)));
    }
  }
}

inline void tile_costs(const RowWords& words, const Bands& bands, int begin, std::uint8_t* cells) {
  constexpr int kPieces = kBandCells / kQuadLanes;
  const std::uint32_t *left = words.left.quads + begin, *right[kPieces];
  for (int i = 0; i < kPieces; ++i) {
    const int cell = i * kQuadLanes;
    right[i] = words.right.quads + (words.origin - begin + bands.first[cell / rules::kBandSize] +
                                    cell % rules::kBandSize);
  }
  for (int x = 0; x < rules::kTileSide; ++x) {
    const Quads word = quads_of(left[x]);
    for (int cell = 0; cell < kBandCells; cell += kLanes) {
      Quads counts[4];
      for (int i = 0; i < 4; ++i)
        counts[i] = count_bits(word ^ load<Quads>(right[cell / kQuadLanes + i] - x));
      store(cells + x * kBandCells + cell,
            narrow(counts[0], counts[1], counts[2], counts[3]) | load(bands.padding + cell));
    }
  }
}

inline void band_costs(const RowWords& words, const Bands* bands, int begin, int end,
                       std::uint8_t* cells) {
  using rules::kBandSize;
  using rules::kTileSide;
  const rules::Search search = words.search;
  for (int x = begin; x < end; x += kTileSide, cells += kTileSide * kBandCells) {
    const Bands& tile = bands[x / kTileSide];
    tile_costs(words, tile, x, cells);
    for (int slot = 0; slot < tile.tile.count; ++slot) {
      const int d = tile.first[slot], count = rules::lesser(kBandSize, search.disparities - d);
      if (search.sees(search.right_x(x, d + count - 1)) &&
          search.sees(search.right_x(x + kTileSide - 1, d)))
        continue;
      for (int i = 0; i < kTileSide; ++i)
        mark_outside(search, x + i, d, count, cells + i * kBandCells + slot * kBandSize);
    }
  }
}

CSTEREO_INLINE Bytes load_cells(const std::uint8_t* cells, std::uint8_t*) {
  return load(cells);
}
CSTEREO_INLINE Bytes load_cells(const std::uint8_t* cells, std::uint16_t*) {
  return Bytes(load_widened(cells));
}

template <typename Cell>
inline void export_as(const std::uint8_t* cells, int count, Cell* to) {
  constexpr int kStep = kLanes / sizeof(Cell);
  int i = 0;
  for (; i < count && reinterpret_cast<std::uintptr_t>(to + i) % kLanes != 0; ++i) to[i] = cells[i];
  for (; i + kStep <= count; i += kStep) store_far(to + i, load_cells(cells + i, to));
  for (; i < count; ++i) to[i] = cells[i];
}

inline void export_cells(const std::uint8_t* cells, int count, int cell_bytes, void* to) {
  if (cell_bytes == 1) return export_as(cells, count, static_cast<std::uint8_t*>(to));
  export_as(cells, count, static_cast<std::uint16_t*>(to));
}

}  // namespace
}  // namespace cpu
}  // namespace cstereo
