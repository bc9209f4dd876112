// Which engine serves a plan.
#include "lib/matcher/engine.h"

#include "lib/matcher/cuda/device.h"
#include "lib/matcher/memory.h"

namespace cstereo {
namespace {

// For each pixel, what a program holds beside a matcher: two colour images, a map and its file.
constexpr int kCallerBytes = 20;

// On the CPU, the reference is the engine that stores its cost volume.
EngineSetup as_asked(EngineSetup setup, const Options& options) {
  if (options.engine != Engine::Staged) return setup;
  if (setup.cpu_engine == CpuEngine::Auto) setup.cpu_engine = CpuEngine::Reference;
  if (setup.gpu_engine == GpuEngine::Auto) setup.gpu_engine = GpuEngine::Staged;
  return setup;
}

}  // namespace

Processor::Processor(const Options& options) {
  validate(options);
  if (options.backend == Backend::Cpu) return;
  fallback_reason = cuda_problem();
  if (fallback_reason.empty()) {
    backend = Backend::Cuda;
    device = current_cuda_device();
  } else if (options.backend == Backend::Cuda) {
    throw CudaError("the backend is cuda, but " + fallback_reason);
  }
}

std::unique_ptr<MatchEngine> Processor::make_engine(const MatchPlan& plan,
                                                    const EngineSetup& given) const {
  const EngineSetup setup = as_asked(given, plan.options);
  if (backend == Backend::Cuda) {
    // A Jetson counts its file cache as used, and gives it up on demand, so try first.
    try {
      return make_cuda_engine(plan, setup, device);
    } catch (const DeviceFull&) {
      const BytesOf bytes = [&](const MatchPlan& any) { return engine_bytes(any, EngineSetup()); };
      throw CudaError(shortage_text(plan, bytes, "the GPU", free_device_bytes(device)));
    }
  }
  // Linux grants more memory than it has, and kills the process that then uses it, so ask first.
  const std::uint64_t room = free_host_bytes();
  const BytesOf bytes = [&](const MatchPlan& any) { return engine_bytes(any, setup); };
  if (bytes(plan) > room)
    throw Error(shortage_text(plan, bytes, "this process", room, kCallerBytes));
  if (setup.cpu_engine == CpuEngine::Reference) return make_reference_engine(plan, setup);
  return make_cpu_engine(plan, setup);
}

std::uint64_t Processor::engine_bytes(const MatchPlan& plan, const EngineSetup& given) const {
  const EngineSetup setup = as_asked(given, plan.options);
  if (backend == Backend::Cuda) return cuda_engine_bytes(plan, setup, device);
  if (setup.cpu_engine == CpuEngine::Reference) return reference_engine_bytes(plan);
  return cpu_engine_bytes(plan, setup);
}

void Processor::check_memory(const char* what, Memory memory) const {
  if (backend == Backend::Cpu && memory == Memory::Device) {
    throw Error(std::string(what) + " is on the device, but the backend is cpu");
  }
}

void Processor::check_pair(const InputImage& left, const InputImage& right) const {
  cstereo::check_pair(left, right);
  chroma_of(left, right);  // It checks.
  check_memory("the left image", left.memory);
  check_memory("the right image", right.memory);
}

}  // namespace cstereo
