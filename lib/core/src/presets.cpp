#include "lib/core/src/presets.h"

namespace cstereo {
namespace {

Tuning balanced() {
  Tuning tuning = {};
  tuning.rich_census = false;
  tuning.outside_cost = 13;
  tuning.paths = 4;
  // With P2 at most 85, three paths' additions fit in a byte.
  tuning.horizontal = {{20, 4}, {85, 10}};
  tuning.vertical = {{13, 3}, {170, 20}};
  tuning.diagonal = {{16, 3}, {85, 10}};
  tuning.knee = 4;
  tuning.half_way = 10;
  tuning.uniqueness_percent = 0;
  tuning.near_slack = 3;
  tuning.least_slope = 2;
  tuning.slope_gain = 128;
  tuning.sum_shift = 1;
  tuning.least_confidence = 24;
  tuning.speckle_size = 120;
  tuning.speckle_step = 8;
  return tuning;
}

Tuning accurate() {
  Tuning tuning = balanced();
  tuning.paths = 8;
  tuning.sum_shift = 2;
  return tuning;
}

}  // namespace

const Tuning& tuning_of(Preset preset) {
  static const Tuning table[] = {balanced(), balanced(), accurate()};
  return table[static_cast<int>(preset)];
}

}  // namespace cstereo
