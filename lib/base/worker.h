#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

namespace cstereo {

/// A thread that runs one job at a time, while its owner prepares the next. It has no queue, so a
/// slow job holds up the owner, and nothing grows old in between.
class Worker {
 public:
  Worker() : thread_([this] { serve(); }) {}

  /// Lets the last job finish.
  ~Worker() {
    if (done_.valid()) done_.wait();
    hand_over(Task());
    thread_.join();
  }

  /// Waits for the last job, and throws what that threw.
  void wait() {
    if (done_.valid()) done_.get();
  }

  /// Calls wait() first.
  void start(std::function<void()> job) {
    wait();
    Task task(std::move(job));
    done_ = task.get_future();
    hand_over(std::move(task));
  }

 private:
  using Task = std::packaged_task<void()>;

  // An empty task ends the thread.
  void hand_over(Task task) {
    const std::lock_guard<std::mutex> lock(mutex_);
    next_ = std::move(task);
    has_next_ = true;
    handed_over_.notify_one();
  }

  Task take() {
    std::unique_lock<std::mutex> lock(mutex_);
    handed_over_.wait(lock, [this] { return has_next_; });
    has_next_ = false;
    return std::move(next_);
  }

  void serve() {
    for (Task task = take(); task.valid(); task = take()) task();
  }

  std::future<void> done_;
  std::mutex mutex_;  // Guards the next two.
  Task next_;
  bool has_next_ = false;
  std::condition_variable handed_over_;
  std::thread thread_;
};

}  // namespace cstereo
