#include "lib/matcher/cpu/input.h"

namespace cstereo {
namespace cpu {

GreyImage::GreyImage(const MatchPlan& plan, Image<SourcePoint> RectifyMaps::*side)
    : grey_(plan.width, plan.height) {
  if (plan.options.rectification) remap_ = make_remap_table(*plan.options.rectification, side);
}

std::uint64_t GreyImage::bytes(const MatchPlan& plan) {
  const std::uint64_t each = 1 + (plan.options.rectification ? sizeof(rules::RemapPoint) : 0);
  return each * plan.width * plan.height;
}

}  // namespace cpu
}  // namespace cstereo
