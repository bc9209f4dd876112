// A block takes a strip of one image, four rows high, with a thread for each column and for each
// column of the apron. The left image's strips also yield the penalties, from the same pixels.
#include "kernels/words.h"

#include "kernels/census.cuh"
#include "kernels/launch.cuh"

namespace cstereo {
namespace kernels {
namespace {

constexpr int kThreads = 128;
constexpr int kColumns = kThreads - kStripApron;

// Writes the sites of rows y0 to y0 + 3 of column x, whose pixels are at `column`.
__device__ __forceinline__ void write_sites(const Scan& scan, const Words& words,
                                            const std::uint32_t* column, int x, int y0,
                                            const std::uint32_t (&made)[kStripRows]) {
  // Row -1 to 4 of the strip, and dx columns aside.
  const auto grey = [column](int row, int dx) {
    const int high = row >= 2 ? 1 : 0;
    return static_cast<int>(
        column[(rules::kWindowReachY + row - 2 * high) * kThreads + dx] >> 16 * high & 0xffff);
  };
  const auto between = [](const std::uint16_t* table, bool inside, int a, int b) {
    return inside ? static_cast<std::uint32_t>(__ldg(table + rules::distance(a, b))) : 0U;
  };
  const int width = scan.search.width, height = scan.search.height;
  const rules::PenaltyTable& table = *scan.penalties;
  std::uint32_t above = between(table.vertical, y0 > 0, grey(0, 0), grey(-1, 0));
#pragma unroll
  for (int row = 0; row < kStripRows; ++row) {
    const int y = y0 + row, here = grey(row, 0);
    const std::uint32_t below = between(table.vertical, y + 1 < height, here, grey(row + 1, 0));
    const std::uint32_t before = between(table.horizontal, x > 0, here, grey(row, -1));
    const std::uint32_t after = between(table.horizontal, x + 1 < width, here, grey(row, 1));
    words.forward(x, y) = {made[row], before + (above << 16)};
    words.backward(x, y) = {made[row], after + (below << 16)};
    above = below;
  }
}

__global__ void __launch_bounds__(kThreads)
    words_kernel(TexturePair images, Scan scan, Words words, int left_strips) {
  __shared__ std::uint32_t pixels[kStripWordRows * kThreads];
  const rules::Search& search = scan.search;
  const bool is_left = static_cast<int>(blockIdx.x) < left_strips;
  const int i = (blockIdx.x - (is_left ? 0 : left_strips)) * kColumns + threadIdx.x;
  const int y0 = blockIdx.y * kStripRows;
  if (is_left) {
    load_strip_column(images.left, search.left + i - rules::kWindowReachX, search.top + y0,
                      pixels + threadIdx.x, kThreads);
  } else {
    load_strip_column(images.right, search.right_x(i, words.layout.span) - rules::kWindowReachX,
                      search.top + y0, pixels + threadIdx.x, kThreads);
  }
  __syncthreads();
  if (threadIdx.x >= kColumns || i >= (is_left ? words.layout.width : words.layout.right_words()))
    return;

  const std::uint32_t* column = pixels + threadIdx.x + rules::kWindowReachX;
  std::uint32_t made[kStripRows];
  census_column<rules::CompactCensus>(column, kThreads, made);
  if (is_left) {
    write_sites(scan, words, column, i, y0, made);
    return;
  }
  const int place = words.place(i);
#pragma unroll
  for (int row = 0; row < kStripRows; ++row) words.right(place, y0 + row) = made[row];
}

template <typename Pattern>
__global__ void __launch_bounds__(kThreads)
    plane_kernel(cudaTextureObject_t image, int left, int top,
                 rules::Plane<typename Pattern::Word> words) {
  __shared__ std::uint32_t pixels[kStripWordRows * kThreads];
  const int x = blockIdx.x * kColumns + threadIdx.x, y0 = blockIdx.y * kStripRows;
  load_strip_column(image, left + x - rules::kWindowReachX, top + y0, pixels + threadIdx.x,
                    kThreads);
  __syncthreads();
  if (threadIdx.x >= kColumns || x >= words.width) return;
  typename Pattern::Word made[kStripRows];
  census_column<Pattern>(pixels + threadIdx.x + rules::kWindowReachX, kThreads, made);
#pragma unroll
  for (int row = 0; row < kStripRows; ++row) words(x, y0 + row) = made[row];
}

}  // namespace

template <typename Pattern>
cudaError_t census_plane(cudaTextureObject_t image, int left, int top,
                         rules::Plane<typename Pattern::Word> words, cudaStream_t stream) {
  const dim3 grid(rules::divide_up(words.width, kColumns), words.height / kStripRows);
  return launch(plane_kernel<Pattern>, grid, kThreads, 0, stream, image, left, top, words);
}

template cudaError_t census_plane<rules::CompactCensus>(cudaTextureObject_t, int, int,
                                                        rules::Plane<std::uint32_t>, cudaStream_t);
template cudaError_t census_plane<rules::RichCensus>(cudaTextureObject_t, int, int,
                                                     rules::Plane<std::uint64_t>, cudaStream_t);

cudaError_t make_words(TexturePair images, const Scan& scan, const Words& words,
                       cudaStream_t stream) {
  const WordLayout& layout = words.layout;
  const int left_strips = rules::divide_up(layout.width, kColumns);
  const dim3 grid(left_strips + rules::divide_up(layout.right_words(), kColumns),
                  layout.height / kStripRows);
  return launch(words_kernel, grid, kThreads, 0, stream, images, scan, words, left_strips);
}

}  // namespace kernels
}  // namespace cstereo
