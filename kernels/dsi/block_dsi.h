// The staged engine's disparity space image: the costs of the matcher's own descriptors.
#pragma once

#include "kernels/census/blocks.h"

namespace cstereo {
namespace kernels {

/// The layout that the descriptors must have. Its depth is that of the volume.
BlockLayout dsi_layout(int width, int height, int disparities);

/// Writes the dense volume [y][x][d] of `width` by `height` blocks.
cudaError_t block_dsi(const BlockDescriptors& descriptors, int width, int height,
                      std::uint8_t* volume, const Launcher& launcher);

}  // namespace kernels
}  // namespace cstereo
