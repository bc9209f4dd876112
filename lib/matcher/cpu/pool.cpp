#include "lib/matcher/cpu/pool.h"

#include <algorithm>
#include <chrono>
#include <system_error>

namespace cstereo {
namespace cpu {

namespace {

constexpr int kLeastRowsPerWorker = 4;

// A frame's jobs follow each other more closely than a sleeping thread can wake.
template <typename Condition>
void linger_until(const Condition& condition) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (!condition() && std::chrono::steady_clock::now() < end) {
  }
}

}  // namespace

Pool::Pool(int threads, int rows) {
  if (threads == 0) threads = static_cast<int>(std::thread::hardware_concurrency());
  threads = std::max(1, std::min(threads, rows / kLeastRowsPerWorker));
  threads_.reserve(threads - 1);
  for (int worker = 1; worker < threads; ++worker) {
    try {
      threads_.emplace_back([this, worker] { serve(worker); });
    } catch (const std::system_error&) {
      break;  // Fewer threads give the same bytes.
    }
  }
}

Pool::~Pool() {
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    stopping_ = true;
  }
  posted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Pool::run(Call call, const void* job) {
  std::unique_lock<std::mutex> lock(mutex_);
  call_ = call;
  job_ = job;
  ++serial_;
  lock.unlock();
  posted_.notify_all();
  call(job, 0);

  const auto idle = [&] { return busy_ == 0; };
  linger_until(idle);
  lock.lock();
  call_ = nullptr;
  finished_.wait(lock, idle);
}

void Pool::serve(int worker) {
  unsigned seen = 0;
  const auto is_new = [&] { return serial_ != seen; };
  for (;;) {
    linger_until(is_new);
    std::unique_lock<std::mutex> lock(mutex_);
    posted_.wait(lock, [&] { return stopping_ || is_new(); });
    if (stopping_) return;
    seen = serial_;
    const Call call = call_;
    const void* job = job_;
    if (call == nullptr) continue;
    ++busy_;
    lock.unlock();
    call(job, worker);
    lock.lock();
    if (--busy_ == 0) finished_.notify_one();
  }
}

}  // namespace cpu
}  // namespace cstereo
