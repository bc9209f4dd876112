// Work on its own thread that may never return, as a call into a driver or a pipe may not.
#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <thread>
#include <utility>

namespace cstereo {
namespace capture {

/// How long a pipeline may take to stop before it is left behind.
constexpr std::chrono::seconds kStopLimit(3);

/// The destructor leaves unfinished work running, so `work` must own all that it can reach.
class BackgroundTask {
 public:
  explicit BackgroundTask(std::function<void()> work) {
    std::packaged_task<void()> task(std::move(work));
    done_ = task.get_future();
    thread_ = std::thread(std::move(task));
  }
  ~BackgroundTask() {
    if (thread_.joinable()) thread_.detach();
  }

  /// Call it once.
  bool finishes_within(std::chrono::seconds limit) {
    if (done_.wait_for(limit) != std::future_status::ready) return false;
    thread_.join();
    return true;
  }

  /// Once it has finished: throws what the work threw, if anything.
  void rethrow() { done_.get(); }

 private:
  std::future<void> done_;
  std::thread thread_;
};

}  // namespace capture
}  // namespace cstereo
