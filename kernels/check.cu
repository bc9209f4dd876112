// A block takes a piece of a row, which is the whole row unless that is very long. The claims on
// its right pixels are settled in shared memory, by every left pixel that can reach them.
#include "kernels/check.h"

#include "kernels/launch.cuh"
#include "kernels/words.h"

namespace cstereo {
namespace kernels {
namespace {

constexpr int kMaxThreads = 256;
constexpr int kMaxPiece = 4096;

template <typename Words>
__global__ void __launch_bounds__(kMaxThreads)
    check_kernel(rules::Check check, Words words, rules::Plane<const rules::Winner> winners,
                 rules::Plane<rules::Match> matches, int piece) {
  std::uint32_t* const claims = dynamic_shared<std::uint32_t>();
  const rules::Search& search = check.search;
  const int x0 = blockIdx.x * piece, y = blockIdx.y, count = piece + search.disparities;
  for (int i = threadIdx.x; i < count; i += blockDim.x) claims[i] = rules::kUnclaimed;
  __syncthreads();

  const int end = rules::lesser(search.width, x0 + count);
#pragma unroll 4
  for (int x = rules::greater(0, x0 - search.disparities) + threadIdx.x; x < end; x += blockDim.x) {
    const int d = winners(x, y).disparity(), index = check.claim_index(x, d) - x0;
    const std::uint32_t claim = rules::claim(rules::cost(words, search, x, y, d), d);
    if (index >= 0 && index < count) atomicMin(&claims[index], claim);
  }
  __syncthreads();

  for (int x = x0 + threadIdx.x; x < rules::lesser(search.width, x0 + piece); x += blockDim.x) {
    const rules::Winner winner = winners(x, y);
    matches(x, y) =
        check(words, x, y, winner, claims[check.claim_index(x, winner.disparity()) - x0]);
  }
}

}  // namespace

template <typename Words>
cudaError_t check_winners(const rules::Check& check, const Words& words,
                          rules::Plane<const rules::Winner> winners,
                          rules::Plane<rules::Match> matches, cudaStream_t stream) {
  const rules::Search& search = check.search;
  const int pieces = rules::divide_up(search.width, kMaxPiece);
  const int piece = rules::divide_up(search.width, pieces);
  const auto kernel = check_kernel<Words>;
  return launch(kernel, dim3(pieces, search.height), fit_threads(kernel, kMaxThreads),
                (piece + search.disparities) * sizeof(std::uint32_t), stream, check, words, winners,
                matches, piece);
}

#define CSTEREO_INSTANTIATE(Words)                                      \
  template cudaError_t check_winners(const rules::Check&, const Words&, \
                                     rules::Plane<const rules::Winner>, \
                                     rules::Plane<rules::Match>, cudaStream_t)
CSTEREO_INSTANTIATE(Words<1>);
CSTEREO_INSTANTIATE(Words<4>);
CSTEREO_INSTANTIATE(rules::PlainWords<rules::CompactCensus>);
CSTEREO_INSTANTIATE(rules::PlainWords<rules::RichCensus>);

}  // namespace kernels
}  // namespace cstereo
