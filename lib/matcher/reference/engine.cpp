// The reference engine: the definition of a map in plain C++, and the tests' oracle.
#include "lib/matcher/engine.h"

#include "lib/matcher/reference/descriptors.h"
#include "lib/matcher/reference/filters.h"
#include "lib/matcher/reference/input.h"
#include "lib/matcher/reference/output.h"
#include "lib/matcher/reference/volume.h"

namespace cstereo {
namespace reference {
namespace {

class ReferenceEngine : public MatchEngine {
 public:
  explicit ReferenceEngine(const MatchPlan& plan) : plan_(plan), volume_(plan.sgm) {}

  void compute(const EngineCall& call) override {
    GreyPair pair = make_grey_pair(plan_, call.left, call.right);
    call.stage_done("rectify");
    const rules::Adaptation adaptation =
        adapt(plan_.adaptation, pair.left.grey(), pair.right.grey());
    call.stage_done("noise");
    DescriptorStore store(plan_, adaptation, pair.left.grey(), pair.right.grey());
    call.stage_done("census");
    point_rules_at(pair, adaptation, store.planes());
    const rules::Blocks& blocks = plan_.consistency.blocks;
    volume_.measure_blocks(blocks, store.planes());
    call.stage_done("costs");
    volume_.aggregate(plane_of(block_levels(plan_.sgm, blocks, store.planes())),
                      adaptation.penalties);
    call.stage_done("aggregate");
    const Image<rules::Winner> winners = volume_.select();
    call.stage_done("select");
    const Matches matches = check_consistency(plan_.consistency, winners);
    call.stage_done("left-right check");
    Estimates estimates = smooth(plan_.smoothing, adaptation.alike_grey, matches);
    call.stage_done("smooth");
    remove_speckles(plan_.speckles, estimates);
    call.stage_done("speckles");
    write_outputs(plan_, pair, estimates, history_, navigation_, call);
    call.stage_done("post-processing");
  }

  void replace_maps(const std::shared_ptr<const RemapTables>& tables) override {
    plan_.options.rectification = tables->maps;
  }

  void reset_history() override { history_ = {}; }

  std::uint64_t working_bytes() const override { return reference_engine_bytes(plan_); }

 private:
  void point_rules_at(GreyPair& pair, const rules::Adaptation& adaptation,
                      const rules::Descriptors& descriptors) {
    plan_.consistency.descriptors = descriptors;
    plan_.consistency.left_margins = pair.left.margins();
    plan_.consistency.right_margins = pair.right.margins();
    plan_.post.adaptation = plan_.consistency.adaptation = &adaptation;
    plan_.post.left = pair.left.grey();
    plan_.post.levels = descriptors.left.level;
  }

  MatchPlan plan_;
  Volume volume_;
  Image<rules::History> history_;  ///< Empty while there is none.
  HostNavigation navigation_;
};

}  // namespace
}  // namespace reference

// The volumes, and at most so much of each pixel's images at once.
std::uint64_t reference_engine_bytes(const MatchPlan& plan) {
  return reference::Volume::bytes(plan.sgm) + std::uint64_t{64} * plan.width * plan.height;
}

std::unique_ptr<MatchEngine> make_reference_engine(const MatchPlan& plan) {
  return std::unique_ptr<MatchEngine>(new reference::ReferenceEngine(plan));
}

}  // namespace cstereo
