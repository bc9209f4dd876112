// From a camera's pixels to the grey, rectified image, a row at a time.
#pragma once

#include "lib/matcher/plan.h"
#include "lib/rig/colour.h"
#include "lib/rig/rectify_pair.h"

namespace cstereo {
namespace cpu {

class GreyImage {
 public:
  /// `side` picks its map, if the plan rectifies.
  GreyImage(const MatchPlan& plan, Image<SourcePoint> RectifyMaps::*side);
  static std::uint64_t bytes(const MatchPlan& plan);

  void set_remap(const Image<rules::RemapPoint>& table) { remap_ = table; }

  /// A frame sets its source, and then converts every row.
  void set_source(const rules::RawImage& raw) { raw_ = raw; }
  void convert_row(int y) { rectify_row(raw_, plane_of(remap_), y, grey_); }

  ImageView<const std::uint8_t> view() const { return grey_; }
  rules::Grey grey() const { return plane_of(grey_); }
  rules::ColourSource colours(const Chroma& chroma) const {
    return colour_source(raw_, plane_of(remap_), chroma);
  }

 private:
  rules::RawImage raw_ = {};
  Image<rules::RemapPoint> remap_;  ///< Empty if frames are rectified already.
  Image<std::uint8_t> grey_;
};

}  // namespace cpu
}  // namespace cstereo
