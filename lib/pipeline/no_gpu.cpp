// Stands in for the pipeline's parts on the GPU in a build without CUDA.
#include "lib/matcher/cuda/device.h"
#include "lib/pipeline/gpu_queue.h"

namespace cstereo {

std::unique_ptr<pipeline::GpuQueue> pipeline::make_gpu_queue(Stages&, const EngineSetup&) {
  throw CudaError(cuda_problem());
}

std::unique_ptr<NavigationStages> make_device_navigation(const EngineSetup&) {
  throw CudaError(cuda_problem());
}

}  // namespace cstereo
