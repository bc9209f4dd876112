// From a camera's pixels to the grey, rectified image and its margins, a row at a time.
#pragma once

#include <vector>

#include "kernels/rules/depth.h"
#include "lib/matcher/plan.h"
#include "lib/rig/raw_image.h"

namespace cstereo {
namespace cpu {

/// See rules/tone.h.
void make_tone_curve(const rules::RawImage& left, const rules::RawImage& right,
                     std::uint16_t* curve);

class GreyImage {
 public:
  /// `side` picks its map, if the plan rectifies.
  GreyImage(const MatchPlan& plan, Image<SourcePoint> RectifyMaps::*side);
  static std::uint64_t bytes(const MatchPlan& plan);

  void set_remap(const Image<rules::RemapPoint>& table) { remap_ = table; }

  /// A frame sets its source, converts every row, and then measures.
  void set_source(const rules::RawImage& raw) { raw_ = raw; }
  void convert_row(int y);
  void measure_margins();

  rules::Grey grey() const { return plane_of(grey_); }
  rules::Margins margins() { return {spans_.data(), grey_.height()}; }
  rules::ColourSource colours() const { return {raw_, plane_of(remap_)}; }

 private:
  rules::RawImage raw_ = {};
  Image<rules::RemapPoint> remap_;  ///< Empty if frames are rectified already.
  Image<std::uint8_t> grey_;
  std::vector<rules::Span> spans_;
};

}  // namespace cpu
}  // namespace cstereo
