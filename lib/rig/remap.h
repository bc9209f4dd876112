// Bilinear sampling on the host: the bytes of rules::rectified_grey, from loops that vectorise.
#pragma once

#include "cstereo/rectification.h"
#include "kernels/rules/input.h"

namespace cstereo {

/// One channel of a raw image in 8 bits, with black rows below it. So sampling needs no branch for
/// the pixel format, for an edge, or for a point that is nowhere.
class RemapSource {
 public:
  /// Both are for the raw images of `maps`. Without maps it is empty.
  static std::uint64_t bytes(const RectifyMaps* maps);
  void size_for(const RectifyMaps* maps);

  /// For the caller to fill.
  std::uint8_t* row(int y) { return &pixels_(0, y); }

  /// Writes row y of the rectified image. `table` is from make_remap_table.
  void remap_row(rules::Plane<const rules::RemapPoint> table, int y, std::uint8_t* to) const;

 private:
  Image<std::uint8_t> pixels_;
};

}  // namespace cstereo
