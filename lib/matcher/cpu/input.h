// From a camera's pixels to the grey, rectified image, a row at a time.
#pragma once

#include "lib/matcher/plan.h"
#include "lib/rig/colour.h"
#include "lib/rig/rectify_pair.h"
#include "lib/rig/remap.h"

namespace cstereo {
namespace cpu {

class GreyImage {
 public:
  /// `side` picks its map, if the plan rectifies.
  GreyImage(const MatchPlan& plan, Image<SourcePoint> RectifyMaps::*side);
  static std::uint64_t bytes(const MatchPlan& plan);

  void set_remap(const RectifyMaps* maps, const Image<rules::RemapPoint>& table);

  /// A frame sets its source, reads every raw row, and then, if the plan rectifies, remaps every
  /// row.
  void set_source(const rules::RawImage& raw) { raw_ = raw; }
  void read_row(const TonedPair& pair, int y);
  void remap_row(int y) { raw_grey_.remap_row(plane_of(remap_), y, &grey_(0, y)); }

  ImageView<const std::uint8_t> view() const { return grey_; }
  rules::Grey grey() const { return plane_of(grey_); }
  rules::ColourSource colours(const Chroma& chroma) const {
    return colour_source(raw_, plane_of(remap_), chroma);
  }

 private:
  rules::RawImage raw_ = {};
  Image<rules::RemapPoint> remap_;  ///< These two are empty if frames are rectified already.
  RemapSource raw_grey_;
  Image<std::uint8_t> grey_;
};

}  // namespace cpu
}  // namespace cstereo
