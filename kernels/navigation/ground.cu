// Three launches. A warp samples each column of the grid, a row for each lane. A warp scores each
// candidate, its lanes reading adjacent columns. One block then refines the winner: each thread
// sums a few cells, warps reduce by shuffles, and every thread solves the same equations, so that
// none waits for an answer.
#include "kernels/navigation/ground.h"

#include "kernels/launch/launch.cuh"

namespace cstereo {
namespace kernels {
namespace {

using rules::GroundFit;
using rules::PlaneSums;

constexpr int kThreads = tuning::kGroundThreads;
static_assert(rules::kGroundCandidates * kWarp % kThreads == 0 && rules::kGridCells % kThreads == 0,
              "every block is full");
static_assert(rules::kGridRows == kWarp, "a lane samples each row");

__device__ __forceinline__ int warp_sum(int value) {
#pragma unroll
  for (int lanes = kWarp / 2; lanes > 0; lanes /= 2) value += shuffle_xor(value, lanes);
  return value;
}

__global__ void __launch_bounds__(kThreads) sample_kernel(GroundFit fit, GroundMemory* memory) {
  const int column = (blockIdx.x * kThreads + threadIdx.x) / kWarp, row = threadIdx.x % kWarp;
  const int cell = row * rules::kGridColumns + column;
  const float sample = fit.sample(cell);
  memory->cells.set(cell, sample, __popc(ballot(sample != 0) >> row >> 1));
  if (cell == 0) memory->best_key = 0;
}

__global__ void __launch_bounds__(kThreads) score_kernel(GroundFit fit, GroundMemory* memory) {
  const int index = (blockIdx.x * kThreads + threadIdx.x) / kWarp, lane = threadIdx.x % kWarp;
  const rules::GridPlane plane = fit.candidate(index, memory->cells.parallax, memory->state);
  int score = 0;
  for (int column = lane; column < rules::kGridColumns; column += kWarp) {
    score += fit.score(plane, column, memory->cells);
  }
  score = warp_sum(score);
  if (lane == 0) atomicMax(&memory->best_key, GroundFit::key(score, index));
}

__global__ void __launch_bounds__(kThreads) refine_kernel(GroundFit fit, GroundMemory* memory) {
  __shared__ PlaneSums totals[rules::kGroundRefinements];
  if (threadIdx.x < rules::kGroundRefinements) totals[threadIdx.x] = PlaneSums();
  const rules::GroundState before = memory->state;
  rules::GridPlane plane =
      fit.candidate(GroundFit::index_of(memory->best_key), memory->cells.parallax, before);
  __syncthreads();
  for (int round = 0; round < rules::kGroundRefinements; ++round) {
    PlaneSums sums = {};
    for (int cell = threadIdx.x; cell < rules::kGridCells; cell += kThreads) {
      fit.add(sums, plane, round, cell, memory->cells);
    }
#pragma unroll
    for (int k = 0; k < PlaneSums::kCount; ++k) {
      const int sum = warp_sum(sums.of[k]);
      if (threadIdx.x % kWarp == 0) atomicAdd(&totals[round].of[k], sum);
    }
    __syncthreads();
    plane = GroundFit::refined(plane, totals[round]);
  }
  if (threadIdx.x == 0) {
    memory->state = fit.conclude(plane, totals[rules::kGroundRefinements - 1], before);
  }
}

}  // namespace

cudaError_t find_ground(const GroundFit& fit, GroundMemory* memory, const Launcher& launcher) {
  cudaError_t status =
      launch(sample_kernel, rules::kGridCells / kThreads, kThreads, 0, launcher, fit, memory);
  if (status != cudaSuccess) return status;
  status = launch(score_kernel, rules::kGroundCandidates * kWarp / kThreads, kThreads, 0, launcher,
                  fit, memory);
  if (status != cudaSuccess) return status;
  return launch(refine_kernel, 1, kThreads, 0, launcher, fit, memory);
}

}  // namespace kernels
}  // namespace cstereo
