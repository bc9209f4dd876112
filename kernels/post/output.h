// The last steps of a frame, which write the caller's map.
#pragma once

#include "kernels/launch/launcher.h"
#include "kernels/rules/output.h"

namespace cstereo {
namespace kernels {

/// For the coarse level, whose rows are never paired.
cudaError_t upsample(const rules::Upsampling& rule, rules::Plane<rules::Estimate> pixels,
                     const Launcher& launcher);

/// Writes every pixel of `disparity`, and of `confidence` if that has data. They are whole images.
cudaError_t write_outputs(const rules::Upsampling& upsampling, const rules::PostProcessing& rule,
                          rules::Plane<std::int16_t> disparity,
                          rules::Plane<std::uint8_t> confidence, const Launcher& launcher);

/// Fills the holes of the searched area from the background, but not the left image's margins.
cudaError_t fill_holes(const rules::SearchSpace& search, rules::Margins margins,
                       rules::Plane<std::int16_t> disparity, const Launcher& launcher);

}  // namespace kernels
}  // namespace cstereo
