// The GPU's ways from a grey pair to checked matches. Each makes its buffers once, and returns the
// launches that every frame repeats.
#pragma once

#include "kernels/dsi.h"
#include "lib/core/src/cuda/queue.h"

namespace cstereo {
namespace cuda {

/// A grey pair on the device.
struct Pictures {
  rules::Grey left;
  kernels::TexturePair textures;
  rules::Margins left_margins, right_margins;
};

/// The launches fill `matches`, which has the size of the level's search.
Routine::Launches plan_search(const Level& level, const Pictures& pictures, GpuChoice choice,
                              rules::Plane<rules::Match> matches, Arena& memory);

}  // namespace cuda
}  // namespace cstereo
