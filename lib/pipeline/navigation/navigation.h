// The ground, the scan and the limits: what a pair asks for, and the stages that answer.
#pragma once

#include <memory>
#include <vector>

#include "cstereo/depth.h"
#include "kernels/rules/ground.h"
#include "kernels/rules/scan.h"
#include "lib/matcher/engine.h"

namespace cstereo {

/// It never changes once the stages have seen it, so its tables are uploaded once.
struct NavigationPlan {
  rules::DepthView view = {};  ///< The stages fill in its images.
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

/// They run where the engine does, on its images, and give the same bytes on every processor.
class NavigationStages {
 public:
  virtual ~NavigationStages() = default;

  /// Writes the request's result, which is not empty. The map has no filled holes.
  virtual void scan(const Navigation& request, const Matched& pair, Stream stream) = 0;

  /// For a request that has limits. `confidence` may be empty.
  virtual void apply_limits(const Navigation& request, ImageView<Disparity> map,
                            ImageView<std::uint8_t> confidence, Stream stream) = 0;
};

/// `pool` may be null.
std::unique_ptr<NavigationStages> make_host_navigation(cpu::Pool* pool, const EngineSetup& setup);
std::unique_ptr<NavigationStages> make_device_navigation(const EngineSetup& setup);

}  // namespace cstereo
