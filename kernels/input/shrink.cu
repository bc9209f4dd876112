#include "kernels/input/shrink.h"

#include "kernels/launch/launch.cuh"

namespace cstereo {
namespace kernels {
namespace {

// A thread makes a pixel of each image, as rules::shrunk does. The fine images' rows are aligned
// and padded, so a row of a square is one load, in which the last pixel replaces any padding.
template <int kShift, typename Row>
struct Shrink {
  rules::Grey left, right;
  rules::Plane<std::uint8_t> small_left, small_right;

  __device__ __forceinline__ int mean(const std::uint8_t* image, int x, int y) const {
    constexpr int kSide = 1 << kShift;
    unsigned order = 0x4444 << 4 * kSide;  // Byte 4 is a zero.
#pragma unroll
    for (int i = 1; i < kSide; ++i) order += rules::lesser(i, left.width - 1 - kSide * x) << 4 * i;
    unsigned sum = kSide * kSide / 2;
#pragma unroll
    for (int j = 0; j < kSide; ++j) {
      const unsigned at = rules::lesser(kSide * y + j, left.height - 1) * left.stride + kSide * x;
      sum += __vsadu4(__byte_perm(*reinterpret_cast<const Row*>(image + at), 0, order), 0);
    }
    return static_cast<int>(sum >> 2 * kShift);
  }

  __device__ void operator()(int x, int y) const {
    const int left_mean = mean(left.data, x, y), right_mean = mean(right.data, x, y);
    small_left(x, y) = left_mean;
    small_right(x, y) = right_mean;
  }

  cudaError_t run(const Launcher& launcher) const {
    return each_pixel(small_left.width, small_left.height, launcher, *this);
  }
};

}  // namespace

cudaError_t shrink(const Camera (&fine)[2], int scale_shift, const Camera (&coarse)[2],
                   const Launcher& launcher) {
  const rules::Grey left = fine[0].grey, right = fine[1].grey;
  if (scale_shift == 1) {
    return Shrink<1, std::uint16_t>{left, right, coarse[0].grey, coarse[1].grey}.run(launcher);
  }
  return Shrink<2, std::uint32_t>{left, right, coarse[0].grey, coarse[1].grey}.run(launcher);
}

}  // namespace kernels
}  // namespace cstereo
