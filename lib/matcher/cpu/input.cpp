#include "lib/matcher/cpu/input.h"

namespace cstereo {
namespace cpu {

GreyImage::GreyImage(const MatchPlan& plan, Image<SourcePoint> RectifyMaps::*side)
    : grey_(plan.width, plan.height), spans_(plan.width + plan.height) {
  if (plan.options.rectification) remap_ = make_remap_table(*plan.options.rectification, side);
}

std::uint64_t GreyImage::bytes(const MatchPlan& plan) {
  const std::uint64_t each = 1 + (plan.options.rectification ? sizeof(rules::RemapPoint) : 0);
  return each * plan.width * plan.height + sizeof(rules::Span) * (plan.width + plan.height);
}

void GreyImage::measure_margins() {
  for (int line = 0; line < grey_.width() + grey_.height(); ++line) margins().measure(grey(), line);
}

}  // namespace cpu
}  // namespace cstereo
