#include "lib/matcher/cpu/dsi.h"

#include <algorithm>
#include <cstring>

namespace cstereo {
namespace cpu {

using rules::kWindowReachX;
using rules::kWindowReachY;

DsiStage::DsiStage(const Routines& routines, const rules::SearchSpace& search)
    : routines_(routines), search_(search) {
  constexpr int kBytes = sizeof(rules::CentreCensus::Descriptor);
  const int width = rules::round_up(search.width, kMostLanes);
  left_ = make_side(search.left, 1, width);
  // From disparity -1 of the last pixel to one past the padded disparities of the first.
  const int reach = rules::round_up(search.disparities, kMostLanes) + kMostLanes;
  right_ = make_side(search.right_x(width - 1, -1), -1, width + reach);
  const int stride = CostRow::stride_for(right_.count);
  row_ = {search.disparities,
          kBytes,
          stride,
          width,
          arena_.take<std::uint8_t>(kBytes * stride),
          arena_.take<std::uint8_t>(2 * kBytes * stride)};
}

// Each row's left border is the end of the row before, which keeps its first pixel aligned.
DsiStage::Side DsiStage::make_side(int first, int step, int count) {
  const int stride = count + kMostLanes, rows = search_.height + 2 * kWindowReachY;
  return {first, step, count, stride,
          arena_.take<std::uint8_t>(kMostLanes + stride * rows) + kMostLanes};
}

void DsiStage::copy(const rules::Grey& image, const Side& side) const {
  for (int row = 0; row < search_.height + 2 * kWindowReachY; ++row) {
    const int y = rules::clamped(search_.top + row - kWindowReachY, 0, image.height - 1);
    routines_.pad_row(&image(0, y), image.width, side.first - side.step * kWindowReachX, side.step,
                      side.count + 2 * kWindowReachX,
                      side.pixels + row * side.stride - kWindowReachX);
  }
}

void DsiStage::mark_outside(int x, std::uint8_t* cells) const {
  const int column = search_.right_x(x, 0), count = search_.disparities;
  const int begin = rules::clamped(column - search_.right_end + 1, 0, count);
  const int end = rules::clamped(column - search_.right_begin + 1, 0, count);
  std::fill(cells, cells + begin, std::uint8_t{rules::kOutsideCost});
  std::fill(cells + end, cells + count, std::uint8_t{rules::kOutsideCost});
}

void DsiStage::run(const rules::Grey& left, const rules::Grey& right, void* volume,
                   int cell_bytes) {
  constexpr int kPiece = 2 * kMostLanes;
  alignas(32) std::uint8_t cells[kPiece * kMaxDisparities];
  const int count = search_.disparities, depth = rules::round_up(count, routines_.lanes);
  copy(left, left_);
  copy(right, right_);
  char* to = static_cast<char*>(volume);
  for (int y = 0; y < search_.height; ++y) {
    for (const Side* side : {&left_, &right_}) {
      routines_.centre_census(side->pixels + (y + kWindowReachY) * side->stride, side->stride,
                              side->count, side == &left_, row_);
    }
    for (int x = 0; x < search_.width; x += kPiece) {
      const int pixels = std::min(kPiece, search_.width - x);
      routines_.costs(row_, x, 1, pixels, cells);
      for (int i = 0; i < pixels; ++i) {
        if (count != depth) std::memmove(cells + i * count, cells + i * depth, count);
        mark_outside(x + i, cells + i * count);
      }
      routines_.export_cells(cells, pixels * count, cell_bytes, to);
      to += pixels * count * cell_bytes;
    }
  }
  routines_.flush();
}

}  // namespace cpu
}  // namespace cstereo
