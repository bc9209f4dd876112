// One pass does the split of a stereo frame (the raw images are views of it), the conversion to
// grey and the rectification. A thread makes 4 adjacent pixels of both images, for 32-bit stores;
// the grey images' rows are padded to allow that.
#include "kernels/input/rectify.h"

#include "kernels/input/remap.h"
#include "kernels/launch/launch.cuh"

namespace cstereo {
namespace kernels {
namespace {

constexpr int kRun = 4;

struct MakeGrey {
  Camera left, right;

  static __device__ __forceinline__ std::uint32_t run_of(const Camera& camera, int x0, int y) {
    const rules::RawImage& raw = camera.raw;
    std::uint32_t run = 0;
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      const int x = rules::lesser(x0 + i, camera.grey.width - 1);
      const std::uint32_t grey = camera.remap.data == nullptr
                                     ? raw.grey(x, y)
                                     : rules::rectified_grey(raw, camera.remap(x, y));
      run |= grey << 8 * i;
    }
    return run;
  }

  __device__ void operator()(int run, int y) const {
    const int x0 = run * kRun;
    const std::uint32_t left_run = run_of(left, x0, y);
    const std::uint32_t right_run = run_of(right, x0, y);
    *reinterpret_cast<std::uint32_t*>(&left.grey(x0, y)) = left_run;
    *reinterpret_cast<std::uint32_t*>(&right.grey(x0, y)) = right_run;
  }
};

// A pair that is grey and rectified already. A thread copies 16 bytes of each image, from the five
// aligned words that hold them.
struct CopyGrey {
  static constexpr int kBytes = sizeof(uint4);
  Camera left, right;

  static bool serves(const Camera& camera) {
    return camera.remap.data == nullptr && camera.raw.pixel_bytes == 1;
  }

  static __device__ __forceinline__ uint4 load(const std::uint8_t* first) {
    const unsigned skipped = reinterpret_cast<std::uintptr_t>(first) % 4;
    const std::uint32_t* const from = reinterpret_cast<const std::uint32_t*>(first - skipped);
    const auto word = [&](int i) { return __funnelshift_r(from[i], from[i + 1], 8 * skipped); };
    return make_uint4(word(0), word(1), word(2), word(3));
  }

  // What follows the last row may not be the caller's, so the images end byte by byte.
  __device__ void operator()(int piece, int y) const {
    const int x0 = piece * kBytes, width = left.grey.width;
    const std::uint8_t* const from_left = left.raw.data + y * left.raw.pitch_bytes;
    const std::uint8_t* const from_right = right.raw.data + y * right.raw.pitch_bytes;
    if (x0 + kBytes + 4 <= (left.grey.height - y) * width) {
      const uint4 left_bytes = load(from_left + x0), right_bytes = load(from_right + x0);
      *reinterpret_cast<uint4*>(&left.grey(x0, y)) = left_bytes;
      *reinterpret_cast<uint4*>(&right.grey(x0, y)) = right_bytes;
      return;
    }
    for (int x = x0; x < rules::lesser(x0 + kBytes, width); ++x) {
      left.grey(x, y) = from_left[x];
      right.grey(x, y) = from_right[x];
    }
  }
};

struct MeasureMargins {
  Camera left, right;

  __device__ void operator()(int line, int side) const {
    if (side == 0) left.margins.measure(left.grey, line);
    if (side == 1) right.margins.measure(right.grey, line);
  }
};

}  // namespace

cudaError_t make_grey(const Camera& left, const Camera& right, const Launcher& launcher) {
  if (can_remap_bytes(left, right)) return remap_bytes(left, right, launcher);
  if (CopyGrey::serves(left) && CopyGrey::serves(right)) {
    return each_pixel(rules::divide_up(left.grey.width, CopyGrey::kBytes), left.grey.height,
                      launcher, CopyGrey{left, right});
  }
  return each_pixel(rules::divide_up(left.grey.width, kRun), left.grey.height, launcher,
                    MakeGrey{left, right});
}

cudaError_t measure_margins(const Camera& left, const Camera& right, const Launcher& launcher) {
  return each_pixel(left.grey.width + left.grey.height, 2, launcher, MeasureMargins{left, right});
}

cudaError_t make_colour(const rules::ColourImage& rule, const Launcher& launcher) {
  return each_pixel(rule.image.width, rule.image.height, launcher, rule);
}

}  // namespace kernels
}  // namespace cstereo
