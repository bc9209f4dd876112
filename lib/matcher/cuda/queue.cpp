#include "lib/matcher/cuda/queue.h"

namespace cstereo {
namespace cuda {

#if CUDART_VERSION >= 10010

namespace {

constexpr const char* kGraphStage = "graph set-up";

// Makes a chain of launches. Capturing a stream would do the same, but it fails if any thread waits
// for the device meanwhile, and makes that wait fail too.
class Chain : public kernels::Recorder {
 public:
  Chain() {
    cudaGraph_t graph = nullptr;
    check(cudaGraphCreate(&graph, 0), kGraphStage);
    graph_.reset(graph);
  }

  cudaError_t add(void* kernel, dim3 grid, dim3 block, std::size_t shared_bytes,
                  void** arguments) override {
    const cudaKernelNodeParams launch = {
        kernel, grid, block, static_cast<unsigned>(shared_bytes), arguments, nullptr};
    cudaGraphNode_t node = nullptr;
    const cudaError_t status =
        cudaGraphAddKernelNode(&node, graph_.get(), ends.data(), ends.size(), &launch);
    ends = {node};
    return status;
  }

  cudaGraphExec_t instantiate() const {
    cudaGraphExec_t runnable = nullptr;
#if CUDART_VERSION >= 12000
    check(cudaGraphInstantiate(&runnable, graph_.get(), 0), kGraphStage);
#else
    check(cudaGraphInstantiate(&runnable, graph_.get(), nullptr, nullptr, 0), kGraphStage);
#endif
    return runnable;
  }

  std::vector<cudaGraphNode_t> ends;  ///< What the next launch waits for.

 private:
  Owned<cudaGraph_t, cudaGraphDestroy> graph_;
};

// A caller who builds a graph of their own gets our launches as its nodes.
bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream, &status), "the caller's stream");
  return status != cudaStreamCaptureStatusNone;
}

}  // namespace

void Queue::side_by_side(const std::function<void()>& first,
                         const std::function<void()>& second) const {
  std::vector<cudaGraphNode_t> none;
  std::vector<cudaGraphNode_t>& ends =
      recorder != nullptr ? static_cast<Chain*>(recorder)->ends : none;
  std::vector<cudaGraphNode_t> other = ends;
  first();
  ends.swap(other);
  second();
  ends.insert(ends.end(), other.begin(), other.end());
}

void KernelGraph::run(const Queue& queue, const Launches& launches) {
  if (queue.observer != nullptr || is_capturing(queue.stream)) return launches(queue);
  if (!graph_) {
    Chain chain;
    Queue recording = queue;
    recording.recorder = &chain;
    launches(recording);
    graph_.reset(chain.instantiate(), cudaGraphExecDestroy);
  }
  check(cudaGraphLaunch(static_cast<cudaGraphExec_t>(graph_.get()), queue.stream), "matching");
}

#else

namespace {

bool is_capturing(cudaStream_t) {
  return false;
}

}  // namespace

void Queue::side_by_side(const std::function<void()>& first,
                         const std::function<void()>& second) const {
  first();
  second();
}

void KernelGraph::run(const Queue& queue, const Launches& launches) {
  launches(queue);
}

#endif

// A captured frame runs when the caller's graph does, so ordering it is up to the caller.
FrameOrder::Scope::Scope(FrameOrder& order, cudaStream_t stream)
    : event_(is_capturing(stream) ? nullptr : order.last_frame_.get()), stream_(stream) {
  if (event_ != nullptr) check(cudaStreamWaitEvent(stream, event_, 0), "the caller's stream");
}

FrameOrder::Scope::~Scope() {
  if (event_ != nullptr) cudaEventRecord(event_, stream_);
}

}  // namespace cuda
}  // namespace cstereo
