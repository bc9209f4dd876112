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

// A pair that is grey and rectified already. A thread copies a few runs of each image, each a
// warp's width from the last. So rows that are aligned to words are read only once, as a Jetson's
// uncached pinned images must be.
struct CopyGrey {
  static constexpr int kRuns = 4, kApart = kWarp * kRun;
  Camera left, right;

  static bool serves(const Camera& camera) {
    return camera.remap.data == nullptr && camera.raw.pixel_bytes == 1;
  }

  static __device__ __forceinline__ std::uint32_t load(const Camera& camera, int x0, int y, int i) {
    const std::uint8_t* const first = camera.raw.data + y * camera.raw.pitch_bytes + x0;
    const unsigned skipped = reinterpret_cast<std::uintptr_t>(first) % kRun;
    const std::uint32_t* const from =
        reinterpret_cast<const std::uint32_t*>(first - skipped) + i * kWarp;
    return __funnelshift_r(from[0], skipped != 0 ? from[1] : 0, 8 * skipped);
  }

  __device__ void operator()(int thread, int y) const {
    const int x0 = thread / kWarp * kRuns * kApart + thread % kWarp * kRun, width = left.grey.width;
    // What follows the last row may not be the caller's, so the images end byte by byte.
    const int end = rules::clamped((left.grey.height - y) * width - 2 * kRun, 0, width);
    std::uint32_t runs[kRuns][2];
#pragma unroll
    for (int i = 0; i < kRuns; ++i) {
      if (x0 + i * kApart >= end) continue;
      runs[i][0] = load(left, x0, y, i);
      runs[i][1] = load(right, x0, y, i);
    }
#pragma unroll
    for (int i = 0; i < kRuns; ++i) {
      if (x0 + i * kApart >= end) continue;
      reinterpret_cast<std::uint32_t*>(&left.grey(x0, y))[i * kWarp] = runs[i][0];
      reinterpret_cast<std::uint32_t*>(&right.grey(x0, y))[i * kWarp] = runs[i][1];
    }
    const int x = rules::round_up(end, kRun) + thread;
    if (x >= width) return;
    left.grey(x, y) = left.raw.data[y * left.raw.pitch_bytes + x];
    right.grey(x, y) = right.raw.data[y * right.raw.pitch_bytes + x];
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
    const int warps = rules::divide_up(left.grey.width, CopyGrey::kRuns * CopyGrey::kApart);
    return each_pixel(warps * kWarp, left.grey.height, launcher, CopyGrey{left, right});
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
