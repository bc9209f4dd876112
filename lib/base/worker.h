#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

namespace cstereo {

/// A thread that runs jobs in order, while its owner prepares the next.
class Worker {
 public:
  Worker() : thread_([this] { serve(); }) {}

  /// Lets the jobs finish.
  ~Worker() {
    hand_over(Task());
    thread_.join();
  }

  /// Waits for all `but` the latest jobs, and throws what they threw.
  void wait(std::size_t but = 0) {
    while (done_.size() > but) {
      std::future<void> oldest = std::move(done_.front());
      done_.pop_front();
      oldest.get();
    }
  }

  /// First waits, so that there are at `most` so many jobs with this one. So slow jobs hold up the
  /// owner, and do not grow old in a queue.
  void start(std::function<void()> job, std::size_t most = 1) {
    wait(most - 1);
    Task task(std::move(job));
    done_.push_back(task.get_future());
    hand_over(std::move(task));
  }

 private:
  using Task = std::packaged_task<void()>;

  // An empty task ends the thread.
  void hand_over(Task task) {
    const std::lock_guard<std::mutex> lock(mutex_);
    waiting_.push_back(std::move(task));
    handed_over_.notify_one();
  }

  Task take() {
    std::unique_lock<std::mutex> lock(mutex_);
    handed_over_.wait(lock, [this] { return !waiting_.empty(); });
    Task task = std::move(waiting_.front());
    waiting_.pop_front();
    return task;
  }

  void serve() {
    for (Task task = take(); task.valid(); task = take()) task();
  }

  std::deque<std::future<void>> done_;
  std::mutex mutex_;  // Guards the next.
  std::deque<Task> waiting_;
  std::condition_variable handed_over_;
  std::thread thread_;
};

}  // namespace cstereo
