// The CPU engine: the reference's bytes, from vectors and threads. docs/matching.md has more.
#include "lib/matcher/engine.h"

#include "lib/matcher/cpu/colour.h"
#include "lib/matcher/cpu/input.h"
#include "lib/matcher/cpu/level.h"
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
        coarse(routines, plan, pool, arena),
        fine(routines, plan, pool, arena),
        writer(plan, arena) {}

  /// Those of the whole engine.
  std::uint64_t bytes() const {
    return arena.bytes() + 2 * GreyImage::bytes(plan) +
           Colours::bytes(plan.options.rectification.get());
  }

  MatchPlan plan;
  Arena arena;
  Pool pool;
  CoarseLevel coarse;
  Level fine;
  OutputWriter writer;
};

class VectorEngine : public MatchEngine {
 public:
  VectorEngine(const MatchPlan& given, const Routines& routines, const EngineSetup& setup)
      : stages_(given, routines, false),
        setup_(setup),
        left_(given, &RectifyMaps::left),
        right_(given, &RectifyMaps::right) {
    colours_.size_for(given.options.rectification.get());
    stages_.plan.post.adaptation = stages_.fine.consistency().adaptation;
  }

  Matched match(const InputImage& left, const InputImage& right, const Outputs& outputs,
                Stream) override {
    Level& fine = stages_.fine;
    rectify(left, right);
    setup_.stage_done("rectify");
    const auto coarse = stages_.coarse.match(left_.grey(), right_.grey());
    setup_.stage_done("coarse level");
    fine.search(left_.grey(), right_.grey(), setup_);
    fine.filter(coarse, setup_);
    const ImageView<Disparity> map =
        stages_.writer.write(outputs, fine.filters(), left_, right_, stages_.pool);
    setup_.stage_done("post-processing");
    return {map, left_.view(), right_.view(), left_.colours(chroma_of(left, right))};
  }

  void fill_holes(ImageView<Disparity> map, Stream) override {
    const rules::SearchSpace& search = plan().search();
    stages_.pool.each_row(search.height, [&](int v) {
      fill_row(search, stages_.fine.consistency().left_margins, search.top + v,
               map.row(search.top + v));
    });
    setup_.stage_done("fill holes");
  }

  void reproject(const rules::Reprojection& rule, Stream) override {
    if (rule.points.data != nullptr && rule.decimation == 1) {
      rules::Reprojection white = rule;  // A row of colours is quicker made apart.
      white.colours = {};
      colours_.set_source(rule.colours, left_.grey(), stages_.pool);
      stages_.pool.each_row(rule.height(), [&](int y) {
        reproject_row(white, y);
        colours_.write_row(y, &rule.points(0, y));
      });
    } else {
      stages_.pool.each_row(rule.height(), [&](int y) { reproject_row(rule, y); });
    }
    setup_.stage_done("depth");
  }

  void make_colour(const rules::ColourImage& rule, Stream) override {
    colours_.set_source(rule.source, left_.grey(), stages_.pool);
    stages_.pool.each_row(rule.image.height,
                          [&](int y) { colours_.write_row(y, &rule.image(0, y)); });
    setup_.stage_done("colour");
  }

  void replace_maps(const std::shared_ptr<const RemapTables>& tables) override {
    left_.set_remap(tables->maps.get(), tables->left);
    right_.set_remap(tables->maps.get(), tables->right);
    colours_.size_for(tables->maps.get());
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
    stages_.pool.each_row(left.height, [&](int y) {
      left_.read_row(raw_, y);
      right_.read_row(raw_, y);
    });
    if (!plan().options.rectification) return;
    stages_.pool.each_row(plan().height, [&](int y) {
      left_.remap_row(y);
      right_.remap_row(y);
    });
  }

  Stages stages_;
  EngineSetup setup_;
  TonedPair raw_;
  GreyImage left_, right_;
  Colours colours_;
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
