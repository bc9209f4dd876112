// Frame rate, latency, drops and distance, as text for the window and the terminal alike.
#pragma once

#include <chrono>
#include <deque>
#include <string>
#include <vector>

#include "cstereo/capture.h"
#include "cstereo/pipeline.h"

namespace cstereo {
namespace display {

using Clock = std::chrono::steady_clock;

inline double seconds(Clock::duration duration) {
  return std::chrono::duration<double>(duration).count();
}

/// Its memory does not grow with the length of the run.
class Statistics {
 public:
  explicit Statistics(bool two_sources);

  /// `finished` is when the pair's results were ready.
  void add(const CapturedPair& pair, Clock::time_point finished);

  /// Leaves the time until the next result out of the frame rate.
  void skip_pause() { recent_.clear(); }

  std::uint64_t pairs() const { return pairs_; }

  /// Of the last second or so.
  std::string recent(const CaptureCounts& counts) const;

  /// Of the whole run.
  std::string summary(const CaptureCounts& counts) const;

 private:
  struct Sample {
    Clock::time_point finished;
    double latency_ms, skew_ms;
  };
  double latency_ms_at(double rank) const;
  std::string losses(const CaptureCounts& counts) const;

  bool two_sources_;
  std::deque<Sample> recent_;
  std::vector<std::uint64_t> latency_bins_;
  std::uint64_t pairs_ = 0, intervals_ = 0;
  double running_s_ = 0, worst_latency_ms_ = 0, worst_skew_ms_ = 0;
};

/// The settings that keys can change, and the backend.
std::string settings_of(const Options& options);

/// The share of the map that is valid.
std::string density_of(const Frame& frame);

}  // namespace display
}  // namespace cstereo
