// A kernel for each fault that scripts/check_kernels.py must find.

// Volatile accesses keep their order, so all of the values are held at once.
template <int kCount>
__device__ __forceinline__ void reverse(volatile int* values) {
  int held[kCount];
#pragma unroll
  for (int i = 0; i < kCount; ++i) held[i] = values[i];
#pragma unroll
  for (int i = 0; i < kCount; ++i) values[i] = held[kCount - 1 - i];
}

extern "C" __global__ void __launch_bounds__(32) spills_kernel(int* values) {
  reverse<300>(values);
}

extern "C" __global__ void __launch_bounds__(32) double_kernel(float* values) {
  values[0] *= 0.1;
}

extern "C" __global__ void wide_block_kernel(int* values) {
  reverse<40>(values);
}

extern "C" __global__ void __launch_bounds__(32) much_shared_kernel(int* values) {
  __shared__ int tile[12 * 1024 + 1];
  tile[values[threadIdx.x]] = values[1];
  __syncthreads();
  values[threadIdx.x] = tile[threadIdx.x];
}
