// Two bounded queues of futures stand either side of the matcher. A job's failure at any step
// travels in its future to the end of the line, so that results and messages both keep their order.
#include "apps/cstereo/match/batch.h"

#include <algorithm>
#include <cstdio>
#include <deque>
#include <future>
#include <thread>

#include "apps/cstereo/match/progress.h"

namespace cstereo {
namespace app {
namespace {

using Encoding = std::future<std::vector<EncodedFile>>;

// A queued pair holds its images, and a Jetson has little memory to spare.
constexpr int kLongestQueue = 8;

template <typename Result>
std::future<Result> take_first(std::deque<std::future<Result>>& queue) {
  std::future<Result> first = std::move(queue.front());
  queue.pop_front();
  return first;
}

Encoding failed_with(const std::exception_ptr& error) {
  std::promise<std::vector<EncodedFile>> promise;
  promise.set_exception(error);
  return promise.get_future();
}

class Batch {
 public:
  Batch(const std::vector<Job>& jobs, PairMatcher& matcher, std::size_t queue_length)
      : jobs_(jobs), matcher_(matcher), queue_length_(queue_length), progress_(jobs.size()) {}

  bool run() {
    for (const Job& job : jobs_) {
      read_ahead();
      std::future<ImagePair> images = take_first(reading_);
      read_ahead();
      encoding_.push_back(match(job, images));
      while (!encoding_.empty() && (encoding_.size() > queue_length_ || first_is_encoded())) {
        publish_first();
      }
    }
    while (!encoding_.empty()) publish_first();

    char summary[96];
    std::snprintf(summary, sizeof summary, "matched %zu of %zu pairs in %.1f s",
                  jobs_.size() - failures_, jobs_.size(), progress_.elapsed_s());
    report(summary);
    return failures_ == 0;
  }

 private:
  void read_ahead() {
    while (reading_.size() < queue_length_ && next_to_read_ < jobs_.size()) {
      reading_.push_back(std::async(std::launch::async, read_pair, jobs_[next_to_read_++].inputs));
    }
  }

  Encoding match(const Job& job, std::future<ImagePair>& images) {
    try {
      return std::async(std::launch::async, encode, job, matcher_.match(job, images.get()));
    } catch (const CudaError&) {
      while (!encoding_.empty()) publish_first();
      throw;
    } catch (const std::exception&) {
      matcher_.note_gap();
      return failed_with(std::current_exception());
    }
  }

  bool first_is_encoded() const {
    return encoding_.front().wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

  void publish_first() {
    const Job& job = jobs_[next_to_publish_++];
    try {
      publish(take_first(encoding_).get());
    } catch (const std::bad_alloc&) {
      skip(job, "out of memory");
    } catch (const std::exception& error) {
      skip(job, error.what());
    }
    progress_.advance();
  }

  void skip(const Job& job, const std::string& reason) {
    report("skipped " + job.inputs.left + ": " + reason);
    ++failures_;
  }

  const std::vector<Job>& jobs_;
  PairMatcher& matcher_;
  std::size_t queue_length_, next_to_read_ = 0, next_to_publish_ = 0, failures_ = 0;
  std::deque<std::future<ImagePair>> reading_;
  std::deque<Encoding> encoding_;
  Progress progress_;
};

}  // namespace

bool match_all(const JobList& list, PairMatcher& matcher, int threads) {
  for (const std::string& path : list.unpaired) report("skipped " + path + ": it has no partner");
  if (threads == 0) threads = static_cast<int>(std::thread::hardware_concurrency());
  const int queue_length = std::min(std::max(threads, 1), kLongestQueue);
  return Batch(list.jobs, matcher, queue_length).run() && list.unpaired.empty();
}

}  // namespace app
}  // namespace cstereo
