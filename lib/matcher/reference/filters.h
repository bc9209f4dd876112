// From winners to filtered estimates, in plain C++. kernels/rules says what each step means.
#pragma once

#include "kernels/rules/upsampling.h"
#include "kernels/rules/verification.h"
#include "lib/rig/raw_image.h"

namespace cstereo {
namespace reference {

using Matches = Image<rules::Match>;
using Estimates = Image<rules::Estimate>;

Image<rules::Winner> verify(const rules::Verification& rule);

Matches check_consistency(const rules::Consistency& check, const Image<rules::Winner>& winners);

struct Smoothed {
  Estimates estimates;
  Image<std::uint8_t> evidence;
};

Smoothed smooth(const rules::Smoothing& rule, int alike_grey, const Matches& matches);

/// A speckle's disparities become kNoMatch.
void remove_speckles(const rules::Speckles& rule, Smoothed& smoothed);

/// From those of the quads to those of the pixels.
Estimates upsample(rules::Upsampling rule, const Estimates& estimates);

}  // namespace reference
}  // namespace cstereo
