// Where a hole ends along its middle row, and what lies on the way there.
#pragma once

#include "kernels/rules/census.h"
#include "kernels/rules/scan_holes.h"

namespace cstereo {
namespace rules {

constexpr int kStridePx = 3;  ///< Of the search along a row.

struct HoleEnd {
  int x;              ///< Beside the image if the hole goes on to its border.
  int uneven_px;      ///< Of the hole, on the way to it.
  int unmeasured_px;  ///< Likewise.
  int edge_x;         ///< In a hole at the top, the first unmatched edge on the way, or -1.
  int textured_px;    ///< Of a hole at the top, just before its left end.
};

CSTEREO_RULE int slope(const Grey& image, int x, int y) {
  return image.nearest(x + Sample::kTextureReach, y) - image.nearest(x - Sample::kTextureReach, y);
}

/// A lasting step in grey along the row. That to a black margin is none.
CSTEREO_RULE bool is_edge(const DepthView& view, const Sample& sample, int y) {
  constexpr int kRows = 5;
  if (distance(sample.far_before, sample.far_after) < kFaintEdgeGrey) return false;
  int sum = 0;
  for (int i = -kRows / 2; i <= kRows / 2; ++i) sum += slope(view.left, sample.x, y + i);
  return distance(sum, 0) >= kRows * kFaintEdgeGrey &&
         lesser(sample.far_before, sample.far_after) > 0;
}

/// The search looks at a pixel for each of its lanes at once. A GPU has a warp's, and a CPU this.
struct OneLane {
  CSTEREO_RULE int index() const { return 0; }

  /// A bit for each lane, from the lowest up. All of them vote together.
  CSTEREO_RULE std::uint32_t ballot(bool vote) const { return vote ? 1 : 0; }
};

CSTEREO_RULE std::uint32_t bits_below_lowest(std::uint32_t bits) {
  return ~bits & (bits - 1);
}

/// Searches to the left or to the right. Every lane gets the same answer.
template <typename Lanes>
CSTEREO_RULE HoleEnd end_of(const DepthView& view, const Hole& hole, bool leftward, Lanes lanes) {
  const int stride = leftward ? -kStridePx : kStridePx;
  const int grey = Sample::at(view, hole.x, hole.y).mean_grey();
  const std::uint32_t all = lanes.ballot(true);
  HoleEnd end = {hole.x + stride, 0, 0, -1, 0};
  for (std::uint32_t inside = all; inside == all; end.x += stride * count_bits(inside)) {
    const int x = end.x + stride * lanes.index();
    const Sample sample = Sample::at(view, clamped(x, view.x_begin, view.x_end - 1), hole.y);
    const bool unlike = distance(sample.grey, grey) >= kEdgeGrey;
    const bool ends = sample.x != x || (sample.may_mark() && (unlike || !hole.is_band));
    inside = all & bits_below_lowest(lanes.ballot(ends));
    end.uneven_px += kStridePx * count_bits(inside & lanes.ballot(sample.spread() >= kEdgeGrey));
    end.unmeasured_px += kStridePx * count_bits(inside & lanes.ballot(!sample.measured()));
    if (hole.at_top && end.edge_x < 0) {
      const std::uint32_t edges = inside & lanes.ballot(is_edge(view, sample, hole.y));
      if (edges != 0) end.edge_x = end.x + stride * count_bits(bits_below_lowest(edges));
    }
    if (hole.at_top && leftward) {
      const std::uint32_t textured = lanes.ballot(sample.textured());
      for (std::uint32_t lane = 1; (inside & lane) != 0; lane *= 2) {
        const int change = (textured & lane) != 0 ? kStridePx : -kStridePx;
        end.textured_px = greater(end.textured_px + change, 0);
      }
    }
  }
  return end;
}

}  // namespace rules
}  // namespace cstereo
