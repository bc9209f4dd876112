#include "kernels/input/shrink.h"

#include "kernels/launch/launch.cuh"
#include "kernels/rules/coarse.h"

namespace cstereo {
namespace kernels {
namespace {

// A thread makes a pixel of each image. The fine images' rows are aligned, so a row of a square
// that lies inside is one load.
template <int kShift, typename Row>
struct Shrink {
  rules::Grey left, right;
  rules::Plane<std::uint8_t> small_left, small_right;

  static __device__ __forceinline__ int mean(const rules::Grey& image, int x, int y) {
    constexpr int kSide = 1 << kShift;
    if (!image.contains(kSide * (x + 1) - 1, kSide * (y + 1) - 1)) {
      return rules::shrunk<kShift>(image, x, y);
    }
    std::uint32_t halves = kSide * kSide / 2;
#pragma unroll
    for (int j = 0; j < kSide; ++j) {
      const std::uint32_t row = *reinterpret_cast<const Row*>(&image(kSide * x, kSide * y + j));
      halves += (row & 0x00ff00ff) + (row >> 8 & 0x00ff00ff);
    }
    return static_cast<int>((halves & 0xffff) + (halves >> 16)) >> 2 * kShift;
  }

  __device__ void operator()(int x, int y) const {
    const int left_mean = mean(left, x, y), right_mean = mean(right, x, y);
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
