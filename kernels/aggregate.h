// The staged engine's aggregation and selection, over stored volumes.
#pragma once

#include <cuda_runtime.h>

#include "kernels/scan.h"

namespace cstereo {
namespace kernels {

/// Stored volumes are padded to a multiple of this many disparities.
constexpr int kStoredSlice = 16;

struct StoredVolumes {
  int depth;                         ///< Cells for each pixel, padding included.
  const std::uint8_t* costs;         ///< [y][x][d]
  const std::uint8_t* turned_costs;  ///< [x][y][d], or null to do without.
  std::uint8_t* additions;           ///< [path][y][x][d]: L - C, with cells in the kernels' order.
};

/// Fills `additions`. Vertical paths read the turned costs, and the others the costs.
cudaError_t aggregate(const Scan& scan, const StoredVolumes& volumes, cudaStream_t stream);

/// Sums the paths and fills `scan.winners`.
cudaError_t select_winners(const Scan& scan, const StoredVolumes& volumes, cudaStream_t stream);

}  // namespace kernels
}  // namespace cstereo
