// The picture is taken as one long row. A warp makes 512 adjacent pixels, of which a thread has 4
// runs of 4, so that the warp's loads are adjacent and all are under way before the first is used.
// The 12 bytes of each run pass through shared memory and leave as whole 16-byte stores, which is
// what mapped host memory needs.
#include "kernels/overlay/overlay.h"

#include "kernels/launch/launch.cuh"

namespace cstereo {
namespace kernels {
namespace {

constexpr int kRun = 4, kRuns = 4, kRunWords = 3;
constexpr int kWarpPixels = kWarp * kRuns * kRun, kWarpVectors = kWarp * kRuns * kRunWords / 4;
constexpr unsigned kGrey = 0x010101;  // Times a level.
constexpr int kWarps = tuning::kOverlayThreads / kWarp;

struct Run {
  int disparity[kRun];
  unsigned under[kRun];
};

// For a grey image.
struct SameSize {
  static __device__ __forceinline__ Run load(const rules::Overlay& rule, int run) {
    const uint2 map = __ldg(reinterpret_cast<const uint2*>(rule.disparity.data) + run);
    const unsigned* const image = reinterpret_cast<const unsigned*>(rule.image.data);
    const unsigned greys = image != nullptr ? __ldg(image + run) : 0;
    Run pixels;
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      pixels.disparity[i] = static_cast<std::int16_t>((i < 2 ? map.x : map.y) >> 16 * (i % 2));
      pixels.under[i] = (greys >> 8 * i & 255) * kGrey;
    }
    return pixels;
  }
};

// Where each run lies within one row, its pixels share that row's arithmetic.
template <bool kRunsCrossRows, int kChannels>
struct Scaled {
  static __device__ __forceinline__ int level_at(const rules::Overlay& rule, int x, int y,
                                                 int channel) {
    const int u = rule.columns.position(x), v = rule.rows.position(y);
    const unsigned left = (u >> 8) * kChannels, right = ((u + 255) >> 8) * kChannels;
    const unsigned width = rule.image.width;
    const unsigned above = (v >> 8) * width, below = ((v + 255) >> 8) * width;
    const std::uint8_t* const image = rule.image.data + channel;
    return rules::rounded_grey(rules::interpolated(
        rules::interpolated(__ldg(image + (above + left)), __ldg(image + (above + right)), u),
        rules::interpolated(__ldg(image + (below + left)), __ldg(image + (below + right)), u), v));
  }

  static __device__ __forceinline__ Run load(const rules::Overlay& rule, int run) {
    int x[kRun], y[kRun];
    y[0] = static_cast<unsigned>(run * kRun) / static_cast<unsigned>(rule.width);
    x[0] = run * kRun - y[0] * rule.width;
#pragma unroll
    for (int i = 1; i < kRun; ++i) {
      const bool wraps = kRunsCrossRows && x[i - 1] + 1 == rule.width;
      x[i] = wraps ? 0 : x[i - 1] + 1;
      y[i] = wraps ? rules::lesser(y[i - 1] + 1, rule.height - 1) : y[i - 1];
    }
    Run pixels = {};
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      const unsigned row = rule.rows.nearest(y[i]) * rule.disparity.width;
      pixels.disparity[i] = __ldg(rule.disparity.data + (row + rule.columns.nearest(x[i])));
    }
    if (rule.image.data == nullptr) return pixels;
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
#pragma unroll
      for (int channel = 0; channel < kChannels; ++channel) {
        pixels.under[i] |= level_at(rule, x[i], y[i], channel) << 8 * channel;
      }
      pixels.under[i] *= kChannels == 1 ? kGrey : 1;
    }
    return pixels;
  }
};

template <typename Source>
__global__ void __launch_bounds__(tuning::kOverlayThreads, tuning::kOverlayBlocks)
    overlay_kernel(rules::Overlay rule, int last_run, int vectors, uint4* picture) {
  __shared__ uint4 staged[kWarps][kWarpVectors];
  const int lane = threadIdx.x, warp = blockIdx.x * kWarps + threadIdx.y;
  Run runs[kRuns];
#pragma unroll
  for (int r = 0; r < kRuns; ++r) {
    runs[r] = Source::load(rule, rules::lesser((warp * kRuns + r) * kWarp + lane, last_run));
  }
#pragma unroll
  for (int r = 0; r < kRuns; ++r) {
    unsigned colours[kRun];
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      const int disparity = runs[r].disparity[i];
      const unsigned index = rule.blend.index_of(disparity);
      colours[i] = rule.blend(disparity, __ldg(rule.blend.colours + index), runs[r].under[i]);
    }
    unsigned* const words =
        reinterpret_cast<unsigned*>(staged[threadIdx.y]) + (r * kWarp + lane) * kRunWords;
    words[0] = __byte_perm(colours[0], colours[1], 0x4210);
    words[1] = __byte_perm(colours[1], colours[2], 0x5421);
    words[2] = __byte_perm(colours[2], colours[3], 0x6542);
  }
  sync_warp();
#pragma unroll
  for (int i = 0; i < kWarpVectors; i += kWarp) {
    const int vector = warp * kWarpVectors + i + lane;
    if (vector < vectors) picture[vector] = staged[threadIdx.y][i + lane];
  }
}

}  // namespace

cudaError_t paint_overlay(const rules::Overlay& rule, void* picture, const Launcher& launcher) {
  const int pixels = rule.width * rule.height;
  const auto kernel = rule.channels == 3       ? overlay_kernel<Scaled<true, 3>>
                      : !rule.scales()         ? overlay_kernel<SameSize>
                      : rule.width % kRun == 0 ? overlay_kernel<Scaled<false, 1>>
                                               : overlay_kernel<Scaled<true, 1>>;
  return launch(kernel, rules::divide_up(pixels, kWarps * kWarpPixels), dim3(kWarp, kWarps), 0,
                launcher, rule, (pixels - 1) / kRun, rules::divide_up(3 * pixels, sizeof(uint4)),
                static_cast<uint4*>(picture));
}

}  // namespace kernels
}  // namespace cstereo
