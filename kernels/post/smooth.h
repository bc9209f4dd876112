#pragma once

#include "kernels/launch/launcher.h"
#include "kernels/rules/filters.h"

namespace cstereo {
namespace kernels {

/// The means, the support and the confidence of rules::Smoothing.
cudaError_t smooth(const rules::Smoothing& rule, const rules::Adaptation* adaptation,
                   rules::Plane<const rules::Match> from, rules::Plane<rules::Estimate> to,
                   rules::Plane<std::uint8_t> evidence, const Launcher& launcher);

}  // namespace kernels
}  // namespace cstereo
