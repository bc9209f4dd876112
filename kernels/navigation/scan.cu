// Four launches. A thread walks each line's surfaces up the image, and another its holes, as each
// step needs the one before. A warp's lines are neighbours, so in each row it reads about 64
// adjacent pixels. There are few warps, so each is a block, which spreads them over the
// multiprocessors. Then a warp searches the rows of each line's holes to the left, and another to
// the right, 32 pixels at a time. A thread judges each hole, and one concludes each beam.
#include "kernels/navigation/scan.h"

#include "kernels/launch/launch.cuh"

namespace cstereo {
namespace kernels {
namespace {

constexpr int kThreads = tuning::kScanThreads, kEndsThreads = tuning::kScanEndsThreads;

struct WarpLanes {
  __device__ int index() const { return threadIdx.x % kWarp; }
  __device__ std::uint32_t ballot(bool vote) const { return kernels::ballot(vote); }
};

__global__ void __launch_bounds__(kThreads) walk_kernel(rules::Scanner scanner) {
  const int line = blockIdx.x * kThreads + threadIdx.x;
  if (line >= scanner.settings.lines()) return;
  if (blockIdx.y == 0) {
    scanner.walk_surfaces(line);
  } else {
    scanner.walk_holes(line);
  }
}

__global__ void __launch_bounds__(kEndsThreads) ends_kernel(rules::Scanner scanner) {
  const int line = (blockIdx.x * kEndsThreads + threadIdx.x) / kWarp;
  if (line < scanner.settings.lines()) scanner.find_ends(line, blockIdx.y, WarpLanes());
}

__global__ void __launch_bounds__(kThreads) judge_kernel(rules::Scanner scanner) {
  const int line = blockIdx.x * kThreads + threadIdx.x;
  if (line < scanner.settings.lines()) scanner.judge_hole(line, blockIdx.y);
}

// The thread after the last beam's writes the header.
__global__ void __launch_bounds__(kThreads) conclude_kernel(rules::Scanner scanner) {
  const int beam = blockIdx.x * kThreads + threadIdx.x;
  if (beam < scanner.settings.beams) scanner.conclude(beam);
  if (beam == scanner.settings.beams) scanner.write_header();
}

}  // namespace

cudaError_t scan(const rules::Scanner& scanner, const Launcher& launcher) {
  const rules::ScanSettings& settings = scanner.settings;
  if (settings.beams > 0) {
    const int blocks = rules::divide_up(settings.lines(), kThreads);
    cudaError_t status = launch(walk_kernel, dim3(blocks, 2), kThreads, 0, launcher, scanner);
    if (status != cudaSuccess) return status;
    const dim3 ends_grid(rules::divide_up(settings.lines() * kWarp, kEndsThreads), 2);
    status = launch(ends_kernel, ends_grid, kEndsThreads, 0, launcher, scanner);
    if (status != cudaSuccess) return status;
    status =
        launch(judge_kernel, dim3(blocks, rules::Holes::kMost), kThreads, 0, launcher, scanner);
    if (status != cudaSuccess) return status;
  }
  return launch(conclude_kernel, rules::divide_up(settings.beams + 1, kThreads), kThreads, 0,
                launcher, scanner);
}

}  // namespace kernels
}  // namespace cstereo
