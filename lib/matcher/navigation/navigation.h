// What a Pipeline asks of an engine beyond a DepthMatcher's outputs.
#pragma once

#include <memory>
#include <vector>

#include "cstereo/depth.h"
#include "kernels/rules/ground.h"
#include "kernels/rules/scan.h"

namespace cstereo {

/// It never changes once an engine has seen it, so an engine uploads its tables once.
struct NavigationPlan {
  rules::DepthView view = {};  ///< The engine fills in its images.
  Image<std::uint8_t> mask;    ///< As Limits::mask. Empty if there is none.
  int decimation = 1;

  /// These need a metric rig.
  rules::Vector expected_down = {};
  rules::Vector given_ground = {};  ///< No plane if the ground is to be found.
  rules::ScanSettings scan = {};
  std::vector<rules::Bearing> bearings;
};

/// One pair's request. Without a plan, it asks for nothing.
struct Navigation {
  std::shared_ptr<const NavigationPlan> plan;

  /// One row for rules::Scanner's result: empty, its header alone, or all of it. It is in the
  /// engine's own kind of memory.
  ImageView<float> result;
  bool forget = true;  ///< These are rules::GroundFit's.
  float elapsed_s = 0;

  int decimation() const { return plan ? plan->decimation : 1; }
  bool has_limits() const {
    return plan && (plan->mask.width() > 0 || plan->view.limits.drops_any());
  }
  bool finds_ground() const { return !result.empty() && !rules::is_plane(plan->given_ground); }

  /// The plan's, with an engine's images.
  rules::DepthView view_of(rules::Plane<const Disparity> map, rules::Grey left,
                           rules::Grey mask) const {
    rules::DepthView view = plan->view;
    view.map = map;
    view.left = left;
    view.limits.mask = mask;
    return view;
  }

  /// The plan's, with no beams if only the ground is wanted.
  rules::ScanSettings scan_settings() const {
    rules::ScanSettings settings = plan->scan;
    if (result.width == rules::kScanHeader) settings.beams = 0;
    return settings;
  }
};

}  // namespace cstereo
