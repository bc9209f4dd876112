// The search at one scale, from a grey pair to estimates.
#pragma once

#include "lib/matcher/cpu/descriptors.h"
#include "lib/matcher/cpu/filters.h"

namespace cstereo {
namespace cpu {

class Level {
 public:
  Level(const Routines& routines, const LevelPlan& plan, Pool& pool, Arena& arena);

  /// A frame calls these in turn. `coarse` has no data for the coarse level itself.
  void search(const rules::Grey& left, const rules::Grey& right, const EngineSetup& setup);
  void filter(const rules::Plane<const rules::Estimate>& coarse, const EngineSetup& setup);

  const rules::Consistency& consistency() const { return plan_.consistency; }
  const Filters& filters() const { return filters_; }

 private:
  const Routines& routines_;
  Pool& pool_;
  LevelPlan plan_;
  DescriptorStage census_;
  Sweeps sweeps_;
  Filters filters_;
  rules::Plane<rules::Winner> verified_;
  std::vector<WindowColumn*> scratch_;  ///< For each worker.
};

class CoarseLevel {
 public:
  CoarseLevel(const Routines& routines, const MatchPlan& plan, Pool& pool, Arena& arena);

  /// Takes the pair at its full size.
  rules::Plane<const rules::Estimate> match(const rules::Grey& left, const rules::Grey& right);

 private:
  const Routines& routines_;
  Pool& pool_;
  int shift_;
  Level level_;
  rules::Plane<std::uint8_t> left_, right_;
  rules::Plane<rules::Estimate> estimates_;
};

}  // namespace cpu
}  // namespace cstereo
