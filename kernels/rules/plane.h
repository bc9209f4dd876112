// kernels/rules holds the integer formulas that define a map. They are plain C++ with no CUDA
// header, so the kernels and the CPU engines compile the same text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define CSTEREO_RULE __host__ __device__ __forceinline__
#else
#define CSTEREO_RULE inline
#endif

#ifdef __CUDA_ARCH__
#define CSTEREO_UNROLL _Pragma("unroll")
#else
#define CSTEREO_UNROLL
#endif

namespace cstereo {
namespace rules {

CSTEREO_RULE int lesser(int a, int b) {
  return a < b ? a : b;
}
CSTEREO_RULE int greater(int a, int b) {
  return a > b ? a : b;
}
CSTEREO_RULE int clamped(int value, int low, int high) {
  return lesser(greater(value, low), high);
}
CSTEREO_RULE int distance(int a, int b) {
#ifdef __CUDA_ARCH__
  return static_cast<int>(__sad(a, b, 0));
#else
  return a > b ? a - b : b - a;
#endif
}
CSTEREO_RULE int divide_up(int count, int group) {
  return (count + group - 1) / group;
}
CSTEREO_RULE int round_up(int count, int group) {
  return divide_up(count, group) * group;
}

/// a / b, for 0 <= a < 2^20 and 0 < b < 2^8. A GPU has no integer division, and the half keeps its
/// float quotient further from a whole number than that can err.
CSTEREO_RULE int small_quotient(int a, int b) {
#ifdef __CUDA_ARCH__
  float quotient;
  asm("div.approx.ftz.f32 %0, %1, %2;"
      : "=f"(quotient)
      : "f"(a + 0.5F), "f"(static_cast<float>(b)));
  return __float2int_rz(quotient);
#else
  return a / b;
#endif
}

/// The same address, but nvcc keeps it in registers, and does not work it out again at each use.
template <typename T>
CSTEREO_RULE const T* held(const T* address) {
#if defined(__CUDA_ARCH__) && defined(__LP64__)
  asm("" : "+l"(address));
#endif
  return address;
}

/// For a struct of four bytes, which nvcc would move field by field. Unless `exists`, nothing is
/// read.
template <typename T>
CSTEREO_RULE T load_whole(const T* from, bool exists = true, T otherwise = T()) {
#ifdef __CUDA_ARCH__
  std::uint32_t word;
  memcpy(&word, &otherwise, sizeof word);
  if (exists) word = *reinterpret_cast<const std::uint32_t*>(from);
  memcpy(&otherwise, &word, sizeof word);
  return otherwise;
#else
  return exists ? *from : otherwise;
#endif
}

/// Pixels in rows that are `stride` pixels apart. An image has under 2^31 pixels, padding included.
template <typename T>
struct Plane {
  T* data;
  int width, height, stride;

  CSTEREO_RULE T& operator()(int x, int y) const { return data[y * stride + x]; }

  /// Positions beyond an edge repeat that edge.
  CSTEREO_RULE T nearest(int x, int y) const {
    return (*this)(clamped(x, 0, width - 1), clamped(y, 0, height - 1));
  }
  CSTEREO_RULE bool contains(int x, int y) const {
    return static_cast<unsigned>(x) < static_cast<unsigned>(width) &&
           static_cast<unsigned>(y) < static_cast<unsigned>(height);
  }
  CSTEREO_RULE Plane crop(int x, int y, int columns, int rows) const {
    return Plane{&(*this)(x, y), columns, rows, stride};
  }
  template <typename ConstT>
  CSTEREO_RULE operator Plane<ConstT>() const {
    return {data, width, height, stride};
  }
};

using Grey = Plane<const std::uint8_t>;

}  // namespace rules
}  // namespace cstereo
