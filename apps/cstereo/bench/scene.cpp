#include "apps/cstereo/bench/scene.h"

#include <algorithm>
#include <vector>

namespace cstereo {
namespace bench {
namespace {

constexpr int kBoxes = 6;

std::uint32_t hash(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
  std::uint32_t mixed = a * 0x9E3779B1U + b * 0x85EBCA77U + c * 0xC2B2AE3DU;
  mixed = (mixed ^ mixed >> 15) * 0x2C1B3C6DU;
  mixed = (mixed ^ mixed >> 12) * 0x297A2D39U;
  return mixed ^ mixed >> 15;
}

// Smooth along a row, at a position in 1/16 px, so that fractional disparities can be measured.
int texture(int position, int y, unsigned surface) {
  const auto octave = [&](int shift, int row) {
    const std::uint32_t along = position + (1U << 20), knot = along >> shift;
    const std::uint32_t past = along - (knot << shift);
    const std::uint32_t before = hash(knot, row, surface) % 96;
    const std::uint32_t after = hash(knot + 1, row, surface) % 96;
    return static_cast<int>((before * ((1U << shift) - past) + after * past) >> shift);
  };
  return 24 + octave(5, y / 2) + octave(7, y / 8);
}

struct Box {
  Rect area;
  int disparity;
};

}  // namespace

Scene make_scene(int width, int height, int min_disparity, int disparities, unsigned seed) {
  const int span = (disparities - 1) * kDisparityScale;
  const auto at_percent = [&](int percent) {
    return min_disparity * kDisparityScale + span * percent / 100;
  };
  std::vector<Box> boxes;
  for (unsigned i = 0; i < kBoxes; ++i) {
    const Rect area(hash(i, 0, seed) % width, hash(i, 1, seed) % height, width / 8, height / 4);
    boxes.push_back({area, at_percent(45 + 7 * i)});
  }

  Scene scene = {{width, height}, {width, height}, {width, height}};
  for (int y = 0; y < height; ++y) {
    const int wall = at_percent(10);
    const int floor = wall + (at_percent(42) - wall) * std::max(2 * y - height, 0) / height;
    // What the camera sees at x: `shift` is 0 for the left one and 1 for the right.
    const auto look = [&](int x, int shift, Disparity* truth) {
      int disparity = floor;
      unsigned surface = 0;
      for (unsigned i = 0; i < kBoxes; ++i) {
        const Rect& area = boxes[i].area;
        const int inside = (x - area.x) * kDisparityScale + shift * boxes[i].disparity;
        if (y < area.y || y >= area.y + area.height) continue;
        if (inside < 0 || inside >= area.width * kDisparityScale) continue;
        disparity = boxes[i].disparity;
        surface = i + 1;
      }
      if (truth != nullptr) *truth = static_cast<Disparity>(disparity);
      return texture(x * kDisparityScale + shift * disparity, y, 8 * seed + surface) +
             hash(x, y, 2 * seed + shift) % 5;
    };
    for (int x = 0; x < width; ++x) {
      scene.left(x, y) = look(x, 0, &scene.truth(x, y));
      scene.right(x, y) = look(x, 1, nullptr);
    }
  }
  return scene;
}

}  // namespace bench
}  // namespace cstereo
