#include "lib/rig/warp.h"

#include <algorithm>
#include <limits>

namespace cstereo {
namespace {

// Interpolates a line of `count` points.
template <typename PointAt>
SourcePoint along(double position, int count, const PointAt& point_at) {
  if (!(position >= -0.5 && position <= count - 0.5)) {
    const float nowhere = std::numeric_limits<float>::quiet_NaN();
    return {nowhere, nowhere};
  }
  position = std::min<double>(std::max(position, 0.0), count - 1);
  const int index = static_cast<int>(position);
  const float part = static_cast<float>(position - index);
  const SourcePoint first = point_at(index);
  if (part == 0) return first;  // The next may be nowhere.
  const SourcePoint next = point_at(index + 1);
  return {first.x + part * (next.x - first.x), first.y + part * (next.y - first.y)};
}

}  // namespace

SourcePoint sample(const Image<SourcePoint>& map, double x, double y) {
  return along(y, map.height(), [&](int row) {
    return along(x, map.width(), [&](int column) { return map(column, row); });
  });
}

std::shared_ptr<const RectifyMaps> warped(const RectifyMaps& maps, const RectifyMaps& warp) {
  const std::shared_ptr<RectifyMaps> both = std::make_shared<RectifyMaps>(maps);
  for (Image<SourcePoint> RectifyMaps::*side : {&RectifyMaps::left, &RectifyMaps::right}) {
    for (int y = 0; y < maps.left.height(); ++y) {
      for (int x = 0; x < maps.left.width(); ++x) {
        const SourcePoint point = (warp.*side)(x, y);
        (*both.*side)(x, y) = sample(maps.*side, point.x, point.y);
      }
    }
  }
  return both;
}

}  // namespace cstereo
