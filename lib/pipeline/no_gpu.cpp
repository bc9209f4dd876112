// Stands in for gpu_queue.cpp in a build without CUDA.
#include "lib/pipeline/gpu_queue.h"

namespace cstereo {
namespace pipeline {

std::unique_ptr<GpuQueue> make_gpu_queue(const GpuSetup&) {
  throw CudaError(cuda_problem());
}

std::shared_ptr<void> allocate_page_locked(std::size_t) {
  throw CudaError(cuda_problem());
}

}  // namespace pipeline
}  // namespace cstereo
