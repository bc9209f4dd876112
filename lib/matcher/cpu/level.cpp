#include "lib/matcher/cpu/level.h"

namespace cstereo {
namespace cpu {

Level::Level(const Routines& routines, const LevelPlan& plan, Pool& pool, Arena& arena)
    : routines_(routines),
      pool_(pool),
      plan_(plan),
      census_(routines, plan_, pool, arena),
      sweeps_(routines, plan_, &census_.adaptation()->penalties, pool, arena),
      filters_(routines, plan_, pool, arena),
      verified_(take_plane<rules::Winner>(plan.quad_columns(), plan.quad_rows(), arena)) {
  rules::Consistency& consistency = plan_.consistency;
  plan_.attach(census_.descriptors(), census_.adaptation());
  plan_.verification.propagation.winners = sweeps_.winners();
  for (rules::Margins* margins : {&consistency.left_margins, &consistency.right_margins}) {
    *margins = {arena.take<rules::Span>(plan.width + plan.height), plan.height};
  }
  const int columns = consistency.descriptors.left.stride + consistency.descriptors.right.stride;
  for (int worker = 0; worker < pool.workers(); ++worker) {
    scratch_.push_back(arena.take<WindowColumn>(columns));
  }
}

void Level::search(const rules::Grey& left, const rules::Grey& right, const EngineSetup& setup) {
  for (int line = 0; line < left.width + left.height; ++line) {
    plan_.consistency.left_margins.measure(left, line);
    plan_.consistency.right_margins.measure(right, line);
  }
  plan_.upsampling.left = left;
  census_.adapt(left, right);
  setup.stage_done("noise");
  census_.describe(left, right);
  setup.stage_done("census");
  sweeps_.approach(census_.block_levels(), census_);
  setup.stage_done("first half");
  sweeps_.complete(census_.block_levels(), census_);
  setup.stage_done("second half");
}

void Level::filter(const rules::Plane<const rules::Estimate>& coarse, const EngineSetup& setup) {
  rules::Verification rule = plan_.verification;
  rule.coarse.estimates = coarse;
  pool_.each(verified_.height, 8, [&](int y, int worker) {
    routines_.verify(rule, y, scratch_[worker], &verified_(0, y));
  });
  setup.stage_done("verification");
  filters_.check_consistency(verified_);
  setup.stage_done("left-right check");
  filters_.smooth();
  setup.stage_done("smooth");
  filters_.remove_speckles();
  setup.stage_done("speckles");
  filters_.upsample();
  setup.stage_done("upsample");
}

CoarseLevel::CoarseLevel(const Routines& routines, const MatchPlan& plan, Pool& pool, Arena& arena)
    : routines_(routines),
      pool_(pool),
      shift_(plan.verification.coarse.shift),
      level_(routines, plan.coarse, pool, arena),
      left_(take_plane<std::uint8_t>(plan.coarse.width, plan.coarse.height, arena)),
      right_(take_plane<std::uint8_t>(plan.coarse.width, plan.coarse.height, arena)),
      estimates_(take_plane<rules::Estimate>(plan.coarse.match_area().width,
                                             plan.coarse.match_area().height, arena)) {}

rules::Plane<const rules::Estimate> CoarseLevel::match(const rules::Grey& left,
                                                       const rules::Grey& right) {
  pool_.each_row(left_.height, [&](int y) {
    routines_.shrink(left, shift_, y, &left_(0, y));
    routines_.shrink(right, shift_, y, &right_(0, y));
  });
  const EngineSetup unobserved;
  level_.search(left_, right_, unobserved);
  level_.filter({}, unobserved);
  for (int y = 0; y < estimates_.height; ++y) {
    const MatchRow row = level_.filters().pixels(y);
    for (int x = 0; x < row.width; ++x) {
      estimates_(x, y) = {row.disparity[x], static_cast<std::uint8_t>(row.quality[x]), 0};
    }
  }
  return estimates_;
}

}  // namespace cpu
}  // namespace cstereo
