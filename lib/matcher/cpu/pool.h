#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace cstereo {
namespace cpu {

/// Threads that sleep between jobs. The caller of a job is worker 0. Jobs must not throw.
class Pool {
 public:
  /// `threads` is as in Options. There are no more than `rows` of work can keep busy.
  Pool(int threads, int rows);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  int workers() const { return static_cast<int>(threads_.size()) + 1; }

  /// Calls `job(worker)` here, and on each thread that wakes before that call returns. So a job
  /// takes its work from a shared list, and a thread that the system holds back delays nobody.
  template <typename Job>
  void run(const Job& job) {
    run([](const void* erased, int worker) { (*static_cast<const Job*>(erased))(worker); }, &job);
  }

  /// Calls `body(index, worker)` for 0 to count - 1, handing them out `batch` at a time.
  template <typename Body>
  void each(int count, int batch, const Body& body) {
    std::atomic<int> next(0);
    run([&](int worker) {
      for (int first = next.fetch_add(batch); first < count; first = next.fetch_add(batch)) {
        for (int i = first; i < first + batch && i < count; ++i) body(i, worker);
      }
    });
  }

  template <typename Body>
  void each_row(int rows, const Body& body) {
    each(rows, 16, [&](int y, int) { body(y); });
  }

 private:
  using Call = void (*)(const void* job, int worker);
  void run(Call call, const void* job);
  void serve(int worker);

  std::mutex mutex_;
  std::condition_variable posted_, finished_;
  Call call_ = nullptr;  ///< Null while no job is open.
  const void* job_ = nullptr;
  std::atomic<unsigned> serial_{0};
  std::atomic<int> busy_{0};
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace cpu
}  // namespace cstereo
