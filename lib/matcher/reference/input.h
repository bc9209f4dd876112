// From the cameras' pixels to the grey, rectified pair and its margins, in plain C++.
#pragma once

#include <vector>

#include "kernels/rules/margins.h"
#include "lib/matcher/plan.h"
#include "lib/rig/rectify_pair.h"

namespace cstereo {
namespace reference {

struct GreyImage {
  rules::RawImage raw;
  Image<rules::RemapPoint> remap;  ///< Empty if the frame was rectified already.
  Image<std::uint8_t> pixels;
  std::vector<rules::Span> spans;

  rules::Grey grey() const { return plane_of(pixels); }
  rules::Margins margins() { return {spans.data(), pixels.height()}; }
};

struct GreyPair {
  std::vector<std::uint16_t> curve;  ///< The raw images' tone may point to it.
  GreyImage left, right;
};

GreyPair make_grey_pair(const MatchPlan& plan, const InputImage& left, const InputImage& right);

/// The pair at the coarse scale.
GreyPair shrink(const GreyPair& pair, int scale_shift);

}  // namespace reference
}  // namespace cstereo
