// Where the sources' threads and the reader meet. Frames go in and pairs come out; every list in it
// is bounded. Thread-safe.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "lib/capture/video_frame.h"

namespace cstereo {
namespace capture {

class PairQueue {
 public:
  /// Uses the sources' count, the layout, the skew and the stall limit. It counts on from `counts`.
  explicit PairQueue(const CaptureOptions& options, const CaptureCounts& counts = CaptureCounts());

  /// `side` is the source's index. A live frame pushes older ones out; a file's waits for room.
  void push(int side, VideoFrame frame, bool live);

  /// A live source has failed: what it left here is stale.
  void lose(int side);
  void end(int side);
  void count(std::uint64_t CaptureCounts::*counter);
  void notify(const std::string& notice);

  /// The reader gets this as an Error once it has had the pairs before it.
  void fail(const std::string& message);

  /// Frees every waiting source, for good.
  void close();

  /// Whether the queue was closed within `timeout`.
  bool wait_for_close(std::chrono::milliseconds timeout);

  /// Returns early, with Timeout, if there are notices.
  Capture::Status pop(CapturedPair& pair, Clock::time_point deadline);
  std::vector<std::string> take_notices();

  struct Summary {
    bool live = false;
    bool may_stall_unseen = false;  ///< A camera's frames are on the GPU, and cannot be sampled.
    std::int64_t period_ns = 0;
    CaptureCounts counts;
  };
  Summary summary() const;

 private:
  using Lock = std::unique_lock<std::mutex>;
  struct Side {
    std::deque<VideoFrame> waiting;
    bool ended = false;
  };

  void pair_up();
  bool sizes_agree(const VideoFrame& left, const VideoFrame& right);
  void discard_oldest(Side& side);
  void note_mismatch(std::int64_t skew_ns);
  void offer(CapturedPair pair);
  void add_notice(const std::string& notice);
  bool finished() const;
  void note_leftovers();

  const CaptureOptions options_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Side> sides_;
  std::deque<CapturedPair> ready_;
  std::vector<std::string> notices_;
  std::string failure_;
  Summary summary_;
  bool started_ = false, closed_ = false;
  bool cut_pending_ = true;       ///< Carries a cut past the frames and pairs that are dropped.
  std::int64_t offered_ns_ = -1;  ///< The time of the last pair.
  std::string size_mismatch_;
  Clock::time_point mismatched_since_;
  bool mismatched_ = false, mismatch_told_ = false;
};

}  // namespace capture
}  // namespace cstereo
