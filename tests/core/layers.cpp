#include "tests/core/layers.h"

#include <cmath>

#include "tests/core/buffer.h"

namespace cstereo {
namespace test {
namespace {

constexpr int kFar = 4000;

// Random values on a grid, joined smoothly, so that any fraction of a pixel can be sampled.
double blotches(double u, double v) {
  static const Image<std::uint8_t> grid = noise(1024, 256, 77);
  const int x = static_cast<int>(std::floor(u)), y = static_cast<int>(std::floor(v));
  const auto ease = [](double t) { return t * t * (3 - 2 * t); };
  const auto along = [&](int row) {
    const int before = grid(x & 1023, row & 255), after = grid((x + 1) & 1023, row & 255);
    return before + (after - before) * ease(u - x);
  };
  return along(y) + (along(y + 1) - along(y)) * ease(v - y);
}

// `shift` is 0 for the left camera and 1 for the right.
double look(const std::vector<Layer>& layers, double x, double y, int shift) {
  for (std::size_t i = layers.size(); i-- > 0;) {
    const Layer& layer = layers[i];
    const double u = (x + shift * layer.at(0, y)) / (1 - shift * layer.per_column) - layer.area.x;
    const double v = y - layer.area.y;
    if (u < -0.5 || u >= layer.area.width - 0.5 || v < -0.5 || v >= layer.area.height - 0.5)
      continue;
    const double own = 61.0 * static_cast<double>(i);
    return 30 + 0.45 * blotches(u / 2.3, v / 2.3 + own) +
           0.3 * blotches(u / 6.1, v / 6.1 + own + 30);
  }
  return 128;
}

}  // namespace

Layer wall(double disparity, double per_column, double per_row) {
  return {Rect(-kFar, -kFar, 2 * kFar, 2 * kFar), disparity, per_column, per_row};
}

Pair render(int width, int height, const std::vector<Layer>& layers, const Camera& camera) {
  Pair pair = {noise(width, height, 2 * camera.frame, 2 * camera.noise),
               noise(width, height, 2 * camera.frame + 1, 2 * camera.noise)};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const double lower = camera.row_offset_px + camera.roll * (x - width / 2.0);
      pair.left(x, y) += std::lround(look(layers, x, y, 0)) - camera.noise;
      pair.right(x, y) += std::lround(look(layers, x, y - lower, 1)) - camera.noise;
    }
  }
  return pair;
}

double share_near(const Image<Disparity>& map, const Rect& area, double disparity,
                  double tolerance_px) {
  double count = 0;
  for (int y = area.y; y < area.y + area.height; ++y) {
    for (int x = area.x; x < area.x + area.width; ++x) {
      const double error = 1.0 * map(x, y) / kDisparityScale - disparity;
      if (map(x, y) != kInvalidDisparity && std::fabs(error) <= tolerance_px) ++count;
    }
  }
  return count / (area.width * area.height);
}

double valid_share(const Image<Disparity>& map, const Rect& area) {
  return share_near(map, area, 0, kFar);
}

}  // namespace test
}  // namespace cstereo
