// Prints a checksum of what each preset makes of a scene on the CPU. Every machine and compiler
// must print the same lines: scripts/check-arm compares those of its builds.
#include <cstdio>

#include "apps/cstereo/bench/scene.h"
#include "cstereo/matcher.h"

namespace cstereo {
namespace {

// FNV-1a, a pixel at a time.
template <typename Pixel>
unsigned digest(const Image<Pixel>& image) {
  std::uint32_t sum = 2166136261U;
  for (const Pixel pixel : image.pixels()) sum = (sum ^ static_cast<unsigned>(pixel)) * 16777619U;
  return sum;
}

void print_digests(Preset preset, int min_disparity, int disparities, bool every_filter) {
  const int width = 251, height = 83;
  Options options;
  options.backend = Backend::Cpu;
  options.preset = preset;
  options.min_disparity = min_disparity;
  options.disparities = disparities;
  options.fill_holes = options.temporal = every_filter;
  Matcher matcher(options);
  Image<Disparity> map(width, height);
  Image<std::uint8_t> confidence(width, height);
  Outputs outputs(map);
  outputs.confidence = confidence;
  for (const unsigned seed : {1, 2}) {
    const bench::Scene scene = bench::make_scene(width, height, min_disparity, disparities, seed);
    matcher.compute(scene.left, scene.right, outputs);
    std::printf("%s, %d from %d, scene %u: map %08x, confidence %08x\n", to_string(preset),
                disparities, min_disparity, seed, digest(map), digest(confidence));
  }
}

}  // namespace
}  // namespace cstereo

int main() {
  using cstereo::Preset;
  for (const Preset preset : {Preset::Fast, Preset::Balanced, Preset::Accurate}) {
    cstereo::print_digests(preset, 0, 64, false);
    cstereo::print_digests(preset, -9, 45, true);
  }
}
