// Removes the estimates that rules::Speckles does not believe.
#pragma once

#include "kernels/launch/launcher.h"
#include "kernels/rules/filters.h"

namespace cstereo {
namespace kernels {

/// What a connected component, or a part of one, adds up to.
struct alignas(8) ComponentWeight {
  int size, evidence;
};

/// A forest over the pixels, in which each connected component is a tree. The planes of parents and
/// weights have one stride, and a pixel's number is its offset in them.
struct Components {
  /// The common root of all that is known to stay. It keeps the trees shallow.
  static constexpr int kKept = -1;

  rules::Speckles rule;
  rules::Plane<std::uint8_t> evidence;  ///< Each pixel's own.
  rules::Plane<int> parents;
  rules::Plane<ComponentWeight> weights;   ///< Only those of the roots of parts are ever touched.
  rules::Plane<std::uint32_t> part_roots;  ///< A bit for each pixel that is such a root.
};

cudaError_t remove_speckles(rules::Plane<rules::Estimate> estimates, const Components& components,
                            const Launcher& launcher);

}  // namespace kernels
}  // namespace cstereo
