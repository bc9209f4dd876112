#include "lib/matcher/cuda/navigation.h"

#include "kernels/navigation/limits.h"
#include "kernels/navigation/scan.h"
#include "lib/rig/raw_image.h"

namespace cstereo {
namespace cuda {

void DeviceNavigation::begin(const Navigation& request, const Outputs& made, rules::Grey left) {
  request_ = request;
  if (request.result.empty() && !request.has_limits()) return;
  if (request.plan != uploaded_) {
    uploaded_ = nullptr;
    upload(*request.plan);
    uploaded_ = request.plan;
  }
  if (request.finds_ground() && ground_ == nullptr) {
    const kernels::GroundMemory nothing = {};
    ground_ = state_memory_.copy_of(&nothing, 1);
  }
  made_ = made;
  view_ = request.view_of(plane_of(made.disparity), left, mask_);
}

// Freeing the last plan's memory waits for the queued frames that use it.
void DeviceNavigation::upload(const NavigationPlan& plan) {
  plan_memory_ = Arena();
  const Image<std::uint8_t>& mask = plan.mask;
  mask_ = {nullptr, mask.width(), mask.height(), mask.width()};
  if (mask.width() > 0)
    mask_.data = plan_memory_.copy_of(mask.pixels().data(), mask.pixels().size());
  if (plan.bearings.empty()) return;
  bearings_ = plan_memory_.copy_of(plan.bearings.data(), plan.bearings.size());
  sightings_ = plan_memory_.array<rules::Sighting>(plan.bearings.size());
}

cudaError_t DeviceNavigation::find_ground(const kernels::Launcher& launcher) const {
  return kernels::find_ground(
      {view_, request_.plan->expected_down, request_.forget, request_.elapsed_s}, ground_,
      launcher);
}

cudaError_t DeviceNavigation::scan(const kernels::Launcher& launcher) const {
  return kernels::scan(
      {view_, request_.scan_settings(), bearings_, sightings_, request_.result.data},
      request_.finds_ground() ? &ground_->state.plane : nullptr, request_.plan->given_ground,
      launcher);
}

cudaError_t DeviceNavigation::apply_limits(const kernels::Launcher& launcher) const {
  return kernels::apply_limits(view_.limits, plane_of(made_.disparity), plane_of(made_.confidence),
                               launcher);
}

}  // namespace cuda
}  // namespace cstereo
