#include "apps/cstereo/live/health_watch.h"

namespace cstereo {
namespace app {
namespace live {
namespace {

constexpr double kSecondsBetweenChecks = 2;

}  // namespace

bool HealthWatch::is_due(const Options& options) const {
  if (!flags_.checks()) return false;
  if (!checking_.valid()) return true;
  if (checking_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
  return options.disparities != options_.disparities ||
         seconds(Clock::now() - started_) >= kSecondsBetweenChecks;
}

void HealthWatch::start(const Result& result) {
  if (checking_.valid()) checking_.get();
  started_ = Clock::now();
  left_ = result.left;
  right_ = result.right;
  options_ = result.options;
  checking_ = std::async(std::launch::async, [this] { check(); });
}

void HealthWatch::check() {
  const Health health = check_health(left_, right_, options_);
  flags_.warn(health, "");
  const std::lock_guard<std::mutex> lock(mutex_);
  warnings_.clear();
  for (const HealthWarning& warning : health.warnings) warnings_.push_back(warning.text);
}

Words HealthWatch::warnings() const {
  const std::lock_guard<std::mutex> lock(mutex_);
  return warnings_;
}

}  // namespace live
}  // namespace app
}  // namespace cstereo
