#include "lib/matcher/reference/level.h"

#include "lib/matcher/reference/volume.h"

namespace cstereo {
namespace reference {

Level::Level(const LevelPlan& plan, GreyPair& pair, const EngineSetup& setup)
    : plan_(plan),
      setup_(setup),
      adaptation_(adapt(plan.adaptation, pair.left.grey(), pair.right.grey())),
      store_(plan, adaptation_, pair.left.grey(), pair.right.grey()) {
  setup.stage_done("census");
  rules::Consistency& consistency = plan_.consistency;
  consistency.descriptors = store_.planes();
  consistency.left_margins = pair.left.margins();
  consistency.right_margins = pair.right.margins();
  consistency.adaptation = &adaptation_;

  Volume volume(plan.sgm);
  volume.measure_blocks(consistency.blocks, store_.planes());
  setup.stage_done("costs");
  volume.aggregate(plane_of(block_levels(plan.sgm, store_.planes())), adaptation_.penalties);
  setup.stage_done("aggregate");
  winners_ = volume.select();
  setup.stage_done("select");
}

Estimates Level::estimates(const rules::Plane<const rules::Estimate>& coarse) {
  rules::Verification rule = plan_.verification;
  rule.coarse.estimates = coarse;
  rule.descriptors = store_.planes();
  rule.winners = plane_of(winners_);
  Image<rules::Winner> verified(winners_.width(), winners_.height());
  each_pixel(verified.width(), verified.height(),
             [&](int x, int y) { verified(x, y) = rule(x, y); });
  setup_.stage_done("verification");
  const Matches matches = check_consistency(plan_.consistency, verified);
  setup_.stage_done("left-right check");
  Estimates estimates = smooth(plan_.smoothing, adaptation_.alike_grey, matches);
  setup_.stage_done("smooth");
  remove_speckles(plan_.speckles, estimates);
  setup_.stage_done("speckles");
  return estimates;
}

}  // namespace reference
}  // namespace cstereo
