// The stage that reads pairs and matches them.
#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "apps/cstereo/calibration_flags.h"
#include "apps/cstereo/live/health_watch.h"
#include "apps/cstereo/live/stage.h"

namespace cstereo {
namespace app {
namespace live {

/// What is known of the source, between results too.
struct SourceState {
  CaptureCounts counts;
  bool live = false;
  double frame_rate = 0;
  double silent_s = 0;  ///< Above 0 only once the next pair is overdue.
};

class Matching {
 public:
  struct Plan {
    CaptureOptions capture;
    Options options;
    std::uint64_t frames = 0;  ///< 0: all.
    bool keep_images = false;
  };
  /// May throw, to refuse.
  using Change = std::function<void(Options&)>;

  Matching(Plan plan, CalibrationFlags& calibration, HealthFlags& health);

  /// Runs until the source ends or stop() is called. The rest may be called meanwhile.
  void run(Channel& spare, Channel& matched);

  void stop() { stopped_ = true; }
  void set_paused(bool paused) { paused_ = paused; }
  void change_options(Change change);
  SourceState source() const;
  Words warnings() const { return watch_.warnings(); }

  /// The settings after the last change, or why it was refused. Given once; else empty.
  std::string take_answer();

 private:
  using Lock = std::lock_guard<std::mutex>;

  bool apply_changes();
  Capture::Status read(CapturedPair& pair);
  void sit_out_pause();
  void fit_to(const CapturedPair& pair);
  void match(const CapturedPair& pair, Result& result);

  Plan plan_;
  CalibrationFlags& calibration_;
  HealthFlags& health_;
  HealthWatch watch_;
  Matcher matcher_;
  Capture capture_;
  RectifiedGeometry geometry_;
  int width_ = 0, height_ = 0;
  Clock::time_point waiting_since_;
  bool waiting_ = false, missed_pairs_ = false;
  std::atomic<bool> stopped_{false}, paused_{false};

  mutable std::mutex mutex_;  // Guards the rest.
  std::vector<Change> changes_;
  std::string answer_;
  SourceState source_;
};

}  // namespace live
}  // namespace app
}  // namespace cstereo
