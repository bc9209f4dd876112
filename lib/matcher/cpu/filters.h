#pragma once

#include <vector>

#include "lib/matcher/cpu/arena.h"
#include "lib/matcher/cpu/pool.h"
#include "lib/matcher/cpu/routines.h"

namespace cstereo {
namespace cpu {

/// A frame's matches, and the filters that turn them into estimates, in their order.
class Filters {
 public:
  Filters(const Routines& routines, const LevelPlan& plan, Pool& pool, Arena& arena);

  void check_consistency(const rules::Plane<const rules::Winner>& winners);
  void smooth();
  void remove_speckles();
  void upsample();

  /// The estimates of row y of the searched area, without levels or evidence.
  MatchRow pixels(int y) const {
    const int first = y * pixels_.stride;
    return {pixels_.disparity + first,
            pixels_.quality + first,
            nullptr,
            nullptr,
            pixels_.width,
            pixels_.stride};
  }

 private:
  MatchRow estimates(int y) const { return row_of(estimates_, y); }
  static MatchRow row_of(const MatchRow& top, int y) {
    const int first = y * top.stride;
    return {top.disparity + first, top.quality + first, top.level + first,
            top.evidence + first,  top.width,           top.stride};
  }
  ComponentRow components(int y) const { return {nodes_, y * estimates_.stride, plan_.speckles}; }

  const Routines& routines_;
  const LevelPlan& plan_;
  Pool& pool_;
  int height_;
  MatchRow matches_, estimates_, pixels_;  ///< Row 0 of each. The first two are of quads.
  ComponentNode* nodes_;                   ///< Null if the speckle filter is off.
  std::vector<ConsistencyScratch> scratch_;
};

}  // namespace cpu
}  // namespace cstereo
