// Which pairs have their health checked, on which thread, and what the user is told of it.
#pragma once

#include <chrono>
#include <future>

#include "cstereo/pipeline.h"
#include "lib/pipeline/notices.h"

namespace cstereo {
namespace pipeline {

class HealthMonitor {
 public:
  explicit HealthMonitor(Pipeline::Mode mode) : mode_(mode) {}

  /// Whether the next Frame must have the rectified pair, to be checked.
  bool is_due() const;

  /// Checks the frame if `due` is what is_due() said, and gives it the latest result. The
  /// `known` warnings, which the corrected pair no longer shows, join those of the check.
  void observe(Frame& frame, bool due, const std::vector<HealthWarning>& known, Notices& notices);

  /// Waits for the check that is running, if there is one, and takes its result.
  void finish(const Options& options, Notices& notices);

  /// The latest result no longer holds, nor will that of a check that is running.
  void forget();

 private:
  using Clock = std::chrono::steady_clock;

  Pipeline::Mode mode_;
  std::shared_ptr<const Health> latest_;
  std::uint64_t pairs_ = 0, started_pair_ = 0, latest_pair_ = 0;
  bool outdated_ = false;
  Clock::time_point started_;
  std::future<Health> running_;
};

}  // namespace pipeline
}  // namespace cstereo
