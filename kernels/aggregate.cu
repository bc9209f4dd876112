// A lane owns 16 adjacent cells, which is one 16-byte access, and a group of lanes owns a pixel, so
// a group's accesses are contiguous. While aggregating, a group walks one line of one path, and all
// the paths run in one launch. A diagonal that leaves the image comes back in at the other side and
// starts afresh, so all of a path's lines are equally long.
#include "kernels/aggregate.h"

#include "kernels/dispatch.cuh"
#include "kernels/launch.cuh"
#include "kernels/path.cuh"

namespace cstereo {
namespace kernels {
namespace {

constexpr int kPairs = kStoredSlice / 2;
constexpr int kThreads = 128;
constexpr int kAhead = 4;  // Steps whose loads are in flight.
using Bytes = ByteSlice<kPairs>;

__device__ __forceinline__ Slice<kPairs> unpack_costs(const uint4& cells) {
  const std::uint32_t words[4] = {cells.x, cells.y, cells.z, cells.w};
  Slice<kPairs> costs;
#pragma unroll
  for (int i = 0; i < kPairs; i += 2) {
    const std::uint32_t four = __byte_perm(words[i / 4], words[2 + i / 4], i % 4 ? 0x7632 : 0x5410);
    costs[i] = four & 0x00ff00ffU;
    costs[i + 1] = __byte_perm(four, 0, 0x4341);
  }
  return costs;
}

// Walks a line ahead of the aggregation, and fetches what each step needs.
class Scout {
 public:
  struct Step {
    uint4 costs;
    std::uint32_t penalties;
    int pixel;
  };

  __device__ Scout(const Scan& scan, const StoredVolumes& volumes, rules::Direction step, int line,
                   int slice)
      : area_(scan.area), step_(step), slices_(volumes.depth / kStoredSlice) {
    const bool turned = step.dx == 0 && volumes.turned_costs != nullptr;
    x_ = step.dy != 0 ? line : step.dx > 0 ? 0 : area_.width - 1;
    y_ = step.dy == 0 ? line : step.dy > 0 ? 0 : area_.height - 1;
    costs_ = reinterpret_cast<const uint4*>(turned ? volumes.turned_costs : volumes.costs) + slice;
    x_pixels_ = turned ? area_.height : 1;
    y_pixels_ = turned ? 1 : area_.width;
    table_ = scan.penalties->along(step);
  }

  __device__ __forceinline__ Step next() {
    const int grey = __ldg(&area_(x_, y_));
    const std::size_t source = x_ * x_pixels_ + y_ * y_pixels_;
    const Step fetched = {__ldg(costs_ + source * slices_),
                          fresh_ ? 0U : __ldg(table_ + rules::distance(grey, grey_)),
                          y_ * area_.width + x_};
    grey_ = grey;
    x_ += step_.dx;
    y_ = rules::clamped(y_ + step_.dy, 0, area_.height - 1);
    fresh_ = x_ < 0 || x_ >= area_.width;
    if (fresh_) x_ -= step_.dx * area_.width;
    return fetched;
  }

 private:
  rules::Grey area_;
  rules::Direction step_;
  unsigned slices_;
  const uint4* costs_;
  const std::uint16_t* table_;
  int x_, y_, x_pixels_, y_pixels_;
  int grey_ = 0;
  bool fresh_ = true;
};

template <typename Math, int kLanes>
__global__ void __launch_bounds__(kThreads, CSTEREO_BLOCKS(0, 4))
    aggregate_kernel(Scan scan, StoredVolumes volumes) {
  const rules::Search& search = scan.search;
  const rules::Direction step = rules::direction(blockIdx.y);
  const int lines = step.dy == 0 ? search.height : search.width;
  const int length = step.dy == 0 ? search.width : search.height;
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread / kWarp * (kWarp / kLanes) >= lines) return;

  const int line = thread / kLanes, lane = thread % kLanes;
  const unsigned slices = volumes.depth / kStoredSlice;
  const int cells = search.disparities - lane * kStoredSlice;
  const Berth berth(lane > 0, lane<kLanes - 1, cells> 0);
  const bool writes = line < lines && cells > 0;
  const auto searched = CellSet<kPairs>::range(0, cells > 0 ? cells : kStoredSlice);
  Bytes* const additions =
      reinterpret_cast<Bytes*>(volumes.additions) + lane +
      static_cast<std::size_t>(search.width * search.height) * slices * blockIdx.y;

  Scout scout(scan, volumes, step, rules::lesser(line, lines - 1), cells > 0 ? lane : 0);
  Scout::Step ahead[kAhead];
#pragma unroll
  for (int i = 0; i < kAhead; ++i) ahead[i] = scout.next();
  Slice<kPairs> path = {};
  for (int done = 0; done < length; done += kAhead) {
#pragma unroll
    for (int i = 0; i < kAhead; ++i) {
      Slice<kPairs> costs = unpack_costs(ahead[i].costs);
      const Pair p1 = spread<0>(ahead[i].penalties), p2 = spread<1>(ahead[i].penalties);
      const std::size_t pixel = static_cast<unsigned>(ahead[i].pixel);
      ahead[i] = scout.next();
      if (search.disparities != volumes.depth) searched.keep(costs, kAbsent);
      Bytes added = {};
      added.add(advance<Math, kLanes>(path, costs, p1, p2, berth));
      if (writes && done + i < length) additions[pixel * slices] = added;
    }
  }
}

template <typename Math, int kLanes>
__global__ void __launch_bounds__(kThreads) select_kernel(Scan scan, StoredVolumes volumes) {
  const rules::Search& search = scan.search;
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  const int x = thread / kLanes, y = blockIdx.y, lane = thread % kLanes;
  const int slices = volumes.depth / kStoredSlice, d0 = lane * kStoredSlice;
  const std::size_t volume = static_cast<std::size_t>(search.width * search.height) * slices;
  const std::size_t at =
      static_cast<std::size_t>(y * search.width + rules::lesser(x, search.width - 1)) * slices +
      rules::lesser(lane, slices - 1);

  Slice<kPairs> sums[1] = {unpack_costs(__ldg(reinterpret_cast<const uint4*>(volumes.costs) + at))};
  for (int first = 0; first < scan.paths; first += 4) {
#pragma unroll
    for (int path = 0; path < 4; ++path) {
      const Bytes added = reinterpret_cast<Bytes*>(volumes.additions)[at + (first + path) * volume];
#pragma unroll
      for (int i = 0; i < kPairs; ++i) sums[0][i] += added.pair(i);
    }
  }
  if (search.disparities != kLanes * kStoredSlice) {
    CellSet<kPairs>::range(0, search.disparities - d0).keep(sums[0], kBarred);
  }
  const rules::Winner winner = deal_winners<Math, kLanes>(sums, lane, d0, scan);
  if (lane == 0 && x < search.width) scan.winners(x, y) = winner;
}

struct Job {
  bool selects;
  const Scan& scan;
  const StoredVolumes& volumes;
  cudaStream_t stream;

  template <typename Math, int kLanes>
  cudaError_t run() const {
    const rules::Search& search = scan.search;
    const auto kernel = selects ? select_kernel<Math, kLanes> : aggregate_kernel<Math, kLanes>;
    const int groups = selects ? search.width : rules::greater(search.width, search.height);
    const int threads = fit_threads(kernel, selects ? kThreads : 2 * kWarp);
    const dim3 grid(rules::divide_up(groups * kLanes, threads),
                    selects ? search.height : scan.paths);
    return launch(kernel, grid, threads, 0, stream, scan, volumes);
  }
  cudaError_t start() const {
    return dispatch<2, kWarp>(*this, volumes.depth / kStoredSlice, scan.arithmetic);
  }
};

}  // namespace

cudaError_t aggregate(const Scan& scan, const StoredVolumes& volumes, cudaStream_t stream) {
  return Job{false, scan, volumes, stream}.start();
}

cudaError_t select_winners(const Scan& scan, const StoredVolumes& volumes, cudaStream_t stream) {
  return Job{true, scan, volumes, stream}.start();
}

}  // namespace kernels
}  // namespace cstereo
