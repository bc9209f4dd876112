// The coarse level's pair.
#pragma once

#include "kernels/input/rectify.h"

namespace cstereo {
namespace kernels {

/// Fills the grey images of `coarse`, which has the left camera and then the right.
cudaError_t shrink(const Camera (&fine)[2], int scale_shift, const Camera (&coarse)[2],
                   const Launcher& launcher);

}  // namespace kernels
}  // namespace cstereo
