#include "lib/matcher/cuda/partition.h"

#include <cuda.h>
#include <dlfcn.h>

#include <string>

#include "cstereo/error.h"
#include "lib/matcher/cuda/runtime.h"

namespace cstereo {
namespace cuda {

#if CUDART_VERSION >= 12050

namespace {

// The driver is looked up at run time, so that the program starts on machines without one.
template <typename Function, typename... Arguments>
CUresult try_driver(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* const function = driver != nullptr ? dlsym(driver, name) : nullptr;
  if (function == nullptr) return CUDA_ERROR_NOT_SUPPORTED;
  return reinterpret_cast<Function*>(function)(arguments...);
}
#define CSTEREO_DRIVER(name, ...) try_driver<decltype(name)>(#name, __VA_ARGS__)

void require(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  const char* reason = "no driver";
  CSTEREO_DRIVER(cuGetErrorString, result, &reason);
  throw CudaError(std::string("the driver cannot confine work to some multiprocessors: ") + reason);
}

CUcontext current_context() {
  check(cudaFree(nullptr), "set-up");  // Makes the runtime create one if there is none.
  CUcontext context = nullptr;
  CSTEREO_DRIVER(cuCtxGetCurrent, &context);
  return context;
}

struct GreenContext {
  CUcontext previous = current_context();
  CUgreenCtx green = nullptr;
  ~GreenContext() {
    CSTEREO_DRIVER(cuCtxSetCurrent, previous);
    if (green != nullptr) CSTEREO_DRIVER(cuGreenCtxDestroy, green);
  }
};

}  // namespace

int usable_multiprocessors() {
  CUdevResource share = {};
  const CUresult result =
      CSTEREO_DRIVER(cuCtxGetDevResource, current_context(), &share, CU_DEV_RESOURCE_TYPE_SM);
  if (result == CUDA_SUCCESS && share.sm.smCount > 0) return static_cast<int>(share.sm.smCount);
  return device_attribute(cudaDevAttrMultiProcessorCount);
}

void with_multiprocessors(int count, const std::function<void()>& work) {
  const int available = usable_multiprocessors();
  if (count > available) {
    throw OptionError("sms is " + std::to_string(count) + ", but the GPU has only " +
                      std::to_string(available));
  }
  GreenContext scope;
  int device = 0;
  check(cudaGetDevice(&device), "set-up");
  CUdevResource whole = {}, part = {};
  unsigned parts = 1;
  CUdevResourceDesc description = nullptr;
  CUcontext context = nullptr;
  require(CSTEREO_DRIVER(cuDeviceGetDevResource, device, &whole, CU_DEV_RESOURCE_TYPE_SM));
  require(CSTEREO_DRIVER(cuDevSmResourceSplitByCount, &part, &parts, &whole, nullptr,
                         CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING, count));
  require(CSTEREO_DRIVER(cuDevResourceGenerateDesc, &description, &part, 1));
  require(CSTEREO_DRIVER(cuGreenCtxCreate, &scope.green, description, device,
                         CU_GREEN_CTX_DEFAULT_STREAM));
  require(CSTEREO_DRIVER(cuCtxFromGreenCtx, &context, scope.green));
  require(CSTEREO_DRIVER(cuCtxSetCurrent, context));
  work();
}

#else

int usable_multiprocessors() {
  return device_attribute(cudaDevAttrMultiProcessorCount);
}

void with_multiprocessors(int, const std::function<void()>&) {
  throw CudaError("confining work to some multiprocessors needs a build with CUDA 12.5 or later");
}

#endif

}  // namespace cuda
}  // namespace cstereo
