// An engine turns checked pairs of one size into outputs. All engines give the same bytes.
#pragma once

#include <memory>

#include "cstereo/depth.h"
#include "lib/matcher/navigation/navigation.h"
#include "lib/matcher/plan.h"

namespace cstereo {

/// Told as each stage of a frame is issued; the benchmark times the stages with it.
class StageObserver {
 public:
  virtual ~StageObserver() = default;
  virtual void stage_done(const char* name) = 0;
};

/// One pair, and where its results go. The views have been checked.
struct EngineCall {
  InputImage left, right;
  DepthOutputs outputs;
  const RectifiedGeometry* geometry;  ///< Null unless a metric output is wanted.
  StageObserver* observer;            ///< May be null.
  Navigation navigation;

  void stage_done(const char* name) const {
    if (observer != nullptr) observer->stage_done(name);
  }
};

/// Rectification maps in the form that engines sample with. All is empty for no rectification.
struct RemapTables {
  std::shared_ptr<const RectifyMaps> maps;
  Image<rules::RemapPoint> left, right;
};

/// Any thread may call this, so that no frame need wait for it. `maps` may be null.
std::shared_ptr<const RemapTables> make_remap_tables(
    const std::shared_ptr<const RectifyMaps>& maps);

class MatchEngine {
 public:
  virtual ~MatchEngine() = default;
  virtual void compute(const EngineCall& call) = 0;
  /// Only an engine on the GPU returns before the work is done.
  virtual void enqueue(const EngineCall& call, Stream) { compute(call); }
  virtual void reset_history() = 0;
  virtual std::uint64_t working_bytes() const = 0;
  virtual void replace_maps(const std::shared_ptr<const RemapTables>& tables) = 0;
};

/// What Backend::Cpu runs: the CPU engine with the best instruction set, unless a test or a
/// benchmark forces another set, or the reference.
enum class CpuEngine { Auto, Reference, Portable, Avx2, Neon };

/// How a GPU aggregates. All give the same bytes; tests and benchmarks may force one.
enum class GpuEngine {
  Auto,
  Staged,       ///< Over stored cost volumes.
  LongSlices,   ///< Fused, with the fewest instructions.
  ShortSlices,  ///< Fused, with the most warps.
};
enum class GpuArithmetic { Auto, Packed, Half };

namespace kernels {
struct BlockLimits;
}

struct GpuChoice {
  GpuEngine engine = GpuEngine::Auto;
  GpuArithmetic arithmetic = GpuArithmetic::Auto;
  bool as_integrated = false;  ///< Treat host memory as a GPU that shares it with the CPU does.
  const kernels::BlockLimits* limits = nullptr;  ///< Those of a smaller GPU, to be kept to.
};

std::unique_ptr<MatchEngine> make_reference_engine(const MatchPlan& plan);
std::unique_ptr<MatchEngine> make_cpu_engine(const MatchPlan& plan, CpuEngine engine);
std::unique_ptr<MatchEngine> make_cuda_engine(const MatchPlan& plan, int device, GpuChoice choice);

/// What these engines' working_bytes() would be. Nothing is allocated.
std::uint64_t reference_engine_bytes(const MatchPlan& plan);
std::uint64_t cpu_engine_bytes(const MatchPlan& plan, CpuEngine engine);
std::uint64_t cuda_engine_bytes(const MatchPlan& plan, int device, GpuChoice choice);

/// An allocation on the GPU was refused.
class DeviceFull : public CudaError {
 public:
  using CudaError::CudaError;
};

std::uint64_t free_device_bytes(int device);

/// The calling thread's CUDA device. Only if there is no cuda_problem().
int current_cuda_device();

/// Why the current CUDA device cannot run our kernels; empty if it can.
std::string cuda_problem();

/// The way into a Matcher for the rest of core, the benchmark and the tests.
struct MatcherAccess {
  /// Before the first frame. That frame throws OptionError if the engine cannot serve the options.
  static void force(Matcher& matcher, GpuChoice choice);
  static void force(Matcher& matcher, CpuEngine engine);
  static void observe(Matcher& matcher, StageObserver* observer);

  /// Later frames are rectified with these, and those that are queued are not. The raw and the
  /// rectified size must stay as they are. The matcher's memory and its history are kept.
  static void replace_maps(DepthMatcher& matcher, const std::shared_ptr<const RemapTables>& tables);

  /// As Matcher's own. The caller has checked the geometry and the metric outputs.
  static void compute(Matcher& matcher, EngineCall call);
  static void enqueue(Matcher& matcher, EngineCall call, Stream stream);

  /// As DepthMatcher's own, with the call's navigation. It fills in the geometry and the observer.
  static void compute(DepthMatcher& matcher, const EngineCall& call);
  static void enqueue(DepthMatcher& matcher, const EngineCall& call, Stream stream);
};

}  // namespace cstereo
