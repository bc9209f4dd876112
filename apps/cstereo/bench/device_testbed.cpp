#include "apps/cstereo/bench/testbed.h"
#include "cstereo/system.h"
#include "lib/matcher/cuda/device.h"
#include "lib/matcher/cuda/partition.h"
#include "lib/matcher/cuda/runtime.h"

namespace cstereo {
namespace bench {
namespace {

void check(cudaError_t status) {
  cuda::check(status, "the benchmark");
}

class DeviceTestbed : public Testbed {
 public:
  std::string name() const override {
    return system_info().devices.at(current_cuda_device()).name + ", " +
           std::to_string(cuda::usable_multiprocessors()) + " SMs";
  }
  Memory memory() const override { return Memory::Device; }
  Stream stream() const override { return stream_.get(); }

  void* allocate(std::size_t bytes) override { return memory_.array<char>(bytes); }
  void fill(void* to, std::size_t bytes) override {
    check(cudaMemsetAsync(to, 1, bytes, stream()));
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()));
  }

  void mark() override {
    if (marked_ == events_.size()) events_.push_back(cuda::make_event());
    check(cudaEventRecord(events_[marked_++].get(), stream()));
  }
  std::vector<double> finish() override {
    check(cudaStreamSynchronize(stream()));
    std::vector<double> laps;
    for (std::size_t i = 1; i < marked_; ++i) {
      float milliseconds = 0;
      check(cudaEventElapsedTime(&milliseconds, events_[i - 1].get(), events_[i].get()));
      laps.push_back(milliseconds);
    }
    marked_ = 0;
    return laps;
  }

 private:
  cuda::OwnedStream stream_ = cuda::make_stream();
  cuda::Arena memory_;
  std::vector<cuda::OwnedEvent> events_;
  std::size_t marked_ = 0;
};

}  // namespace

std::unique_ptr<Testbed> make_device_testbed() {
  return std::unique_ptr<Testbed>(new DeviceTestbed);
}

}  // namespace bench
}  // namespace cstereo
