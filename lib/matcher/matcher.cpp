#include "cstereo/matcher.h"

#include "lib/matcher/engine.h"
#include "lib/matcher/memory.h"
#include "lib/rig/raw_image.h"

namespace cstereo {
namespace {

EngineCall call_for(const InputImage& left, const InputImage& right, const Outputs& outputs) {
  EngineCall call = {left, right, DepthOutputs(), nullptr, nullptr, Navigation()};
  static_cast<Outputs&>(call.outputs) = outputs;
  return call;
}

}  // namespace

// Hidden, or its member templates would inherit CSTEREO_API.
struct __attribute__((visibility("hidden"))) Matcher::State {
  Options options;
  std::string fallback_reason;
  int device = 0;
  GpuChoice choice;
  CpuEngine cpu_engine = CpuEngine::Auto;
  StageObserver* observer = nullptr;
  int input_width = 0, input_height = 0;
  MatchPlan plan = {};
  std::unique_ptr<MatchEngine> engine;

  MatchPlan plan_for(int width, int height) const {
    check_size("the image", width, height);
    return make_plan(options, width, height);
  }

  BytesOf bytes_of(GpuChoice gpu) const {
    return [=](const MatchPlan& any) {
      return options.backend == Backend::Cuda ? cuda_engine_bytes(any, device, gpu)
                                              : cpu_engine_bytes(any, cpu_engine);
    };
  }

  // For each pixel, what a program holds beside a matcher: two colour images, a map and its file.
  static constexpr int kCallerBytes = 20;

  // Linux grants more memory than it has, and kills the process that then uses it, so ask first.
  std::unique_ptr<MatchEngine> start_on_cpu() const {
    const std::uint64_t room = free_host_bytes();
    const BytesOf bytes = bytes_of(choice);
    if (bytes(plan) > room)
      throw Error(shortage_text(plan, bytes, "this process", room, kCallerBytes));
    return make_cpu_engine(plan, cpu_engine);
  }

  // A Jetson counts its file cache as used, and gives it up on demand, so try first.
  std::unique_ptr<MatchEngine> start_on_gpu() const {
    try {
      return make_cuda_engine(plan, device, choice);
    } catch (const DeviceFull&) {
      throw CudaError(shortage_text(plan, bytes_of({}), "the GPU", free_device_bytes(device)));
    }
  }

  void reserve(int width, int height) {
    if (engine && width == input_width && height == input_height) return;
    plan = plan_for(width, height);
    engine.reset();  // Two engines need not fit in memory at once.
    engine = options.backend == Backend::Cuda ? start_on_gpu() : start_on_cpu();
    input_width = width;
    input_height = height;
  }

  // Checks a frame's views, and readies the engine for their size.
  MatchEngine& accept(EngineCall& call) {
    check_pair(call.left, call.right);
    check_memory("the left image", call.left.memory);
    check_memory("the right image", call.right.memory);
    reserve(call.left.width, call.left.height);
    check_output("the disparity output", call.outputs.disparity);
    check_output("the confidence output", call.outputs.confidence);
    check_output("the left output", call.outputs.left);
    check_output("the right output", call.outputs.right);
    call.observer = observer;
    return *engine;
  }

  void check_memory(const char* what, Memory memory) const {
    if (options.backend == Backend::Cpu && memory == Memory::Device) {
      throw Error(std::string(what) + " is on the device, but the backend is cpu");
    }
  }

  template <typename Pixel>
  void check_output(const char* what, const ImageView<Pixel>& view) const {
    if (view.empty()) return;
    check_layout(what, view.data, view.width, view.height, view.pitch_bytes, sizeof(Pixel),
                 sizeof(Pixel));
    check_memory(what, view.memory);
    if (view.width != plan.width || view.height != plan.height) {
      throw Error(std::string(what) + " is " + size_text(view.width, view.height) +
                  ", but must be " + size_text(plan.width, plan.height));
    }
  }
};

Matcher::Matcher(const Options& options) : state_(new State) {
  validate(options);
  state_->options = resolve_preset(options);
  MatcherAccess::force(*this, GpuChoice());
  if (options.engine == Engine::Staged) state_->cpu_engine = CpuEngine::Reference;
  if (options.backend == Backend::Cpu) return;
  const std::string problem = cuda_problem();
  if (!problem.empty() && options.backend == Backend::Cuda) {
    throw CudaError("the backend is cuda, but " + problem);
  }
  state_->options.backend = problem.empty() ? Backend::Cuda : Backend::Cpu;
  state_->fallback_reason = problem;
  if (problem.empty()) state_->device = current_cuda_device();
}

Matcher::~Matcher() = default;
Matcher::Matcher(Matcher&&) noexcept = default;
Matcher& Matcher::operator=(Matcher&&) noexcept = default;

void Matcher::compute(const InputImage& left, const InputImage& right, const Outputs& outputs) {
  MatcherAccess::compute(*this, call_for(left, right, outputs));
}

Image<Disparity> Matcher::compute(const InputImage& left, const InputImage& right) {
  check_pair(left, right);
  reserve(left.width, left.height);
  Image<Disparity> map(state_->plan.width, state_->plan.height);
  compute(left, right, map);
  return map;
}

void Matcher::enqueue(const InputImage& left, const InputImage& right, const Outputs& outputs,
                      Stream stream) {
  MatcherAccess::enqueue(*this, call_for(left, right, outputs), stream);
}

void Matcher::reserve(int width, int height) {
  state_->reserve(width, height);
}

std::uint64_t Matcher::required_bytes(int width, int height) const {
  return state_->bytes_of(state_->choice)(state_->plan_for(width, height));
}

void Matcher::reset_history() {
  if (state_->engine) state_->engine->reset_history();
}

std::size_t Matcher::working_bytes() const {
  return state_->engine ? state_->engine->working_bytes() : 0;
}

const Options& Matcher::options() const {
  return state_->options;
}

const std::string& Matcher::fallback_reason() const {
  return state_->fallback_reason;
}

std::shared_ptr<const RemapTables> make_remap_tables(
    const std::shared_ptr<const RectifyMaps>& maps) {
  if (!maps) return std::make_shared<const RemapTables>();
  return std::make_shared<const RemapTables>(
      RemapTables{maps, make_remap_table(*maps, &RectifyMaps::left),
                  make_remap_table(*maps, &RectifyMaps::right)});
}

void MatcherAccess::replace_maps(DepthMatcher& matcher,
                                 const std::shared_ptr<const RemapTables>& tables) {
  Matcher::State& state = *matcher.matcher().state_;
  if (state.engine) state.engine->replace_maps(tables);
  state.options.rectification = state.plan.options.rectification = tables->maps;
}

void MatcherAccess::force(Matcher& matcher, GpuChoice choice) {
  if (choice.engine == GpuEngine::Auto && matcher.options().engine == Engine::Staged) {
    choice.engine = GpuEngine::Staged;
  }
  matcher.state_->choice = choice;
}

void MatcherAccess::force(Matcher& matcher, CpuEngine engine) {
  matcher.state_->cpu_engine = engine;
}

void MatcherAccess::compute(Matcher& matcher, EngineCall call) {
  matcher.state_->accept(call).compute(call);
}

void MatcherAccess::enqueue(Matcher& matcher, EngineCall call, Stream stream) {
  if (matcher.options().backend != Backend::Cuda) {
    throw Error("enqueue needs the cuda backend; with the cpu backend, call compute");
  }
  matcher.state_->accept(call).enqueue(call, stream);
}

void MatcherAccess::observe(Matcher& matcher, StageObserver* observer) {
  matcher.state_->observer = observer;
}

}  // namespace cstereo
