// The pairs that are in flight on a GPU, and their copies to and from it.
#pragma once

#include <memory>

#include "cstereo/pipeline.h"
#include "lib/matcher/engine.h"

namespace cstereo {
namespace pipeline {

/// Where a pair's images go, on the host. Their rows are packed.
struct FrameImages : DepthOutputs {
  ImageView<BgrPixel> overlay;
  Navigation navigation;
};

/// What the benchmark and the tests may change.
struct GpuSetup {
  enum class HostMemory {
    AsItIs,
    Separate,  ///< The GPU has memory of its own.
    Shared,    ///< As on a Xavier or an Orin.
    Uncached,  ///< Shared, but the CPU does not cache what is page-locked: up to the TX2.
  };
  HostMemory host_memory = HostMemory::AsItIs;

  /// With an observer, all the work goes to `observed_stream`, so that its stages can be timed.
  StageObserver* observer = nullptr;
  Stream observed_stream = nullptr;

  double* input_copy_ms = nullptr;  ///< The host's time in copying pairs is added to it.
};

/// It belongs to the CUDA context that was current when it was made. Its destructor waits for the
/// pairs in flight.
class GpuQueue {
 public:
  virtual ~GpuQueue() = default;

  /// The outputs that are best kept in page-locked memory, of Frame::Output.
  virtual unsigned page_locked_outputs() const = 0;

  /// Queues a checked pair. The matcher, `images` and an image on the device must last until the
  /// pair has been waited for. If this throws, nothing of the pair is left running.
  virtual void start(DepthMatcher& matcher, const TimedPair& pair, const FrameImages& images,
                     const OverlayStyle& style) = 0;

  /// Sleeps until the oldest pair's images are written. That pair is gone even if this throws.
  virtual void wait() = 0;

  /// As Pipeline's. There must be a pair in flight.
  virtual bool wait_until_nearly_done() = 0;

  /// The pair on the host: of an image on the device, every `step`th row, until the next call.
  virtual TimedPair rows_on_host(const TimedPair& pair, int step) = 0;
};

/// Only for the CUDA backend.
std::unique_ptr<GpuQueue> make_gpu_queue(const GpuSetup& setup);

/// Memory that copies and kernels reach without the CPU. It may be freed on any thread. Its size is
/// rounded up as the kernels need.
std::shared_ptr<void> allocate_page_locked(std::size_t bytes);

}  // namespace pipeline
}  // namespace cstereo
