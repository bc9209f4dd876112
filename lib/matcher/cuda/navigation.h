// The ground, the scan and the limits on the GPU, and their memory.
#pragma once

#include "kernels/navigation/ground.h"
#include "lib/matcher/cuda/runtime.h"
#include "lib/matcher/navigation/navigation.h"

namespace cstereo {
namespace cuda {

/// Its memory is allocated by the first frame that needs it, and again when the plan changes.
class DeviceNavigation {
 public:
  /// Before a frame's stages, which then work on these images of the device.
  void begin(const Navigation& request, const Outputs& made, rules::Grey left);

  cudaError_t find_ground(const kernels::Launcher& launcher) const;
  cudaError_t scan(const kernels::Launcher& launcher) const;
  cudaError_t apply_limits(const kernels::Launcher& launcher) const;

  std::uint64_t bytes() const { return state_memory_.bytes() + plan_memory_.bytes(); }

 private:
  void upload(const NavigationPlan& plan);

  Navigation request_;
  Outputs made_;
  rules::DepthView view_ = {};

  Arena state_memory_, plan_memory_;
  std::shared_ptr<const NavigationPlan> uploaded_;
  kernels::GroundMemory* ground_ = nullptr;
  rules::Grey mask_ = {};
  const rules::Bearing* bearings_ = nullptr;
  rules::Sighting* sightings_ = nullptr;
};

}  // namespace cuda
}  // namespace cstereo
