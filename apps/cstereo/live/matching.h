// The stage that reads pairs and matches them.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <future>
#include <string>
#include <vector>

#include "apps/cstereo/live/result.h"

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
  /// Either may throw, to refuse.
  using Change = std::function<void(Options&)>;
  using Check = std::function<void(const Options&)>;

  /// Asks `pipeline` for `outputs` of the first `frames` pairs, or with 0 of all. Options that have
  /// been changed must pass `check`.
  Matching(const CaptureOptions& capture, Pipeline pipeline, unsigned outputs, std::uint64_t frames,
           Check check)
      : pipeline_(std::move(pipeline)),
        capture_(capture),
        calibrated_sizes_(capture.calibrated_sizes),
        outputs_(outputs),
        frames_(frames),
        check_(std::move(check)) {}

  /// Runs until the source ends or stop() is called. The rest may be called meanwhile.
  void run(Channel& spare, Channel& matched);

  void stop() { stopped_ = true; }
  void set_paused(bool paused) { paused_ = paused; }
  SourceState source() const;

  /// Queues a change, which run() makes between two pairs. The future gives the options that are
  /// then in force, or throws why the change was refused.
  std::future<Options> change_options(const Change& change);

  /// What the Frames to come bring besides the outputs that they always have.
  void ask_for(unsigned outputs) { more_outputs_ = outputs; }

  /// Whether the Frames to come bring an overlay, and which.
  void ask_for_overlay(bool wanted, const OverlayStyle& style);

 private:
  using Lock = std::lock_guard<std::mutex>;

  bool wants_pairs() const;
  void start_next(Channel& spare, std::chrono::milliseconds timeout);
  void apply_changes(bool last);
  Capture::Status read(CapturedPair& pair, std::chrono::milliseconds timeout);
  void wait_in_pause();
  void warn_if_rescaled(const CapturedPair& pair);
  void submit(Result& result);
  void deliver(Channel& matched);

  // These come before the pipeline, which may be reading their pixels until it is gone.
  CapturedPair pair_;  // The latest.
  std::unique_ptr<Result> next_;
  std::deque<std::unique_ptr<Result>> in_flight_;

  Pipeline pipeline_;
  Capture capture_;
  const std::vector<std::array<int, 2>> calibrated_sizes_;
  std::array<int, 2> size_{};  // Of the last pair's images.
  const unsigned outputs_;
  const std::uint64_t frames_;
  const Check check_;
  Clock::time_point waiting_since_;
  std::uint64_t pairs_ = 0;
  bool ended_ = false, waiting_ = false, missed_pairs_ = false;
  bool changed_ = false;  // The options have changed since the last pair was submitted.
  std::atomic<bool> stopped_{false}, paused_{false};
  std::atomic<unsigned> more_outputs_{0};

  mutable std::mutex mutex_;  // Guards the rest.
  std::vector<std::packaged_task<Options()>> changes_;
  bool over_ = false;
  SourceState source_;
  bool wants_overlay_ = false;
  OverlayStyle overlay_style_;
};

}  // namespace live
}  // namespace app
}  // namespace cstereo
