#include "lib/matcher/call.h"
#include "lib/matcher/cuda/queue.h"
#include "lib/matcher/cuda/transfers.h"

namespace cstereo {
namespace cuda {
namespace {

class CudaCalls : public GpuCalls {
 public:
  CudaCalls(MatchEngine& engine, const EngineSetup& setup, int device)
      : engine_(engine), device_(device), transfers_(setup, Transfers::Inputs::Lent) {}

  void enqueue(const MatchCall& call, Stream stream) override {
    const DeviceScope scope(device_);
    const FrameOrder::Scope in_order(order_, stream);
    const Options& options = engine_.plan().options;
    const bool reads_map = options.fill_holes || call.geometry != nullptr;
    MatchCall on_gpu = call;
    transfers_.upload(on_gpu.left, on_gpu.right, options.rectification != nullptr,
                      !call.outputs.points.empty(), stream);
    each_output(transfers_.redirect_outputs(reads_map ? kDisparityOutput.bit : 0), on_gpu.outputs);
    on_gpu.run(engine_, stream);
    transfers_.download(~0U, stream);
  }

  void compute(const MatchCall& call) override {
    const DeviceScope scope(device_);
    enqueue(call, stream_.get());
    check(cudaStreamSynchronize(stream_.get()), "matching");
  }

  std::uint64_t working_bytes() const override { return transfers_.device_bytes(); }

 private:
  MatchEngine& engine_;
  int device_;
  OwnedStream stream_ = make_stream();
  FrameOrder order_;
  Transfers transfers_;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<GpuCalls> make_gpu_calls(MatchEngine& engine, const EngineSetup& setup,
                                         int device) {
  const cuda::DeviceScope scope(device);
  return std::unique_ptr<GpuCalls>(new cuda::CudaCalls(engine, setup, device));
}

}  // namespace cstereo
