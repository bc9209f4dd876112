// Pooling takes a thread for 16 disparities of two coarse pixels, which share a window of right
// words; adjacent threads write adjacent groups. The election takes a warp a tile, and counts in
// shared memory. Tiles get their offsets in the order that they finish, which no result depends on.
#include "kernels/coarse.h"

#include "kernels/fused.cuh"
#include "kernels/launch.cuh"

namespace cstereo {
namespace kernels {
namespace {

constexpr int kPairs = 8, kCells = 2 * kPairs;
constexpr int kElectionWarps = 4;

struct PoolCosts {
  Scan fine;
  Words<1> words;
  int slices;  // Of 4 groups, in a coarse pixel.
  std::uint32_t* costs;
  rules::Plane<std::uint8_t> grey;

  __device__ void operator()(int thread, int coarse_y) const {
    const int couple = thread / slices, slice = thread - couple * slices, d0 = slice * kCells;
    const int x0 = 2 * rules::kCoarseStepX * couple, y = rules::fine_row(fine.search, coarse_y);
    const std::uint32_t* right = &words.right(x0 - d0 - kCells + words.layout.span, y);
    std::uint32_t window[kCells + 4];
#pragma unroll
    for (int i = 0; i < kCells + 4; i += 4) load_words<1>(right + i, window + i);
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const int coarse_x = 2 * couple + i, aside = rules::kCoarseStepX * i, x = x0 + aside;
      if (coarse_x >= grey.width) break;
      Slice<kPairs> all = hamming_slice<kPairs>(words.left_word(x, y), window + kCells + aside);
      if (near_edges<kPairs>(fine.search, x, 1)) correct_edges<false>(all, fine.search, x, d0);
      const auto least_of_4 = [&](int first) {
        return PackedMath::min(PackedMath::min(all[first], all[first + 1]),
                               PackedMath::min(all[first + 2], all[first + 3]));
      };
      costs[static_cast<std::size_t>(coarse_y * grey.width + coarse_x) * slices + slice] =
          __byte_perm(least_of_4(0), least_of_4(4), 0x6240);
      if (slice == 0) grey(coarse_x, coarse_y) = fine.area(x, y);
    }
  }
};

__global__ void __launch_bounds__(kWarp* kElectionWarps)
    election_kernel(rules::Electorate electorate, rules::Plane<rules::Tile> tiles,
                    unsigned* cursor) {
  __shared__ unsigned all_votes[kElectionWarps][rules::kMostBands];
  const int lane = threadIdx.x, x = blockIdx.x * kElectionWarps + threadIdx.y, y = blockIdx.y;
  if (x >= tiles.width) return;
  unsigned* const votes = all_votes[threadIdx.y];
  votes[lane] = votes[kWarp + lane] = 0;
  sync_warp();
  int cast = 0;
#pragma unroll
  for (int voter = 0; voter < rules::Electorate::kVoters; voter += kWarp) {
    const int band = electorate.vote(x, y, voter + lane);
    if (band >= 0) atomicAdd(&votes[band], 1);
    cast += __popc(ballot(band >= 0));
  }
  sync_warp();

  // The least key has the most votes, and then the lowest band.
  constexpr unsigned kNoVotes = 0xff00;
  unsigned low = kNoVotes - (votes[lane] << 8) + lane;
  unsigned high = kNoVotes - (votes[kWarp + lane] << 8) + kWarp + lane;
  std::uint64_t elected = 0;
  int most_votes = 0;
#pragma unroll
  for (int seat = 0; seat < rules::kTileBands; ++seat) {
    const unsigned best = group_min<kWarp>(min(low, high));
    if (seat == 0) most_votes = 0xff - (best >> 8);
    if (best < kNoVotes) elected |= 1ULL << (best & 0xff);
    if (low == best) low = kNoVotes;
    if (high == best) high = kNoVotes;
  }
  if (lane != 0) return;
  rules::Tile tile = rules::Tile::of(elected, most_votes, cast);
  tile.offset = atomicAdd(cursor, static_cast<unsigned>(tile.count));
  tiles(x, y) = tile;
}

}  // namespace

cudaError_t pool_costs(const Scan& fine, const Words<1>& words, int depth, std::uint8_t* costs,
                       rules::Plane<std::uint8_t> grey, cudaStream_t stream) {
  const int slices = depth * rules::kGroupSize / kCells;
  return each_pixel(rules::divide_up(grey.width, 2) * slices, grey.height, stream,
                    PoolCosts{fine, words, slices, reinterpret_cast<std::uint32_t*>(costs), grey});
}

cudaError_t elect_bands(rules::Electorate electorate, rules::Plane<rules::Tile> tiles,
                        unsigned* cursor, cudaStream_t stream) {
  const cudaError_t status = cudaMemsetAsync(cursor, 0, sizeof *cursor, stream);
  if (status != cudaSuccess) return status;
  return launch(election_kernel, dim3(rules::divide_up(tiles.width, kElectionWarps), tiles.height),
                dim3(kWarp, kElectionWarps), 0, stream, electorate, tiles, cursor);
}

}  // namespace kernels
}  // namespace cstereo
