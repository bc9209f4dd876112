// The reference engine: the definition of a map in plain C++, and the tests' oracle.
#include "lib/matcher/engine.h"

#include "lib/matcher/reference/descriptors.h"
#include "lib/matcher/reference/filters.h"
#include "lib/matcher/reference/input.h"
#include "lib/matcher/reference/output.h"
#include "lib/matcher/reference/pixels.h"
#include "lib/matcher/reference/volume.h"

namespace cstereo {
namespace reference {
namespace {

class ReferenceEngine : public MatchEngine {
 public:
  ReferenceEngine(const MatchPlan& plan, const EngineSetup& setup)
      : plan_(plan), setup_(setup), volume_(plan.sgm) {}

  Matched match(const InputImage& left, const InputImage& right, const Outputs& outputs,
                Stream) override {
    pair_ = make_grey_pair(plan_, left, right);
    setup_.stage_done("rectify");
    const rules::Adaptation adaptation =
        adapt(plan_.adaptation, pair_.left.grey(), pair_.right.grey());
    setup_.stage_done("noise");
    DescriptorStore store(plan_, adaptation, pair_.left.grey(), pair_.right.grey());
    setup_.stage_done("census");
    point_rules_at(adaptation, store.planes());
    const rules::Blocks& blocks = plan_.consistency.blocks;
    volume_.measure_blocks(blocks, store.planes());
    setup_.stage_done("costs");
    volume_.aggregate(plane_of(block_levels(plan_.sgm, blocks, store.planes())),
                      adaptation.penalties);
    setup_.stage_done("aggregate");
    const Image<rules::Winner> winners = volume_.select();
    setup_.stage_done("select");
    const Matches matches = check_consistency(plan_.consistency, winners);
    setup_.stage_done("left-right check");
    Estimates estimates = smooth(plan_.smoothing, adaptation.alike_grey, matches);
    setup_.stage_done("smooth");
    remove_speckles(plan_.speckles, estimates);
    setup_.stage_done("speckles");
    Outputs made = outputs;
    if (made.disparity.empty()) made.disparity = own_map_ = {plan_.width, plan_.height};
    write_outputs(plan_, pair_, estimates, history_, made);
    setup_.stage_done("post-processing");
    return {made.disparity, pair_.left.pixels, pair_.right.pixels,
            colour_source(pair_.left.raw, plane_of(pair_.left.remap), chroma_of(left, right))};
  }

  void fill_holes(ImageView<Disparity> map, Stream) override {
    reference::fill_holes(plan_.search(), pair_.left.margins(), map);
    setup_.stage_done("fill holes");
  }

  void reproject(const rules::Reprojection& rule, Stream) override {
    each_pixel(rule.width(), rule.height(), rule);
    setup_.stage_done("depth");
  }

  void make_colour(const rules::ColourImage& rule, Stream) override {
    each_pixel(rule.image.width, rule.image.height, rule);
    setup_.stage_done("colour");
  }

  void replace_maps(const std::shared_ptr<const RemapTables>& tables) override {
    plan_.options.rectification = tables->maps;
  }

  void reset_history() override { history_ = {}; }
  const MatchPlan& plan() const override { return plan_; }
  std::uint64_t working_bytes() const override { return reference_engine_bytes(plan_); }

 private:
  void point_rules_at(const rules::Adaptation& adaptation, const rules::Descriptors& descriptors) {
    plan_.consistency.descriptors = descriptors;
    plan_.consistency.left_margins = pair_.left.margins();
    plan_.consistency.right_margins = pair_.right.margins();
    plan_.post.adaptation = plan_.consistency.adaptation = &adaptation;
    plan_.post.left = pair_.left.grey();
    plan_.post.levels = descriptors.left.level;
  }

  MatchPlan plan_;
  EngineSetup setup_;
  Volume volume_;
  GreyPair pair_;
  Image<rules::History> history_;  ///< Empty while there is none.
  Image<Disparity> own_map_;       ///< For a caller who gives none.
};

}  // namespace
}  // namespace reference

// The volumes, and at most so much of each pixel's images at once.
std::uint64_t reference_engine_bytes(const MatchPlan& plan) {
  return reference::Volume::bytes(plan.sgm) + std::uint64_t{64} * plan.width * plan.height;
}

std::unique_ptr<MatchEngine> make_reference_engine(const MatchPlan& plan,
                                                   const EngineSetup& setup) {
  return std::unique_ptr<MatchEngine>(new reference::ReferenceEngine(plan, setup));
}

}  // namespace cstereo
