// Every kernel starts through launch(), so that no launch goes unchecked.
#pragma once

#include "kernels/compat.cuh"
#include "kernels/rules/plane.h"

namespace cstereo {
namespace kernels {

/// The most threads, up to `wanted` and in whole warps, that this device allows this kernel in a
/// block. The kernel's registers count: a TX2 has half a desktop card's for each block.
template <typename Kernel>
int fit_threads(Kernel kernel, int wanted) {
  cudaFuncAttributes attributes;
  if (cudaFuncGetAttributes(&attributes, kernel) != cudaSuccess)
    return wanted;  // launch() reports.
  return rules::lesser(wanted, attributes.maxThreadsPerBlock / kWarp * kWarp);
}

template <typename... Parameters, typename... Arguments>
cudaError_t launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, std::size_t shared_bytes,
                   cudaStream_t stream, Arguments... arguments) {
  cudaGetLastError();  // An error that the caller's own code left behind is not this stage's.
  kernel<<<grid, block, shared_bytes, stream>>>(arguments...);
  return cudaGetLastError();
}

template <typename Body>
__global__ void each_pixel_kernel(int width, int height, Body body) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) body(x, y);
}

/// Calls `body(x, y)` with a thread for each pixel. A warp takes 32 pixels of one row.
template <typename Body>
cudaError_t each_pixel(int width, int height, cudaStream_t stream, const Body& body) {
  const int rows = fit_threads(each_pixel_kernel<Body>, 8 * kWarp) / kWarp;
  const dim3 grid(rules::divide_up(width, kWarp), rules::divide_up(height, rows));
  return launch(each_pixel_kernel<Body>, grid, dim3(kWarp, rows), 0, stream, width, height, body);
}

}  // namespace kernels
}  // namespace cstereo
