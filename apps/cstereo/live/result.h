// What the stages of `live` are made of. Matching, saving and showing each run on their own thread
// and pass a fixed number of Results round in a ring, which is what bounds every queue:
//
//     spare -> match -> save -> show -> spare
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <utility>

#include "apps/cstereo/live/statistics.h"
#include "cstereo/capture.h"
#include "cstereo/pipeline.h"

namespace cstereo {
namespace app {
namespace live {

using display::Clock;
using display::seconds;

/// One matched pair.
struct Result {
  CapturedPair pair;  ///< Its pixels are released once it is saved.
  Frame frame;
  std::uint64_t number = 0;
  Clock::time_point finished;
  bool repeat = false;  ///< A paused pair, matched again with new settings: shown, never saved.
};

class Channel {
 public:
  void push(std::unique_ptr<Result> result) {
    const std::lock_guard<std::mutex> lock(mutex_);
    results_.push_back(std::move(result));
    changed_.notify_one();
  }

  /// Null if nothing comes in time, or ever will.
  std::unique_ptr<Result> pop(std::chrono::milliseconds timeout) {
    std::unique_lock<std::mutex> lock(mutex_);
    changed_.wait_for(lock, timeout, [this] { return closed_ || !results_.empty(); });
    if (results_.empty()) return nullptr;
    std::unique_ptr<Result> result = std::move(results_.front());
    results_.pop_front();
    return result;
  }

  void close() {
    const std::lock_guard<std::mutex> lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

  bool drained() const {
    const std::lock_guard<std::mutex> lock(mutex_);
    return closed_ && results_.empty();
  }

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::unique_ptr<Result>> results_;
  bool closed_ = false;
};

/// How long a stage waits before it looks whether it should stop.
constexpr std::chrono::milliseconds kPollInterval(20);

}  // namespace live
}  // namespace app
}  // namespace cstereo
