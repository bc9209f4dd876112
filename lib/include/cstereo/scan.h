// The ground, and the obstacles above it, as a Pipeline's Frames have them. docs/navigation.md says
// what they can be trusted for. Link cstereo::core.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "cstereo/api.h"

namespace cstereo {

/// The ground under the robot, as the rectified left camera sees it. The figures are 0 unless it is
/// known().
struct Ground {
  enum class State {
    NotAsked,  ///< The Frame has neither kGround nor kScan, or Options::ground is None.
    Missing,   ///< No pair has shown enough of it yet, or a camera is at fault.
    Found,
    Given,       ///< By Options::camera_height_m.
    Remembered,  ///< This pair does not show it, so the last one stands.
  } state = State::NotAsked;

  bool known() const { return state != State::NotAsked && state != State::Missing; }

  /// The camera's pose: tilted down from level, then rolled about its optical axis so that its
  /// right side is lower. These are ROS's pitch and roll of a camera_link over the scan's frame.
  double height_m = 0, tilt_rad = 0, roll_rad = 0;

  /// The unit normal, in the optical frame. A point p is up . p + height_m above the ground.
  std::array<double, 3> up = {{0, 0, 0}};
};

/// Two answers for each direction: where the nearest obstacle is, and how far the way is clear. The
/// scan lies in the ground's plane, with its origin under the left camera. Angles are 0 ahead and
/// positive to the left. The beams depend only on the rig and on Options::scan_step_deg.
struct Scan {
  /// There is no scan while a camera is at fault. Until a ground is known, no beam is clear.
  bool empty() const { return ranges_m.empty(); }

  /// The middle of a beam, which is angle_step_rad wide.
  double angle_rad(std::size_t beam) const { return angle_min_rad + angle_step_rad * beam; }

  double angle_min_rad = 0, angle_step_rad = 0;

  /// For each beam, from right to left, the range of the nearest obstacle that was seen, whatever
  /// lies before it. Mark a map with these, but never clear one. As in ROS's REP 117, a range is
  /// -infinity if the obstacle is too near to measure, infinity if the beam is clear up to
  /// range_max_m, and otherwise NaN. An obstacle is also found beyond range_max_m, unless
  /// Options::scan_range_m sets that.
  std::vector<float> ranges_m;

  /// For each beam, how far all of the robot's height was seen to be free, over ground that it can
  /// drive on. It is finite, 0 if nothing was, and never beyond the beam's obstacle or range_max_m.
  std::vector<float> clear_m;

  /// The nearest range that can be measured straight ahead, at the camera's height.
  double range_min_m = 0;

  /// The ground straight ahead was watched between these ranges. Nearer, a low obstacle is missed.
  double blind_range_m = 0, range_max_m = 0;
};

/// The text of a CSV file: the header `angle_rad,range_m,clear_m`, and a row for each beam, whose
/// range may be `-inf`, `inf` or `nan`. An empty scan has only the header. Throws Error unless
/// there is a clear_m for each range.
CSTEREO_API std::string encode_scan(const Scan& scan);

}  // namespace cstereo
