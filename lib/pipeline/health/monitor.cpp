#include "lib/pipeline/health/monitor.h"

#include "cstereo/spelling.h"
#include "lib/pipeline/self_calibration/calibrator.h"

namespace cstereo {
namespace pipeline {
namespace {

using Kind = HealthWarning::Kind;

// A check takes longer than a GPU's match, so most pairs get none.
constexpr std::uint64_t kOfflineInterval = 32;
constexpr std::chrono::seconds kLiveInterval(2);

constexpr SettingNames kCalibration = {"calibration", "calibration", "calibration"};
constexpr SettingNames kSwap = {"CaptureOptions::swap", "a camera's `swap`", "swap"};

std::string remedy(Kind kind, const Health& health, const Options& options, Pipeline::Mode mode) {
  const std::string range = spelt("min_disparity", std::to_string(health.min_disparity)) + " " +
                            spelt("disparities", std::to_string(health.disparities));
  if (kind == Kind::Range) return "try " + range;
  if (kind == Kind::Swapped)
    return "exchange them (" + spelt(kSwap) + "), or for verged cameras try " + range;
  if (kind == Kind::RowOffset && self_calibration::is_on(options, mode)) {
    return "calibrate the rig, unless self-calibration corrects it";
  }
  if (kind == Kind::RowOffset) return "calibrate the rig, or turn on " + spelt("self_calibrate");
  if (kind == Kind::Yaw) return "check a known distance, and calibrate the rig if it reads wrong";
  return "raw images need a " + spelt(kCalibration) + " that fits the rig";
}

// The copy keeps the pixels, and gives them back as soon as the check has ended.
// NOLINTNEXTLINE(performance-unnecessary-value-param)
Health check_and_release(Frame frame, const std::vector<HealthWarning>& known) {
  Health health = check_health(frame.left, frame.right, frame.options);
  health.warnings.insert(health.warnings.end(), known.begin(), known.end());
  return health;
}

}  // namespace

bool HealthMonitor::is_due() const {
  if (mode_ == Pipeline::Mode::Offline) {
    return pairs_ < kOfflineInterval || pairs_ % kOfflineInterval == 0;
  }
  return !running_.valid() && (!latest_ || Clock::now() - started_ >= kLiveInterval);
}

void HealthMonitor::observe(Frame& frame, bool due, const std::vector<HealthWarning>& known,
                            Notices& notices) {
  if (running_.valid() && running_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
    finish(frame.options, notices);
  }
  if (due) {
    started_ = Clock::now();
    started_pair_ = pairs_;
    outdated_ = false;
    const bool live = mode_ == Pipeline::Mode::Live;
    running_ = std::async(live ? std::launch::async : std::launch::deferred, check_and_release,
                          frame, known);
    if (!live) finish(frame.options, notices);
  }
  frame.health = latest_;
  frame.health_age = latest_ ? pairs_ - latest_pair_ : 0;
  ++pairs_;
}

void HealthMonitor::finish(const Options& options, Notices& notices) {
  if (!running_.valid()) return;
  const Health health = running_.get();
  if (outdated_) return;
  latest_ = std::make_shared<const Health>(health);
  latest_pair_ = started_pair_;
  for (const HealthWarning& warning : health.warnings) {
    notices.add_once("fault " + std::to_string(static_cast<int>(warning.kind)),
                     warning.text + "; " + remedy(warning.kind, health, options, mode_), true);
  }
}

void HealthMonitor::forget() {
  outdated_ = true;
  latest_.reset();
}

}  // namespace pipeline
}  // namespace cstereo
