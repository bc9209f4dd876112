// What the comparisons of the CPU and GPU engines with the reference share.
#pragma once

#include <random>
#include <vector>

#include "apps/cstereo/bench/scene.h"
#include "cstereo/matcher.h"

namespace cstereo {
namespace test {

inline Options range_of(int disparities, int min_disparity = 0) {
  Options options;
  options.disparities = disparities;
  options.min_disparity = min_disparity;
  return options;
}

/// Leaves as many pixels valid as options can, so that few differences are filtered away.
inline Options unfiltered(Options options) {
  options.left_right_check = options.median = false;
  options.speckle_size = 0;
  return options;
}

struct Trial {
  int width, height;
  Options options;
};

/// A small size, and any options for it.
Trial random_trial(std::mt19937& random, bool allows_8_paths, int most_p2);

/// A video whose scene changes every second frame, and its grain every frame.
std::vector<bench::Scene> grainy_frames(int width, int height, const Options& options, int count);

/// Expects the reference's map and confidence from each of `others`, between odd pitches and
/// addresses in `memory`. Returns how many pixels are valid.
int expect_same_outputs(const bench::Scene& scene, Matcher& reference, std::vector<Matcher>& others,
                        Memory memory);

}  // namespace test
}  // namespace cstereo
