// Connected components by union-find, in three launches: within each 32x32 tile in shared memory,
// across the tiles' borders, and the sum of each component's parts; a fourth erases. A root is
// always the lowest number of its tree, so the result does not depend on the order of the unions.
//
// Within a tile a warp walks down its rows and finds each one's runs with a ballot. A run takes the
// label of the first run above that it touches, which keeps the trees flat; only a second one, of
// another label, needs a union. A run is counted once, by its first pixel.
#include "kernels/post/speckle.h"

#include "kernels/launch/launch.cuh"

namespace cstereo {
namespace kernels {
namespace {

constexpr int kTile = kWarp;
constexpr int kWarps = tuning::kSpeckleWarps, kThreads = kTile * kWarps, kWarpRows = kTile / kWarps;

// Within a tile, a part's size and evidence share a word.
constexpr int kEvidenceShift = 11;

__device__ __forceinline__ int root_of(const volatile int* parent_of, int pixel) {
  while (pixel != Components::kKept) {
    const int parent = parent_of[pixel];
    if (parent == pixel) break;
    pixel = parent;
  }
  return pixel;
}

// The sum of `value` over this lane and the lanes above it.
__device__ __forceinline__ unsigned sum_from_here(unsigned value) {
#pragma unroll
  for (int lanes = 1; lanes < kWarp; lanes *= 2) {
    const unsigned further = shuffle_down(value, lanes);
    if (threadIdx.x + lanes < kWarp) value += further;
  }
  return value;
}

// The root of `pixel`. Each node on the way is linked to its grandparent, to shorten later walks.
__device__ __forceinline__ int climb(int* parents, int pixel) {
  const volatile int* const parent_of = parents;
  while (pixel != Components::kKept) {
    const int parent = parent_of[pixel];
    if (parent == pixel || parent == Components::kKept) return parent;
    const int grandparent = parent_of[parent];
    if (grandparent == parent) return parent;
    atomicMin(&parents[pixel], grandparent);
    pixel = grandparent;
  }
  return pixel;
}

__device__ __forceinline__ void unite(int* parents, int a, int b) {
  for (;;) {
    a = climb(parents, a);
    b = climb(parents, b);
    if (a == b) return;
    const int low = min(a, b), high = max(a, b);
    b = atomicMin(&parents[high], low);
    if (b == high) return;
    a = low;  // Another thread has linked `high` first: carry on from its new parent.
  }
}

__global__ void __launch_bounds__(kThreads, tuning::kSpeckleBlocks)
    tile_kernel(rules::Plane<const rules::Estimate> estimates, Components components) {
  __shared__ int parents[kTile * kTile], weights[kTile * kTile];
  const int lane = threadIdx.x, row0 = threadIdx.y * kWarpRows;
  const int x0 = blockIdx.x * kTile, y0 = blockIdx.y * kTile, x = x0 + lane;
  const unsigned up_to_me = ~0U >> (kWarp - 1 - lane);

  // Index 0 is the row above this warp's.
  int disparities[kWarpRows + 1], labels[kWarpRows + 1];
  unsigned evidence[kWarpRows / 2] = {};  // Two rows in each.
#pragma unroll
  for (int i = 0; i <= kWarpRows; ++i) {
    const int row = row0 + i - 1;
    const bool inside = row >= 0 && estimates.contains(x, y0 + row);
    disparities[i] = inside ? estimates(x, y0 + row).disparity : rules::kNoMatch;
    if (i > 0 && inside)
      evidence[(i - 1) / 2] |= components.evidence(x, y0 + row) << (i - 1) % 2 * 16;
  }
  unsigned joins[kWarpRows + 1];  // Bit i links pixel i to the one before it.
  unsigned unions = 0;            // The rows in which this pixel needs one.
#pragma unroll
  for (int i = 0; i <= kWarpRows; ++i) {
    const int pixel = (row0 + i - 1) * kTile;
    joins[i] = ballot(components.rule.joined(disparities[i], shuffle_up(disparities[i]),
                                             components.rule.step_x)) &
               ~1U;
    const int start = kWarp - 1 - __clz(~joins[i] & up_to_me);
    labels[i] = pixel + start;
    if (i == 0) continue;
    const bool up =
        components.rule.joined(disparities[i], disparities[i - 1], components.rule.step_y);
    const unsigned ups = ballot(up);
    // Adding 1 to the run's links flips as many bits as it has pixels.
    const unsigned tail = joins[i] >> 1 >> start, touches = ups >> start & (tail ^ (tail + 1));
    const int inherited = shuffle(labels[i - 1], start + __ffs(touches) - 1);
    if (touches != 0) labels[i] = inherited;
    const unsigned firsts = ups & ~(ups << 1 & joins[i] & joins[i - 1]);  // Of each overlap.
    if ((firsts >> lane & 1) != 0 && labels[i] != labels[i - 1]) unions |= 1U << i;
    parents[pixel + lane] = labels[i];
    weights[pixel + lane] = 0;
  }
  __syncthreads();

  for (; unions != 0; unions &= unions - 1) {
    const int pixel = (row0 + __ffs(unions) - 2) * kTile + lane;
    unite(parents, pixel, pixel - kTile);
  }
  __syncthreads();

  int roots[kWarpRows];
#pragma unroll
  for (int i = 0; i < kWarpRows / 2; ++i) evidence[i] = sum_from_here(evidence[i]);
#pragma unroll
  for (int i = 0; i < kWarpRows; ++i) {
    roots[i] = i > 0 && labels[i + 1] == labels[i] ? roots[i - 1] : root_of(parents, labels[i + 1]);
    const unsigned run = joins[i + 1] >> lane;
    const int length = __ffs(~(run >> 1));
    const unsigned beyond = shuffle(evidence[i / 2], lane + length);
    const unsigned sum =
        (evidence[i / 2] - (lane + length < kWarp ? beyond : 0)) >> i % 2 * 16 & 0xffff;
    if (run % 2 == 0)
      atomicAdd(&weights[roots[i]], static_cast<int>(sum << kEvidenceShift) + length);
  }
  __syncthreads();

#pragma unroll
  for (int i = 0; i < kWarpRows; ++i) {
    const int y = y0 + row0 + i, root = roots[i];
    const ComponentWeight weight = {weights[root] % (1 << kEvidenceShift),
                                    weights[root] >> kEvidenceShift};
    const bool kept = components.rule.keeps(weight.size, weight.evidence) ||
                      disparities[i + 1] == rules::kNoMatch;
    const bool is_part_root = !kept && root == (row0 + i) * kTile + lane;
    const unsigned part_roots = ballot(is_part_root);
    if (x >= estimates.width || y >= estimates.height) continue;
    const int root_number = (y0 + root / kTile) * components.parents.stride + x0 + root % kTile;
    components.parents(x, y) = kept ? Components::kKept : root_number;
    if (is_part_root) components.weights(x, y) = weight;
    if (lane == 0) components.part_roots(blockIdx.x, y) = part_roots;
  }
}

// A thread joins a pixel of a tile's top row or left column to its neighbour. The threads run along
// the seams between rows of tiles, and then along those between columns.
struct JoinTiles {
  rules::Plane<const rules::Estimate> estimates;
  Components components;
  int row_seam_pixels;

  __device__ void operator()(int lane, int warp) const {
    const bool top = warp * kWarp + lane < row_seam_pixels;
    const int number = warp * kWarp + lane - (top ? 0 : row_seam_pixels);
    const int length = top ? estimates.width : estimates.height;
    const int along = number % length, across = (number / length + 1) * kTile;
    const int x = top ? along : across, y = top ? across : along;
    if (!estimates.contains(x, y)) return;
    const int other_x = top ? x : x - 1, other_y = top ? y - 1 : y;
    const int a = components.parents(x, y), b = components.parents(other_x, other_y);
    if (a != b &&
        components.rule.joined(estimates(x, y).disparity, estimates(other_x, other_y).disparity,
                               top ? components.rule.step_y : components.rule.step_x)) {
      unite(components.parents.data, a, b);
    }
  }
};

// A thread takes a row of a tile, since nearly all its pixels have nothing to pass on.
struct SumParts {
  Components components;

  __device__ void operator()(int tile, int y) const {
    for (unsigned roots = components.part_roots(tile, y); roots != 0; roots &= roots - 1) {
      const int pixel = y * components.parents.stride + tile * kTile + __ffs(roots) - 1;
      const int root = root_of(components.parents.data, pixel);
      if (root == pixel || root == Components::kKept) continue;
      const ComponentWeight part = components.weights.data[pixel];
      ComponentWeight& whole = components.weights.data[root];
      atomicAdd(&whole.size, part.size);
      // Evidence beyond what is asked for changes nothing, and a large image's would overflow.
      const int enough = components.rule.least_evidence;
      if (atomicAdd(&whole.evidence, 0) < enough)
        atomicAdd(&whole.evidence, min(part.evidence, enough));
    }
  }
};

// A thread takes 4 pixels, whose parents one load fetches.
struct Erase {
  rules::Plane<rules::Estimate> estimates;
  Components components;

  __device__ bool is_speckle(int parent) const {
    const int root = root_of(components.parents.data, parent);
    if (root == Components::kKept) return false;
    const ComponentWeight weight = components.weights.data[root];
    return !components.rule.keeps(weight.size, weight.evidence);
  }

  __device__ void operator()(int run, int y) const {
    const int4 four = *reinterpret_cast<const int4*>(&components.parents(4 * run, y));
    if ((four.x & four.y & four.z & four.w) == Components::kKept) return;
    const int parents[4] = {four.x, four.y, four.z, four.w};
    bool erased = false;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (4 * run + i >= estimates.width) break;
      if (i == 0 || parents[i] != parents[i - 1]) erased = is_speckle(parents[i]);
      if (erased) estimates(4 * run + i, y).disparity = rules::kNoMatch;
    }
  }
};

cudaError_t find_components(rules::Plane<const rules::Estimate> estimates,
                            const Components& components, const Launcher& launcher) {
  const int width = estimates.width, height = estimates.height;
  const dim3 tiles(rules::divide_up(width, kTile), rules::divide_up(height, kTile));
  cudaError_t status =
      launch(tile_kernel, tiles, dim3(kTile, kWarps), 0, launcher, estimates, components);
  const int row_seam_pixels = (static_cast<int>(tiles.y) - 1) * width;
  const int seam_pixels = row_seam_pixels + (static_cast<int>(tiles.x) - 1) * height;
  if (status != cudaSuccess || seam_pixels == 0) return status;
  status = each_pixel(kWarp, rules::divide_up(seam_pixels, kWarp), launcher,
                      JoinTiles{estimates, components, row_seam_pixels});
  if (status != cudaSuccess) return status;
  return each_pixel(tiles.x, height, launcher, SumParts{components});
}

}  // namespace

cudaError_t remove_speckles(rules::Plane<rules::Estimate> estimates, const Components& components,
                            const Launcher& launcher) {
  const cudaError_t status = find_components(estimates, components, launcher);
  if (status != cudaSuccess) return status;
  return each_pixel(rules::divide_up(estimates.width, 4), estimates.height, launcher,
                    Erase{estimates, components});
}

}  // namespace kernels
}  // namespace cstereo
