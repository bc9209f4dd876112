#include "cstereo/system.h"

#include "kernels/launch/probe.h"
#include "lib/matcher/cuda/device.h"
#include "lib/matcher/cuda/runtime.h"

namespace cstereo {
namespace {

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

DeviceInfo describe(const cudaDeviceProp& properties) {
  DeviceInfo device;
  device.name = properties.name;
  device.architecture = 10 * properties.major + properties.minor;
  device.multiprocessors = properties.multiProcessorCount;
  device.registers_per_block = properties.regsPerBlock;
  device.threads_per_block = properties.maxThreadsPerBlock;
  device.shared_bytes_per_block = properties.sharedMemPerBlock;
  device.memory_bytes = properties.totalGlobalMem;
  device.integrated = properties.integrated != 0;
  return device;
}

}  // namespace

std::string cuda_problem() {
  int driver = 0, count = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    return "no NVIDIA driver is installed";
  }
  cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) status = count > 0 ? kernels::probe() : cudaErrorNoDevice;
  if (status == cudaSuccess) return "";
  cudaGetLastError();
  switch (status) {
    case cudaErrorNoDevice:
      return "no CUDA device is visible";
    case cudaErrorInsufficientDriver:
      return "the driver supports CUDA " + version_text(driver) + ", and this build needs " +
             version_text(CUDART_VERSION);
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction:
      return "this build has no code for the GPU; configure with -DCSTEREO_CUDA_ARCHS=" +
             std::to_string(cuda::architecture());
    case cudaErrorMemoryAllocation:
      return "the GPU has no memory left to start CUDA";
    default:
      return std::string("CUDA cannot start: ") + cudaGetErrorString(status);
  }
}

int current_cuda_device() {
  int device = 0;
  cuda::check(cudaGetDevice(&device), "set-up");
  return device;
}

std::uint64_t free_device_bytes(int device) {
  const cuda::DeviceScope scope(device);
  std::size_t free = 0, total = 0;
  cuda::check(cudaMemGetInfo(&free, &total), "set-up");
  return free;
}

SystemInfo system_info() {
  SystemInfo info;
  info.version = CSTEREO_VERSION;
  info.cuda_version = version_text(CUDART_VERSION);
  info.cuda_architectures = CSTEREO_ARCHS;
  info.cuda_problem = cuda_problem();
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) count = 0;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties;
    if (cudaGetDeviceProperties(&properties, index) != cudaSuccess) break;
    info.devices.push_back(describe(properties));
  }
  cudaGetLastError();
  return info;
}

}  // namespace cstereo
