#include "lib/matcher/cpu/input.h"

namespace cstereo {
namespace cpu {

GreyImage::GreyImage(const MatchPlan& plan, Image<SourcePoint> RectifyMaps::*side)
    : grey_(plan.width, plan.height) {
  if (plan.options.rectification) remap_ = make_remap_table(*plan.options.rectification, side);
  raw_grey_.size_for(plan.options.rectification.get());
}

std::uint64_t GreyImage::bytes(const MatchPlan& plan) {
  const std::uint64_t each = 1 + (plan.options.rectification ? sizeof(rules::RemapPoint) : 0);
  return each * plan.width * plan.height + RemapSource::bytes(plan.options.rectification.get());
}

void GreyImage::set_remap(const RectifyMaps* maps, const Image<rules::RemapPoint>& table) {
  remap_ = table;
  raw_grey_.size_for(maps);
}

void GreyImage::read_row(const TonedPair& pair, int y) {
  pair.read_row(raw_, y, remap_.width() > 0 ? raw_grey_.row(y) : &grey_(0, y));
}

}  // namespace cpu
}  // namespace cstereo
