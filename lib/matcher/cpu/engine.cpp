// The CPU engine: the reference's bytes, from vectors and threads. docs/matching.md has more.
#include "lib/matcher/engine.h"

#include "lib/matcher/cpu/descriptors.h"
#include "lib/matcher/cpu/filters.h"
#include "lib/matcher/cpu/input.h"
#include "lib/matcher/cpu/output.h"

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

class VectorEngine : public MatchEngine, private Stages {
 public:
  VectorEngine(const MatchPlan& given, const Routines& routines)
      : Stages(given, routines, false),
        left_(plan, &RectifyMaps::left),
        right_(plan, &RectifyMaps::right) {
    plan.consistency.descriptors = census.descriptors();
    plan.consistency.left_margins = left_.margins();
    plan.consistency.right_margins = right_.margins();
    plan.post.adaptation = plan.consistency.adaptation = census.adaptation();
  }

  void compute(const EngineCall& call) override {
    rectify(call);
    call.stage_done("rectify");
    census.adapt(left_.grey(), right_.grey());
    call.stage_done("noise");
    census.describe(left_.grey(), right_.grey());
    call.stage_done("census");
    sweeps.approach(census.block_levels(), census);
    call.stage_done("first half");
    sweeps.complete(census.block_levels(), census);
    call.stage_done("second half");
    filters.check_consistency(sweeps.winners());
    call.stage_done("left-right check");
    filters.smooth();
    call.stage_done("smooth");
    filters.remove_speckles();
    call.stage_done("speckles");
    writer.write(call, filters, left_, right_, pool);
    call.stage_done("post-processing");
  }

  void replace_maps(const std::shared_ptr<const RemapTables>& tables) override {
    left_.set_remap(tables->left);
    right_.set_remap(tables->right);
    plan.options.rectification = tables->maps;
  }

  void reset_history() override { writer.forget(); }

  std::uint64_t working_bytes() const override { return bytes(); }

 private:
  void rectify(const EngineCall& call) {
    rules::RawImage left = raw_of(call.left), right = raw_of(call.right);
    left.tone = right.tone = tone_of(left, plan.options, tone_curve_);
    if (left.tone.curve != nullptr) make_tone_curve(left, right, tone_curve_);
    left_.set_source(left);
    right_.set_source(right);
    pool.each_row(plan.height, [&](int y) {
      left_.convert_row(y);
      right_.convert_row(y);
    });
    left_.measure_margins();
    right_.measure_margins();
  }

  GreyImage left_, right_;
  std::uint16_t tone_curve_[rules::Tone::kKnots] = {};
};

const Routines& required_routines(CpuEngine engine) {
  const Routines* routines = routines_for(engine);
  if (routines == nullptr) throw OptionError("this processor lacks that engine's instructions");
  return *routines;
}

}  // namespace
}  // namespace cpu

std::unique_ptr<MatchEngine> make_cpu_engine(const MatchPlan& plan, CpuEngine engine) {
  if (engine == CpuEngine::Reference) return make_reference_engine(plan);
  return std::unique_ptr<MatchEngine>(new cpu::VectorEngine(plan, cpu::required_routines(engine)));
}

std::uint64_t cpu_engine_bytes(const MatchPlan& plan, CpuEngine engine) {
  if (engine == CpuEngine::Reference) return reference_engine_bytes(plan);
  return cpu::Stages(plan, cpu::required_routines(engine), true).bytes();
}

}  // namespace cstereo
