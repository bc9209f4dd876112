// Where a frame's launches go, and in what order frames run.
#pragma once

#include <functional>

#include "kernels/launch/launcher.h"
#include "lib/matcher/cuda/runtime.h"
#include "lib/matcher/engine_setup.h"

namespace cstereo {
namespace cuda {

struct Queue;
using Launches = std::function<void(const Queue&)>;

struct Queue : kernels::Launcher {
  Queue(const EngineSetup& setup, cudaStream_t on)
      : kernels::Launcher(on, setup.limits), observer(setup.observer) {}

  /// Takes the status of a stage's last launch. Throws CudaError, naming the stage, if that failed.
  void stage(const char* name, cudaError_t status) const {
    check(status, name);
    if (observer != nullptr) observer->stage_done(name);
  }

  /// Stages that the observer sees as one.
  void as_one_stage(const char* name, const Launches& launches) const {
    Queue unobserved = *this;
    unobserved.observer = nullptr;
    launches(unobserved);
    stage(name, cudaSuccess);
  }

  /// Two runs of launches that need nothing of each other. In a graph, they may overlap.
  void side_by_side(const std::function<void()>& first, const std::function<void()>& second) const;

  StageObserver* observer;  ///< May be null.
};

/// Launches of kernels alone that are the same in every frame. Where CUDA has graphs, they are
/// recorded at the first run and replayed as one after that.
class KernelGraph {
 public:
  void run(const Queue& queue, const Launches& launches);

 private:
  std::shared_ptr<void> graph_;
};

/// A matcher's frames share its working memory, so each waits for the one before it, whichever
/// streams they are on.
class FrameOrder {
 public:
  /// What is queued on `stream` while this lives is one frame, even if an error cuts it short.
  class Scope {
   public:
    Scope(FrameOrder& order, cudaStream_t stream);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    cudaEvent_t event_;
    cudaStream_t stream_;
  };

 private:
  OwnedEvent last_frame_ = make_event(cudaEventDisableTiming);
};

}  // namespace cuda
}  // namespace cstereo
