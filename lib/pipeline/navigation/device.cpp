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

  void scan(const Navigation& request, const Matched& pair,
            ImageView<const std::uint8_t> confidence, Stream stream) override {
    const cuda::Queue queue(setup_, stream);
    const NavigationPlan& plan = *request.plan;
    upload(request.plan);
    if (ground_ == nullptr) {
      kernels::GroundMemory first = {};
      first.state.below = request.last_ground;
      ground_ = state_memory_.copy_of(&first, 1);
    }
    const rules::DepthView view = request.view_of(pair, confidence, mask_);
    if (!plan.scan.flies) {
      const rules::GroundFit fit = {view, plan.mount, request.forget};
      queue.stage("ground", kernels::find_ground(fit, ground_, queue));
    }
    const rules::Scanner scanner = {
        view,      request.scan_settings(), plan.mount, &ground_->state, bearings_,
        findings_, request.result.data};
    queue.stage("scan", kernels::scan(scanner, queue));
  }

  void apply_limits(const Navigation& request, ImageView<Disparity> map,
                    ImageView<std::uint8_t> confidence, Stream stream) override {
    const cuda::Queue queue(setup_, stream);
    upload(request.plan);
    const rules::Limits limits = request.limits_of(mask_);
    queue.stage("limits",
                kernels::apply_limits(limits, plane_of(map), plane_of(confidence), queue));
  }

 private:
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
      findings_ = plan_memory_.array<rules::LineFindings>(plan->bearings.size());
    }
    uploaded_ = plan;
  }

  EngineSetup setup_;
  cuda::Arena state_memory_, plan_memory_;
  std::shared_ptr<const NavigationPlan> uploaded_;
  kernels::GroundMemory* ground_ = nullptr;
  rules::Grey mask_ = {};
  const rules::Bearing* bearings_ = nullptr;
  rules::LineFindings* findings_ = nullptr;
};

}  // namespace

std::unique_ptr<NavigationStages> make_device_navigation(const EngineSetup& setup) {
  return std::unique_ptr<NavigationStages>(new DeviceNavigation(setup));
}

}  // namespace cstereo
