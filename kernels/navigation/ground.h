// Finding the ground plane.
#pragma once

#include "kernels/launch/launcher.h"
#include "kernels/rules/ground.h"

namespace cstereo {
namespace kernels {

struct GroundMemory {
  rules::GroundState state;
  int best_key;
  rules::GridCells cells;
};

/// Leaves the frame's ground in `memory->state`.
cudaError_t find_ground(const rules::GroundFit& fit, GroundMemory* memory,
                        const Launcher& launcher);

}  // namespace kernels
}  // namespace cstereo
