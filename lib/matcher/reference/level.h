// The search at one scale, in plain C++.
#pragma once

#include "lib/matcher/engine_setup.h"
#include "lib/matcher/reference/descriptors.h"
#include "lib/matcher/reference/filters.h"
#include "lib/matcher/reference/input.h"

namespace cstereo {
namespace reference {

/// Serves one pair, which must outlive it. It tells `setup` of each stage.
class Level {
 public:
  /// Finds the blocks' winners.
  Level(const LevelPlan& plan, GreyPair& pair, const EngineSetup& setup);
  Level(const Level&) = delete;
  Level& operator=(const Level&) = delete;

  /// One for each pixel of the searched area. `coarse` has no data for the coarse level itself.
  Estimates estimates(const rules::Plane<const rules::Estimate>& coarse);

  const rules::Consistency& consistency() const { return plan_.consistency; }

 private:
  LevelPlan plan_;
  EngineSetup setup_;
  rules::Adaptation adaptation_;
  DescriptorStore store_;
  Image<rules::Winner> winners_;
};

}  // namespace reference
}  // namespace cstereo
