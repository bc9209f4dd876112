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

struct Search {
  Routine::Launches launches;
  rules::Plane<rules::Match> matches;  ///< What they fill.
};

/// The search's volume is idle once it has its winners, so what is taken from `memory` after this
/// reuses it.
Search plan_search(const Level& level, const Pictures& pictures, GpuChoice choice, Arena& memory);

}  // namespace cuda
}  // namespace cstereo
