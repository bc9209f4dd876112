// Matching costs. The lanes of a vector are adjacent disparities of one pixel.
#pragma once

#include "lib/matcher/cpu/rows/simd.h"

namespace cstereo {
namespace cpu {
namespace {

/// Pixels `first`, `first + step` and so on, whose cells are `depth` apart.
struct Pixels {
  int first, step, count;
  int depth;
  std::uint8_t* cells;
};

/// Writes kCount vectors of each pixel's distances, from disparity `d` on. With kPixels at 2 it
/// does the same for the pixel kLanes to the right, which meets the same right descriptors one
/// vector later. That matters because their unaligned loads are what limits this loop.
template <int kCount, int kPixels>
inline void write_distances(const CostRow& given, Pixels pixels, int d) {
  const CostRow row = given;  // A copy, which no store of a byte can alias.
  const Distances& tables = distances();
  const std::ptrdiff_t stride = row.stride, descriptor = row.bytes * stride;
  const std::ptrdiff_t partner = kLanes / pixels.step * pixels.depth;
  std::uint8_t* cells = pixels.cells + d;
  for (std::ptrdiff_t n = 0, x = pixels.first; n < pixels.count;
       ++n, x += pixels.step, cells += pixels.depth) {
    const std::uint8_t *left = row.left + x, *end = left + descriptor;
    const std::uint8_t* right = row.right + (row.origin + d - x);
    Bytes sums[kPixels][kCount] = {};
    do {
      Probe probes[kPixels];
      for (int p = 0; p < kPixels; ++p) probes[p] = probe(tables, left[p * kLanes]);
      for (int i = 1 - kPixels; i < kCount; ++i) {
        const Digits digits = load_digits(right + i * kLanes, stride);
        for (int p = 0; p < kPixels; ++p) {
          if (i + p >= 0 && i + p < kCount) sums[p][i + p] += count_differences(probes[p], digits);
        }
      }
      left += stride;
      right += kDigitsPerByte * stride;
    } while (left != end);
    for (int p = 0; p < kPixels; ++p) {
      for (int i = 0; i < kCount; ++i) store(cells + p * partner + i * kLanes, sums[p][i]);
    }
  }
}

template <int kCount>
inline void write_in_pairs(const CostRow& row, Pixels pixels, int d) {
  const int gap = kLanes / pixels.step;
  while (pixels.count >= 2 * gap) {
    write_distances<kCount, 2>(row, {pixels.first, pixels.step, gap, pixels.depth, pixels.cells},
                               d);
    pixels.first += 2 * kLanes;
    pixels.count -= 2 * gap;
    pixels.cells += 2 * gap * pixels.depth;
  }
  write_distances<kCount, 1>(row, pixels, d);
}

inline void costs(const CostRow& row, int first, int step, int count, std::uint8_t* cells) {
  const int depth = rules::round_up(row.disparities, kLanes);
  const Pixels pixels = {first, step, count, depth, cells};
  int d = 0;
  for (; d + 4 * kLanes <= depth; d += 4 * kLanes) write_in_pairs<4>(row, pixels, d);
  if (depth - d == 3 * kLanes) write_in_pairs<3>(row, pixels, d);
  if (depth - d == 2 * kLanes) write_in_pairs<2>(row, pixels, d);
  if (depth - d == kLanes) write_in_pairs<1>(row, pixels, d);

  if (depth != row.disparities) {
    std::uint8_t padding[kLanes] = {};
    std::fill(padding + row.disparities % kLanes, padding + kLanes, kPadding);
    for (int i = 0; i < pixels.count; ++i) {
      std::uint8_t* last = pixels.cells + i * pixels.depth + depth - kLanes;
      store(last, load(last) | load(padding));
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
