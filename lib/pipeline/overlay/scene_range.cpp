#include "lib/pipeline/overlay/scene_range.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace cstereo {
namespace paint {
namespace {

constexpr int kMostRows = 96;  // They are enough to judge a map by.
constexpr int kLeastPx = INT16_MIN / kDisparityScale;

}  // namespace

void Range::include(const Range& other) {
  if (other.empty()) return;
  if (empty()) *this = other;
  far_px = std::min(far_px, other.far_px);
  near_px = std::max(near_px, other.near_px);
}

Range range_of(ImageView<const Disparity> map) {
  std::array<int, -2 * kLeastPx> counts = {};  // For each whole pixel.
  const int step = (map.height + kMostRows - 1) / kMostRows;
  for (int y = step / 2; y < map.height; y += step) {
    for (int x = 0; x < map.width; ++x) {
      if (map(x, y) != kInvalidDisparity) ++counts[(map(x, y) - INT16_MIN) / kDisparityScale];
    }
  }
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  const auto ranked_px = [&counts](int rank) {
    const auto found = std::upper_bound(counts.begin(), counts.end(), rank);
    return kLeastPx + static_cast<int>(found - counts.begin());
  };
  const int values = counts.back(), strays = values / 100;
  Range range;
  if (values == 0) return range;
  range.far_px = ranked_px(strays);
  range.near_px = ranked_px(values - 1 - strays) + 1;
  return range;
}

void SceneRange::look_at(ImageView<const Disparity> map) {
  const Range scene = range_of(map);
  if (scene.empty()) return;
  range_.include(scene);
  lately_.include(scene);
  const bool narrow = 2 * (lately_.near_px - lately_.far_px) < range_.near_px - range_.far_px;
  if (narrow && ++narrow_looks_ < kLooksToNarrow) return;
  if (narrow) range_ = lately_;
  lately_ = Range();
  narrow_looks_ = 0;
}

}  // namespace paint
}  // namespace cstereo
