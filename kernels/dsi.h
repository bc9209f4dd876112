// Stage 1: census words, and the disparity space image of their Hamming distances.
#pragma once

#include <cuda_runtime.h>

#include "kernels/rules/census.h"

namespace cstereo {
namespace kernels {

/// Clamping, unfiltered textures of 8-bit pixels.
struct TexturePair {
  cudaTextureObject_t left, right;
};

/// Writes the dense volume [y][x][d] that `search` describes.
template <typename Pattern, typename Cell>
cudaError_t census_dsi(TexturePair images, const rules::Search& search, Cell* volume,
                       cudaStream_t stream);

}  // namespace kernels
}  // namespace cstereo
