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
  rules::Mount mount = {};
  rules::ScanSettings scan = {};
  std::vector<rules::Bearing> bearings;
};

/// One pair's request. Without a plan, it asks for nothing.
struct Navigation {
  std::shared_ptr<const NavigationPlan> plan;

  /// One row for rules::Scanner's result: empty, its header alone, or all of it. It is in the
  /// engine's own kind of memory.
  ImageView<float> result;
  bool forget = true;  ///< The ground of earlier pairs does not count.
  /// That ground, for new stages to go on from.
  rules::Vector last_ground = {};

  int decimation() const { return plan ? plan->decimation : 1; }
  bool has_limits() const {
    return plan && (plan->mask.width() > 0 || plan->view.limits.drops_any());
  }

  /// The plan's, with an engine's mask.
  rules::Limits limits_of(rules::Grey mask) const {
    return {plan->view.limits.least, plan->view.limits.most, mask};
  }

  /// The plan's, with an engine's images.
  rules::DepthView view_of(const Matched& pair, ImageView<const std::uint8_t> confidence,
                           rules::Grey mask) const {
    rules::DepthView view = plan->view;
    view.map = plane_of(pair.map);
    view.confidence = plane_of(confidence);
    view.left = plane_of(pair.left);
    view.right = plane_of(pair.right);
    view.limits = limits_of(mask);
    return view;
  }

  bool has_beams() const { return result.width > rules::kScanHeader; }

  /// The plan's, with no beams if only the ground is wanted.
  rules::ScanSettings scan_settings() const {
    rules::ScanSettings settings = plan->scan;
    if (!has_beams()) settings.beams = 0;
    return settings;
  }
};

/// They run where the engine does, on its images, and give the same bytes on every processor.
class NavigationStages {
 public:
  virtual ~NavigationStages() = default;

  /// Writes the request's result, which is not empty. The map has no filled holes. Only beams
  /// need the confidence.
  virtual void scan(const Navigation& request, const Matched& pair,
                    ImageView<const std::uint8_t> confidence, Stream stream) = 0;

  /// For a request that has limits. `confidence` may be empty.
  virtual void apply_limits(const Navigation& request, ImageView<Disparity> map,
                            ImageView<std::uint8_t> confidence, Stream stream) = 0;
};

/// `pool` may be null.
std::unique_ptr<NavigationStages> make_host_navigation(cpu::Pool* pool, const EngineSetup& setup);
std::unique_ptr<NavigationStages> make_device_navigation(const EngineSetup& setup);

}  // namespace cstereo
