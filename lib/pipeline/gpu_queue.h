// The pairs that are in flight on a GPU.
#pragma once

#include <memory>

#include "lib/pipeline/stages.h"

namespace cstereo {
namespace pipeline {

/// It belongs to the CUDA context that was current when it was made. Its destructor waits for the
/// pairs in flight.
class GpuQueue {
 public:
  virtual ~GpuQueue() = default;

  /// The outputs that are best kept in page-locked memory, of Frame::Output.
  virtual unsigned page_locked_outputs() const = 0;

  /// Queues a checked pair. `images` and an image on the device must last until the
  /// pair has been waited for. If this throws, nothing of the pair is left running.
  virtual void start(const TimedPair& pair, const FrameImages& images,
                     const OverlayStyle& style) = 0;

  /// Sleeps until the oldest pair's images are written. That pair is gone even if this throws.
  virtual void wait() = 0;

  /// As Pipeline's. There must be a pair in flight.
  virtual bool wait_until_nearly_done() = 0;

  /// The pair on the host: of an image on the device, every `step`th row, until the next call.
  virtual TimedPair rows_on_host(const TimedPair& pair, int step) = 0;
};

/// Only for stages on the GPU, which must outlast it.
std::unique_ptr<GpuQueue> make_gpu_queue(Stages& stages, const EngineSetup& setup);

}  // namespace pipeline
}  // namespace cstereo
