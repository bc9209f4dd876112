// The CPU engine: the reference's bytes, from vectors and threads. docs/matching.md has more.
#include "lib/matcher/engine.h"

#include "lib/matcher/cpu/descriptors.h"
#include "lib/matcher/cpu/filters.h"
#include "lib/matcher/cpu/input.h"
#include "lib/matcher/cpu/output.h"
#include "lib/matcher/depth.h"

namespace cstereo {
namespace cpu {
namespace {

/// The parts of the engine whose memory is in its arena.
struct Stages {
  Stages(MatchPlan given, const Routines& routines, bool only_counts)
      : plan(std::move(given)),
        arena(only_counts),
        pool(plan.options.threads, plan.search().height),
        census(routines, plan, pool, arena),
        sweeps(routines, plan, &census.adaptation()->penalties, pool, arena),
        filters(routines, plan, pool, arena),
        writer(routines, plan, pool, arena) {}

  /// Those of the whole engine.
  std::uint64_t bytes() const { return arena.bytes() + 2 * GreyImage::bytes(plan); }

  MatchPlan plan;
  Arena arena;
  Pool pool;
  DescriptorStage census;
  Sweeps sweeps;
  Filters filters;
  OutputWriter writer;
};

class VectorEngine : public MatchEngine {
 public:
  VectorEngine(const MatchPlan& given, const Routines& routines, const EngineSetup& setup)
      : stages_(given, routines, false),
        setup_(setup),
        left_(given, &RectifyMaps::left),
        right_(given, &RectifyMaps::right) {
    MatchPlan& plan = stages_.plan;
    plan.consistency.descriptors = stages_.census.descriptors();
    plan.consistency.left_margins = left_.margins();
    plan.consistency.right_margins = right_.margins();
    plan.post.adaptation = plan.consistency.adaptation = stages_.census.adaptation();
  }

  Matched match(const InputImage& left, const InputImage& right, const Outputs& outputs,
                Stream) override {
    DescriptorStage& census = stages_.census;
    Sweeps& sweeps = stages_.sweeps;
    Filters& filters = stages_.filters;
    rectify(left, right);
    setup_.stage_done("rectify");
    census.adapt(left_.grey(), right_.grey());
    setup_.stage_done("noise");
    census.describe(left_.grey(), right_.grey());
    setup_.stage_done("census");
    sweeps.approach(census.block_levels(), census);
    setup_.stage_done("first half");
    sweeps.complete(census.block_levels(), census);
    setup_.stage_done("second half");
    filters.check_consistency(sweeps.winners());
    setup_.stage_done("left-right check");
    filters.smooth();
    setup_.stage_done("smooth");
    filters.remove_speckles();
    setup_.stage_done("speckles");
    const ImageView<Disparity> map =
        stages_.writer.write(outputs, filters, left_, right_, stages_.pool);
    setup_.stage_done("post-processing");
    return {map, left_.view(), right_.view(), left_.colours(chroma_of(left, right))};
  }

  void fill_holes(ImageView<Disparity> map, Stream) override {
    const rules::SearchSpace& search = plan().search();
    stages_.pool.each_row(search.height, [&](int v) {
      fill_row(search, left_.margins(), search.top + v, map.row(search.top + v));
    });
    setup_.stage_done("fill holes");
  }

  void reproject(const rules::Reprojection& rule, Stream) override {
    stages_.pool.each_row(rule.height(), [&](int y) { reproject_row(rule, y); });
    setup_.stage_done("depth");
  }

  void make_colour(const rules::ColourImage& rule, Stream) override {
    stages_.pool.each_row(rule.image.height, [&](int y) {
      const rules::ColourImage own = rule;  // The stores cannot alias a copy.
      for (int x = 0; x < own.image.width; ++x) own(x, y);
    });
    setup_.stage_done("colour");
  }

  void replace_maps(const std::shared_ptr<const RemapTables>& tables) override {
    left_.set_remap(tables->left);
    right_.set_remap(tables->right);
    stages_.plan.options.rectification = tables->maps;
  }

  void reset_history() override { stages_.writer.forget(); }
  const MatchPlan& plan() const override { return stages_.plan; }
  std::uint64_t working_bytes() const override { return stages_.bytes(); }
  Pool* pool() override { return &stages_.pool; }

 private:
  void rectify(const InputImage& left, const InputImage& right) {
    raw_.set(left, right, plan().options.input_bits);
    left_.set_source(raw_.left);
    right_.set_source(raw_.right);
    stages_.pool.each_row(plan().height, [&](int y) {
      left_.convert_row(y);
      right_.convert_row(y);
    });
    left_.measure_margins();
    right_.measure_margins();
  }

  Stages stages_;
  EngineSetup setup_;
  TonedPair raw_;
  GreyImage left_, right_;
};

const Routines& required_routines(CpuEngine engine) {
  const Routines* routines = routines_for(engine);
  if (routines == nullptr) throw OptionError("this processor lacks that engine's instructions");
  return *routines;
}

}  // namespace
}  // namespace cpu

std::unique_ptr<MatchEngine> make_cpu_engine(const MatchPlan& plan, const EngineSetup& setup) {
  return std::unique_ptr<MatchEngine>(
      new cpu::VectorEngine(plan, cpu::required_routines(setup.cpu_engine), setup));
}

std::uint64_t cpu_engine_bytes(const MatchPlan& plan, const EngineSetup& setup) {
  return cpu::Stages(plan, cpu::required_routines(setup.cpu_engine), true).bytes();
}

}  // namespace cstereo
