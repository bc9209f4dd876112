// Upsampling takes a thread for each quad, which also writes the outputs. Filling takes a warp a
// row, 32 pixels at a time: a ballot finds each pixel's nearest values within them, and the warp
// looks ahead for a hole that runs past them.
#include "kernels/post/output.h"

#include "kernels/launch/launch.cuh"

namespace cstereo {
namespace kernels {
namespace {

// Stores `field` of each of a quad's values that lies in the plane.
template <typename T, int kRows, typename Field>
__device__ __forceinline__ void store_quad(const rules::Plane<T>& plane, int x, int y,
                                           const rules::Value (&values)[kRows][2],
                                           const Field& field) {
  T* to = &plane(x, y);
#pragma unroll
  for (int j = 0; j < kRows; ++j, to += plane.stride) {
    if (j > 0 && y + j >= plane.height) break;
    to[0] = field(values[j][0]);
    if (x + 1 < plane.width) to[1] = field(values[j][1]);
  }
}

struct WriteEstimates {
  rules::Upsampling upsampling;
  rules::Plane<rules::Estimate> pixels;

  __device__ void operator()(int column, int row) const {
    rules::Value values[2][2];
    upsampling(column, row, values);
    store_quad(pixels, 2 * column, 2 * row, values,
               [](rules::Value value) { return value.estimate(); });
  }
};

// The planes are those of the searched area.
template <int kRows, bool kTemporal>
struct WriteOutputs {
  rules::Upsampling upsampling;
  rules::PostProcessing given;
  rules::Plane<std::int16_t> disparity;
  rules::Plane<std::uint8_t> confidence;

  __device__ void operator()(int column, int row) const {
    rules::PostProcessing rule = given;
    if (!kTemporal) rule.history.data = nullptr;  // A constant, so that the filter is compiled out.
    const int x = 2 * column, y = kRows * row;
    rules::Value values[kRows][2];
    upsampling(column, row, values);
#pragma unroll
    for (int n = 0; n < 2 * kRows; ++n) {
      const int i = n % 2, j = n / 2;
      if (!kTemporal || disparity.contains(x + i, y + j))
        values[j][i] = rule(values[j][i], x + i, y + j);
    }
    store_quad(disparity, x, y, values, [](rules::Value value) { return value.disparity; });
    if (confidence.data == nullptr) return;
    store_quad(confidence, x, y, values, [](rules::Value value) { return value.confidence; });
  }
};

template <typename Write, typename... Rest>
cudaError_t each_quad(const Launcher& launcher, const rules::Upsampling& rule,
                      const Rest&... rest) {
  return each_pixel(rule.estimates.width, rule.estimates.height, launcher, Write{rule, rest...});
}

template <int kRows, typename... Arguments>
cudaError_t write_quads(bool temporal, const Arguments&... arguments) {
  return temporal ? each_quad<WriteOutputs<kRows, true>>(arguments...)
                  : each_quad<WriteOutputs<kRows, false>>(arguments...);
}

struct Clear {
  rules::Plane<std::int16_t> disparity;
  rules::Plane<std::uint8_t> confidence;

  __device__ void operator()(int x, int y) const {
    disparity(x, y) = rules::kInvalid;
    if (confidence.data != nullptr) confidence(x, y) = 0;
  }
};

__global__ void __launch_bounds__(kWarp)
    fill_kernel(rules::SearchSpace search, rules::Margins margins,
                rules::Plane<std::int16_t> disparity) {
  const int lane = threadIdx.x, y = search.top + blockIdx.x;
  std::int16_t* const row = &disparity(search.left, y);
  const auto value_at = [&](int x) { return x < search.width ? row[x] : rules::kInvalid; };
  int before = rules::kInvalid;            // The last value left of these 32 pixels.
  int after = rules::kInvalid, ahead = 0;  // The first value right of them, and its group.
  for (int x0 = 0; x0 < search.width; x0 += kWarp) {
    if (ahead <= x0) {
      unsigned found = 0;
      for (ahead = x0; found == 0 && ahead < search.width;) {
        ahead += kWarp;
        after = value_at(ahead + lane);
        found = ballot(after != rules::kInvalid);
      }
      after = shuffle(after, found != 0 ? __ffs(found) - 1 : 0);
    }
    const int x = x0 + lane, own = value_at(x);
    const unsigned valid = ballot(own != rules::kInvalid);
    const unsigned lower = valid & ~0U >> (kWarp - 1 - lane), upper = valid >> lane;
    const int left = shuffle(own, kWarp - 1 - __clz(lower | 1));
    const int right = shuffle(own, upper != 0 ? lane + __ffs(upper) - 1 : 0);
    const int nearest_left = lower != 0 ? left : before;
    if (own == rules::kInvalid && x < search.width && margins.within(search.left + x, y)) {
      row[x] = rules::background(nearest_left, upper != 0 ? right : after);
    }
    before = shuffle(nearest_left, kWarp - 1);
  }
}

}  // namespace

cudaError_t upsample(const rules::Upsampling& rule, rules::Plane<rules::Estimate> pixels,
                     const Launcher& launcher) {
  return each_quad<WriteEstimates>(launcher, rule, pixels);
}

cudaError_t write_outputs(const rules::Upsampling& upsampling, const rules::PostProcessing& rule,
                          rules::Plane<std::int16_t> disparity,
                          rules::Plane<std::uint8_t> confidence, const Launcher& launcher) {
  const rules::SearchSpace& area = rule.search;
  if (area.width < disparity.width || area.height < disparity.height) {
    const cudaError_t status =
        each_pixel(disparity.width, disparity.height, launcher, Clear{disparity, confidence});
    if (status != cudaSuccess) return status;
    disparity = disparity.crop(area.left, area.top, area.width, area.height);
    if (confidence.data != nullptr)
      confidence = confidence.crop(area.left, area.top, area.width, area.height);
  }
  const bool temporal = rule.history.data != nullptr;
  return upsampling.paired_rows
             ? write_quads<4>(temporal, launcher, upsampling, rule, disparity, confidence)
             : write_quads<2>(temporal, launcher, upsampling, rule, disparity, confidence);
}

cudaError_t fill_holes(const rules::SearchSpace& search, rules::Margins margins,
                       rules::Plane<std::int16_t> disparity, const Launcher& launcher) {
  return launch(fill_kernel, search.height, kWarp, 0, launcher, search, margins, disparity);
}

}  // namespace kernels
}  // namespace cstereo
