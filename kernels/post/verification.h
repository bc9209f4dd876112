#pragma once

#include "kernels/launch/launcher.h"
#include "kernels/rules/verification.h"

namespace cstereo {
namespace kernels {

/// Applies the rule's propagation, and then the rule, to each quad.
cudaError_t verify(const rules::Verification& rule, rules::Plane<rules::Winner> verified,
                   const Launcher& launcher);

}  // namespace kernels
}  // namespace cstereo
