// The rig of a pair that is rectified already.
#pragma once

#include "cstereo/rig.h"

namespace cstereo {

inline Rig rectified_rig(const RectifiedGeometry& geometry) {
  Rig rig;
  rig.width = geometry.width;
  rig.height = geometry.height;
  rig.left.fx_px = geometry.focal_px;
  rig.left.fy_px = geometry.focal_y_px;
  rig.left.cx_px = geometry.left_cx_px;
  rig.left.cy_px = geometry.cy_px;
  rig.right = rig.left;
  rig.right.cx_px = geometry.right_cx_px;
  rig.translation_m = {{-geometry.baseline_m, 0, 0}};
  return rig;
}

}  // namespace cstereo
