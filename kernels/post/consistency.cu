// A block takes a piece of a row of quads, which is the whole row unless that is very long. The
// claims on its right columns are settled in shared memory, by every quad that can reach them.
#include "kernels/post/consistency.h"

#include "kernels/launch/launch.cuh"

namespace cstereo {
namespace kernels {
namespace {

__global__ void __launch_bounds__(tuning::kConsistencyThreads)
    consistency_kernel(rules::Consistency check, rules::Plane<const rules::Winner> winners,
                       rules::Plane<rules::Match> matches, int piece) {
  rules::Candidate* const candidates = dynamic_shared<rules::Candidate>();
  std::uint32_t* const claims = reinterpret_cast<std::uint32_t*>(candidates + piece);
  const int x0 = blockIdx.x * piece, y = blockIdx.y;
  const int count = 2 * piece + check.search.disparities, reach = check.search.disparities / 2 + 1;
  for (int i = threadIdx.x; i < count; i += blockDim.x) claims[i] = rules::kUnclaimed;
  __syncthreads();

  const rules::Consistency::Row row = check.row_at(y);
  const int end = rules::lesser(winners.width, x0 + piece + reach);
  for (int x = rules::greater(0, x0 - reach) + threadIdx.x; x < end; x += blockDim.x) {
    const rules::Candidate candidate = check.evaluate(row, x, winners(x, y));
    const unsigned first = check.claim_index(x - x0, rules::claimed_disparity(candidate.claim));
#pragma unroll
    for (unsigned i = 0; i < 2; ++i) {
      if (first + i < static_cast<unsigned>(count)) atomicMin(&claims[first + i], candidate.claim);
    }
    if (static_cast<unsigned>(x - x0) < static_cast<unsigned>(piece)) {
      candidates[x - x0] = candidate;
    }
  }
  __syncthreads();

  for (int i = threadIdx.x; i < rules::lesser(winners.width - x0, piece); i += blockDim.x) {
    const rules::Candidate candidate = candidates[i];
    const int first = check.claim_index(i, rules::claimed_disparity(candidate.claim));
    matches(x0 + i, y) = check.left_right_check(candidate, claims + first);
  }
}

}  // namespace

cudaError_t check_consistency(const rules::Consistency& check,
                              rules::Plane<const rules::Winner> winners,
                              rules::Plane<rules::Match> matches, const Launcher& launcher) {
  const int pieces = rules::divide_up(winners.width, tuning::kConsistencyPiece);
  const int piece = rules::divide_up(winners.width, pieces);
  const std::size_t claims = 2 * piece + check.search.disparities;
  return launch(consistency_kernel, dim3(pieces, winners.height),
                fit_threads(consistency_kernel, tuning::kConsistencyThreads, launcher),
                piece * sizeof(rules::Candidate) + claims * sizeof(std::uint32_t), launcher, check,
                winners, matches, piece);
}

}  // namespace kernels
}  // namespace cstereo
