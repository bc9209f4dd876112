// The ground, the scan and the limits on the GPU, and their memory.
#include "kernels/navigation/ground.h"
#include "kernels/navigation/limits.h"
#include "kernels/navigation/scan.h"
#include "lib/matcher/cuda/queue.h"
#include "lib/pipeline/navigation/navigation.h"

namespace cstereo {
namespace {

// Its memory is allocated by the first pair that needs it, and again when the plan changes.
class DeviceNavigation : public NavigationStages {
 public:
  explicit DeviceNavigation(const EngineSetup& setup) : setup_(setup) {}

  void scan(const Navigation& request, const Matched& pair, Stream stream) override {
    const cuda::Queue queue(setup_, stream);
    upload(request.plan);
    const rules::DepthView view = request.view_of(plane_of(pair.map), plane_of(pair.left), mask_);
    if (request.finds_ground()) queue.stage("ground", find_ground(request, view, queue));
    const rules::Scanner scanner = {view, request.scan_settings(), bearings_, sightings_,
                                    request.result.data};
    const rules::Vector* const found = request.finds_ground() ? &ground_->state.plane : nullptr;
    queue.stage("scan", kernels::scan(scanner, found, request.plan->given_ground, queue));
  }

  void apply_limits(const Navigation& request, ImageView<Disparity> map,
                    ImageView<std::uint8_t> confidence, Stream stream) override {
    const cuda::Queue queue(setup_, stream);
    upload(request.plan);
    const rules::Limits limits = request.view_of(plane_of(map), {}, mask_).limits;
    queue.stage("limits",
                kernels::apply_limits(limits, plane_of(map), plane_of(confidence), queue));
  }

 private:
  cudaError_t find_ground(const Navigation& request, const rules::DepthView& view,
                          const cuda::Queue& queue) {
    if (ground_ == nullptr) {
      const kernels::GroundMemory nothing = {};
      ground_ = state_memory_.copy_of(&nothing, 1);
    }
    return kernels::find_ground(
        {view, request.plan->expected_down, request.forget, request.elapsed_s}, ground_, queue);
  }

  // Freeing the last plan's memory waits for the queued frames that use it.
  void upload(const std::shared_ptr<const NavigationPlan>& plan) {
    if (plan == uploaded_) return;
    uploaded_ = nullptr;
    plan_memory_ = cuda::Arena();
    const Image<std::uint8_t>& mask = plan->mask;
    mask_ = {nullptr, mask.width(), mask.height(), mask.width()};
    if (mask.width() > 0) {
      mask_.data = plan_memory_.copy_of(mask.pixels().data(), mask.pixels().size());
    }
    if (!plan->bearings.empty()) {
      bearings_ = plan_memory_.copy_of(plan->bearings.data(), plan->bearings.size());
      sightings_ = plan_memory_.array<rules::Sighting>(plan->bearings.size());
    }
    uploaded_ = plan;
  }

  EngineSetup setup_;
  cuda::Arena state_memory_, plan_memory_;
  std::shared_ptr<const NavigationPlan> uploaded_;
  kernels::GroundMemory* ground_ = nullptr;
  rules::Grey mask_ = {};
  const rules::Bearing* bearings_ = nullptr;
  rules::Sighting* sightings_ = nullptr;
};

}  // namespace

std::unique_ptr<NavigationStages> make_device_navigation(const EngineSetup& setup) {
  return std::unique_ptr<NavigationStages>(new DeviceNavigation(setup));
}

}  // namespace cstereo
