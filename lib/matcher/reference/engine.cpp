// The reference engine: the definition of a map in plain C++, and the tests' oracle.
#include "lib/matcher/engine.h"

#include "lib/matcher/reference/level.h"
#include "lib/matcher/reference/output.h"
#include "lib/matcher/reference/pixels.h"
#include "lib/matcher/reference/volume.h"

namespace cstereo {
namespace reference {
namespace {

class ReferenceEngine : public MatchEngine {
 public:
  ReferenceEngine(const MatchPlan& plan, const EngineSetup& setup) : plan_(plan), setup_(setup) {}

  Matched match(const InputImage& left, const InputImage& right, const Outputs& outputs,
                Stream) override {
    pair_ = make_grey_pair(plan_, left, right);
    setup_.stage_done("rectify");
    GreyPair small = shrink(pair_, plan_.verification.coarse.shift);
    const Estimates coarse = Level(plan_.coarse, small, EngineSetup()).estimates({});
    setup_.stage_done("coarse level");
    Level fine(plan_, pair_, setup_);
    const Estimates estimates = fine.estimates(plane_of(coarse));

    plan_.post.adaptation = fine.consistency().adaptation;
    plan_.post.left = pair_.left.grey();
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
  MatchPlan plan_;
  EngineSetup setup_;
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
