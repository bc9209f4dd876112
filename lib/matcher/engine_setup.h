// What the benchmark and the tests may force or watch. None of it changes a result.
#pragma once

#include "cstereo/stream.h"

namespace cstereo {
namespace kernels {
struct BlockLimits;
}

class Matcher;

/// Told as each stage of a frame is issued; the benchmark times the stages with it.
class StageObserver {
 public:
  virtual ~StageObserver() = default;
  virtual void stage_done(const char* name) = 0;
};

/// What Backend::Cpu runs. Auto is the CPU engine with the best instruction set.
enum class CpuEngine { Auto, Reference, Portable, Avx2, Neon };

/// How a GPU aggregates.
enum class GpuEngine {
  Auto,
  Staged,       ///< Over stored cost volumes.
  LongSlices,   ///< Fused, with the fewest instructions.
  ShortSlices,  ///< Fused, with the most warps.
};
enum class GpuArithmetic { Auto, Packed, Half };

/// What host memory is to a GPU.
enum class HostMemory {
  AsItIs,
  Separate,  ///< The GPU has memory of its own.
  Shared,    ///< As on a Xavier or an Orin.
  Uncached,  ///< Shared, but the CPU does not cache what is page-locked: up to the TX2.
};

struct EngineSetup {
  CpuEngine cpu_engine = CpuEngine::Auto;
  GpuEngine gpu_engine = GpuEngine::Auto;
  GpuArithmetic arithmetic = GpuArithmetic::Auto;
  HostMemory host_memory = HostMemory::AsItIs;
  const kernels::BlockLimits* limits = nullptr;  ///< Those of a smaller GPU, to be kept to.

  /// With an observer, all of a Pipeline's work goes to `observed_stream`.
  StageObserver* observer = nullptr;
  Stream observed_stream = nullptr;

  double* input_copy_ms = nullptr;  ///< A Pipeline adds the host's time in copying pairs to it.

  void stage_done(const char* name) const {
    if (observer != nullptr) observer->stage_done(name);
  }
};

struct MatcherAccess {
  /// To be changed before the first frame, which throws OptionError if the engine cannot serve the
  /// options.
  static EngineSetup& setup(Matcher& matcher);
};

}  // namespace cstereo
