// Matcher and DepthMatcher: they check a caller's views, and hand them to an engine.
#include "cstereo/matcher.h"

#include <utility>

#include "cstereo/rig.h"
#include "lib/matcher/call.h"
#include "lib/matcher/outputs.h"

namespace cstereo {
namespace {

struct CheckOutput {
  const Processor& processor;
  const MatchPlan& plan;

  template <typename Pixel>
  void operator()(const OutputKind& kind, const ImageView<Pixel>& view) const {
    if (view.empty()) return;
    check_view(kind.title, view);
    processor.check_memory(kind.title, view.memory);
    if (view.width == plan.width && view.height == plan.height) return;
    throw Error(std::string(kind.title) + " is " + size_text(view.width, view.height) +
                ", but must be " + size_text(plan.width, plan.height));
  }
};

MatchCall call_for(const InputImage& left, const InputImage& right, const Outputs& outputs) {
  MatchCall call = {left, right, DepthOutputs(), nullptr};
  static_cast<Outputs&>(call.outputs) = outputs;
  return call;
}

DepthMatcher depth_matcher_for(const Rectification& rectification, Options options) {
  options.rectification = rectification.maps;
  return {Matcher(options), rectification.geometry()};
}

}  // namespace

// Hidden, or its member templates would inherit CSTEREO_API.
struct __attribute__((visibility("hidden"))) Matcher::State {
  explicit State(const Options& given) : processor(given), options(resolve_preset(given)) {
    options.backend = processor.backend;
  }

  Processor processor;
  Options options;
  EngineSetup setup;
  int input_width = 0, input_height = 0;
  std::unique_ptr<MatchEngine> engine;
  std::unique_ptr<GpuCalls> gpu;  // Null on the CPU.

  MatchPlan plan_for(int width, int height) const {
    check_size("the image", width, height);
    return make_plan(options, width, height);
  }

  void reserve(int width, int height) {
    if (width == input_width && height == input_height && engine) return;
    const MatchPlan plan = plan_for(width, height);
    gpu.reset();
    engine.reset();  // Two engines need not fit in memory at once.
    std::unique_ptr<MatchEngine> made = processor.make_engine(plan, setup);
    if (processor.backend == Backend::Cuda) gpu = make_gpu_calls(*made, setup, processor.device);
    engine = std::move(made);
    input_width = width;
    input_height = height;
  }

  // Checks a call's views, and readies the engine for their size.
  void accept(const MatchCall& call) {
    if (call.geometry != nullptr) check_geometry(*call.geometry);
    processor.check_pair(call.left, call.right);
    reserve(call.left.width, call.left.height);
    const MatchPlan& plan = engine->plan();
    if (call.geometry != nullptr) {
      require_size_of(*call.geometry,
                      options.rectification ? "the rectified image" : "the left image", plan.width,
                      plan.height);
    }
    each_output(CheckOutput{processor, plan}, call.outputs);
  }

  MatchCall in_true_order(MatchCall call) const {
    if (options.rectification && options.rectification->swapped) std::swap(call.left, call.right);
    return call;
  }

  void compute(const MatchCall& given) {
    accept(given);
    const MatchCall call = in_true_order(given);
    gpu ? gpu->compute(call) : call.run(*engine, nullptr);
  }

  void enqueue(const MatchCall& call, Stream stream) {
    if (processor.backend != Backend::Cuda) {
      throw Error("enqueue needs the cuda backend; with the cpu backend, call compute");
    }
    accept(call);
    gpu->enqueue(in_true_order(call), stream);
  }
};

Matcher::Matcher(const Options& options) : state_(new State(options)) {}
Matcher::~Matcher() = default;
Matcher::Matcher(Matcher&&) noexcept = default;
Matcher& Matcher::operator=(Matcher&&) noexcept = default;

void Matcher::compute(const InputImage& left, const InputImage& right, const Outputs& outputs) {
  state_->compute(call_for(left, right, outputs));
}

Image<Disparity> Matcher::compute(const InputImage& left, const InputImage& right) {
  state_->accept(call_for(left, right, Outputs()));
  Image<Disparity> map(state_->engine->plan().width, state_->engine->plan().height);
  compute(left, right, map);
  return map;
}

void Matcher::enqueue(const InputImage& left, const InputImage& right, const Outputs& outputs,
                      Stream stream) {
  state_->enqueue(call_for(left, right, outputs), stream);
}

void Matcher::reserve(int width, int height) {
  state_->reserve(width, height);
}

std::uint64_t Matcher::required_bytes(int width, int height) const {
  return state_->processor.engine_bytes(state_->plan_for(width, height), state_->setup);
}

void Matcher::reset_history() {
  if (state_->engine) state_->engine->reset_history();
}

std::size_t Matcher::working_bytes() const {
  if (!state_->engine) return 0;
  return state_->engine->working_bytes() + (state_->gpu ? state_->gpu->working_bytes() : 0);
}

const Options& Matcher::options() const {
  return state_->options;
}

const std::string& Matcher::fallback_reason() const {
  return state_->processor.fallback_reason;
}

EngineSetup& MatcherAccess::setup(Matcher& matcher) {
  return matcher.state_->setup;
}

struct DepthMatcher::State {
  Matcher matcher;
  RectifiedGeometry geometry;

  MatchCall call(const InputImage& left, const InputImage& right,
                 const DepthOutputs& outputs) const {
    return {left, right, outputs, wants_any(outputs) ? &geometry : nullptr};
  }
};

DepthMatcher::DepthMatcher(Matcher matcher, const RectifiedGeometry& geometry)
    : state_(new State{std::move(matcher), geometry}) {}

DepthMatcher::DepthMatcher(const Rig& rig, const Options& options)
    : DepthMatcher(depth_matcher_for(rectify(rig), options)) {}

DepthMatcher::~DepthMatcher() = default;
DepthMatcher::DepthMatcher(DepthMatcher&&) noexcept = default;
DepthMatcher& DepthMatcher::operator=(DepthMatcher&&) noexcept = default;

void DepthMatcher::compute(const InputImage& left, const InputImage& right,
                           const DepthOutputs& outputs) {
  state_->matcher.state_->compute(state_->call(left, right, outputs));
}

void DepthMatcher::enqueue(const InputImage& left, const InputImage& right,
                           const DepthOutputs& outputs, Stream stream) {
  state_->matcher.state_->enqueue(state_->call(left, right, outputs), stream);
}

void DepthMatcher::reset_history() {
  state_->matcher.reset_history();
}

const RectifiedGeometry& DepthMatcher::geometry() const {
  return state_->geometry;
}

const Matcher& DepthMatcher::matcher() const {
  return state_->matcher;
}

}  // namespace cstereo
