// Checks a pair's health now and then, on a thread of its own.
#pragma once

#include <future>
#include <mutex>

#include "apps/cstereo/health_flags.h"
#include "apps/cstereo/live/stage.h"

namespace cstereo {
namespace app {
namespace live {

class HealthWatch {
 public:
  explicit HealthWatch(HealthFlags& flags) : flags_(flags) {}

  /// Whether the next result should have its images and be given to start(). Both are for the
  /// matching thread, and neither waits for a check.
  bool is_due(const Options& options) const;
  void start(const Result& result);

  /// Those of the latest check. Any thread.
  Words warnings() const;

 private:
  void check();

  HealthFlags& flags_;
  Clock::time_point started_;
  Image<std::uint8_t> left_, right_;  // A check only reads these three, and none changes under it.
  Options options_;
  mutable std::mutex mutex_;
  Words warnings_;
  std::future<void> checking_;  // Last, so that its destructor waits before the rest goes.
};

}  // namespace live
}  // namespace app
}  // namespace cstereo
