// The `fast` preset's coarse level: its costs, and the tiles' choice of bands.
#pragma once

#include "kernels/aggregate.h"
#include "kernels/rules/bands.h"
#include "kernels/words.h"

namespace cstereo {
namespace kernels {

/// Fills `costs`, which is [y][x][group] with `depth` cells a pixel, and the coarse grey image.
/// `fine` is the full-size scan, and the words' span is at least 4 times `depth`.
cudaError_t pool_costs(const Scan& fine, const Words<1>& words, int depth, std::uint8_t* costs,
                       rules::Plane<std::uint8_t> grey, cudaStream_t stream);

/// Fills `tiles`, and gives each its offset. `cursor` is scratch memory.
cudaError_t elect_bands(rules::Electorate electorate, rules::Plane<rules::Tile> tiles,
                        unsigned* cursor, cudaStream_t stream);

}  // namespace kernels
}  // namespace cstereo
