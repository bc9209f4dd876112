#pragma once

#include <cuda_runtime.h>

#include "kernels/rules/filters.h"

namespace cstereo {
namespace kernels {

/// The median, the mean and the confidence of rules::Smoothing.
cudaError_t smooth(const rules::Smoothing& rule, rules::Plane<const rules::Match> from,
                   rules::Plane<rules::Match> to, cudaStream_t stream);

}  // namespace kernels
}  // namespace cstereo
