// Stands in for this folder in a build without CUDA.
#include "cstereo/system.h"
#include "lib/core/src/engine.h"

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

std::unique_ptr<Engine> make_cuda_engine(const Plan&) {
  throw CudaError(cuda_problem());
}

}  // namespace cstereo
