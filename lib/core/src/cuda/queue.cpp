#include "lib/core/src/cuda/queue.h"

#include <utility>

namespace cstereo {
namespace cuda {

#if CUDART_VERSION >= 10010

namespace {

constexpr const char* kCapture = "graph capture";

// Ends a capture, also when a launch throws.
class Capture {
 public:
  Capture() { check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeRelaxed), kCapture); }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() {
    if (graph_ == nullptr) cudaStreamEndCapture(stream(), &graph_);
    if (graph_ != nullptr) cudaGraphDestroy(graph_);
  }

  cudaStream_t stream() const { return stream_.get(); }

  cudaGraphExec_t instantiate() {
    cudaGraphExec_t runnable = nullptr;
    check(cudaStreamEndCapture(stream(), &graph_), kCapture);
#if CUDART_VERSION >= 12000
    check(cudaGraphInstantiate(&runnable, graph_, 0), kCapture);
#else
    check(cudaGraphInstantiate(&runnable, graph_, nullptr, nullptr, 0), kCapture);
#endif
    return runnable;
  }

 private:
  OwnedStream stream_ = make_stream();
  cudaGraph_t graph_ = nullptr;
};

// A caller who builds a graph of their own gets our launches as its nodes.
bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream, &status), "the caller's stream");
  return status != cudaStreamCaptureStatusNone;
}

}  // namespace

Routine::Routine(Launches launches) : launches_(std::move(launches)) {
  Capture capture;
  launches_({capture.stream(), nullptr});
  graph_.reset(capture.instantiate(), cudaGraphExecDestroy);
}

void Routine::enqueue(const Queue& queue) const {
  if (queue.observer != nullptr || is_capturing(queue.stream)) return launches_(queue);
  check(cudaGraphLaunch(static_cast<cudaGraphExec_t>(graph_.get()), queue.stream), "matching");
}

#else

Routine::Routine(Launches launches) : launches_(std::move(launches)) {}

void Routine::enqueue(const Queue& queue) const {
  launches_(queue);
}

#endif

}  // namespace cuda
}  // namespace cstereo
