#pragma once

namespace cstereo {
namespace reference {

/// Calls `body(x, y)` for every pixel, row by row.
template <typename Body>
void each_pixel(int width, int height, const Body& body) {
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) body(x, y);
  }
}

}  // namespace reference
}  // namespace cstereo
