// What turns a rectified pair's disparities into metres. rectify() finds it for a rig.
#pragma once

#include <limits>

namespace cstereo {

/// The two ideal cameras of a rectified pair. They share their axes and their rows, and differ only
/// in the column of the principal point.
struct RectifiedGeometry {
  int width = 0, height = 0;
  double focal_px = 0;    ///< Along a row: the one that relates disparity to depth.
  double focal_y_px = 0;  ///< Along a column.
  double left_cx_px = 0, right_cx_px = 0, cy_px = 0;
  double baseline_m = 0;  ///< 0 if the rig is not metric.

  /// Middlebury's `doffs`. A point at infinity has minus this disparity.
  double disparity_offset_px() const { return right_cx_px - left_cx_px; }

  /// Metres along the optical axis: infinity at or beyond the horizon, NaN if there is no baseline.
  double depth_m(double disparity_px) const {
    if (baseline_m <= 0) return std::numeric_limits<double>::quiet_NaN();
    const double shift_px = disparity_px + disparity_offset_px();
    if (shift_px <= 0) return std::numeric_limits<double>::infinity();
    return focal_px * baseline_m / shift_px;
  }

  /// The inverse of depth_m.
  double disparity_px(double depth) const {
    return focal_px * baseline_m / depth - disparity_offset_px();
  }
};

}  // namespace cstereo
