// A frame's adaptation and descriptors, and the blocks' costs from them.
#pragma once

#include <vector>

#include "lib/matcher/cpu/sweeps.h"

namespace cstereo {
namespace cpu {

/// Rows have room for a vector that starts at their last pixel.
template <typename T>
rules::Plane<T> take_plane(int width, int height, Arena& arena) {
  const int stride = rules::round_up(width, kMostLanes) + kMostLanes;
  return {arena.take<T>(stride * height), width, height, stride};
}

class DescriptorStage : public Rows {
 public:
  DescriptorStage(const Routines& routines, const LevelPlan& plan, Pool& pool, Arena& arena);

  /// A frame calls these two in turn.
  void adapt(const rules::Grey& left, const rules::Grey& right);
  void describe(const rules::Grey& left, const rules::Grey& right);

  const rules::Adaptation* adaptation() const { return &adaptation_; }
  const rules::Descriptors& descriptors() const { return descriptors_; }
  rules::Grey block_levels() const { return block_levels_; }

  void begin_row(int y, int worker) override;
  void write_costs(int begin, int end, std::uint8_t* cells, int worker) override;

 private:
  struct Scratch {
    std::int16_t *denoised, *column_sums;
    std::uint32_t* words;
    CostRow costs;
  };
  void describe_strip(const rules::Grey& image, bool is_left, int strip, const Scratch& scratch);

  const Routines& routines_;
  const LevelPlan& plan_;
  Pool& pool_;
  rules::Adaptation adaptation_ = {};
  rules::Descriptors descriptors_;
  rules::Plane<std::uint8_t> block_levels_;
  int stride_;  ///< Of a worker's denoised rows.
  std::vector<Scratch> scratch_;
};

}  // namespace cpu
}  // namespace cstereo
