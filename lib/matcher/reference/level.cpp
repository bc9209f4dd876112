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
  plan_.attach(store_.planes(), &adaptation_);
  plan_.upsampling.left = pair.left.grey();
  plan_.consistency.left_margins = pair.left.margins();
  plan_.consistency.right_margins = pair.right.margins();

  Volume volume(plan.sgm);
  volume.measure_blocks(plan.blocks(), store_.planes());
  setup.stage_done("costs");
  volume.aggregate(plane_of(block_levels(plan, store_.planes())), adaptation_.penalties);
  setup.stage_done("aggregate");
  winners_ = volume.select();
  setup.stage_done("select");
}

Estimates Level::estimates(const rules::Plane<const rules::Estimate>& coarse) {
  rules::Verification rule = plan_.verification;
  rule.coarse.estimates = coarse;
  rule.propagation.winners = plane_of(winners_);
  const Image<rules::Winner> verified = verify(rule);
  setup_.stage_done("verification");
  const Matches matches = check_consistency(plan_.consistency, verified);
  setup_.stage_done("left-right check");
  Smoothed quads = smooth(plan_.smoothing, adaptation_.alike_grey, matches);
  setup_.stage_done("smooth");
  remove_speckles(plan_.speckles, quads);
  setup_.stage_done("speckles");
  Estimates pixels = upsample(plan_.upsampling, quads.estimates);
  setup_.stage_done("upsample");
  return pixels;
}

}  // namespace reference
}  // namespace cstereo
