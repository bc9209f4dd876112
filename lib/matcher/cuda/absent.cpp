// Stands in for this folder in a build without CUDA.
#include "cstereo/system.h"
#include "lib/matcher/call.h"
#include "lib/matcher/cuda/device.h"
#include "lib/matcher/cuda/stages.h"

namespace cstereo {

std::string cuda_problem() {
  return "this build has no CUDA";
}

SystemInfo system_info() {
  SystemInfo info;
  info.version = CSTEREO_VERSION;
  info.cuda_problem = cuda_problem();
  return info;
}

int current_cuda_device() {
  throw CudaError(cuda_problem());
}

std::unique_ptr<MatchEngine> make_cuda_engine(const MatchPlan&, const EngineSetup&, int) {
  throw CudaError(cuda_problem());
}

std::uint64_t cuda_engine_bytes(const MatchPlan&, const EngineSetup&, int) {
  throw CudaError(cuda_problem());
}

std::unique_ptr<GpuCalls> make_gpu_calls(MatchEngine&, const EngineSetup&, int) {
  throw CudaError(cuda_problem());
}

std::shared_ptr<void> allocate_page_locked(std::size_t) {
  throw CudaError(cuda_problem());
}

InputImage copy_to_host(const InputImage&, std::vector<char>&) {
  throw CudaError(cuda_problem());
}

std::uint64_t free_device_bytes(int) {
  throw CudaError(cuda_problem());
}

void cuda::reproject(const rules::Reprojection&, Stream) {
  throw CudaError("the views are on the device, but " + cuda_problem());
}

std::unique_ptr<cuda::DsiStage> cuda::make_dsi_stage() {
  throw CudaError("the views are on the device, but " + cuda_problem());
}

void cuda::transpose(const void*, void*, int, int, int, Stream) {
  throw CudaError("the volumes are on the device, but " + cuda_problem());
}

}  // namespace cstereo
