// The ground, and the obstacles above it, as a Pipeline's Frames have them. docs/navigation.md says
// what they can be trusted for. Link cstereo::core.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "cstereo/api.h"

namespace cstereo {

/// The ground plane, as the rectified left camera sees it. The figures are 0 unless it is known().
struct Ground {
  enum class State {
    NotAsked,  ///< The Frame has neither kGround nor kScan.
    Missing,   ///< This pair shows too little of it, or a camera is at fault.
    Found,
    Given,  ///< By Options::camera_height_m.
  } state = State::NotAsked;

  bool known() const { return state == State::Found || state == State::Given; }

  /// The camera's pose: tilted down from level, then rolled about its optical axis so that its
  /// right side is lower. These are ROS's pitch and roll of a camera_link over the scan's frame.
  double height_m = 0, tilt_rad = 0, roll_rad = 0;

  /// The unit normal, in the optical frame. A point p is up . p + height_m above the ground.
  std::array<double, 3> up = {{0, 0, 0}};
};

/// The nearest obstacle in each direction, as a laser scanner gives it. The scan lies in the
/// ground's plane, with its origin under the left camera. Angles are 0 ahead and positive to the
/// left. The beams depend only on the rig and on Options::scan_step_deg.
struct Scan {
  /// With no ground there is no scan.
  bool empty() const { return ranges_m.empty(); }

  /// The middle of a beam, which is angle_step_rad wide.
  double angle_rad(std::size_t beam) const { return angle_min_rad + angle_step_rad * beam; }

  double angle_min_rad = 0, angle_step_rad = 0;

  /// For each beam, from right to left, as in ROS's REP 117: the distance along the ground to the
  /// nearest obstacle; infinity if the beam was seen to be clear up to range_max_m; NaN if it could
  /// not be seen. A tall obstacle is found nearer than blind_range_m too, and also beyond
  /// range_max_m, unless Options::scan_range_m sets that.
  std::vector<float> ranges_m;

  /// For each beam, NaN ones too: how far it was seen to be clear.
  std::vector<float> clear_m;

  /// The ground straight ahead was watched between these ranges. Nearer, a low obstacle is missed.
  double blind_range_m = 0, range_max_m = 0;
};

/// The text of a CSV file: the header `angle_rad,range_m`, and a row for each beam, whose range may
/// be `inf` or `nan`. An empty scan has only the header.
CSTEREO_API std::string encode_scan(const Scan& scan);

}  // namespace cstereo
