// Two bounded queues of futures stand either side of the matcher. A job's failure at any step
// travels in its future to the end of the line, so that the messages keep their order.
#include "apps/cstereo/match/batch.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <deque>
#include <functional>
#include <future>
#include <map>
#include <thread>

#include "apps/cstereo/match/inputs.h"
#include "lib/base/strings.h"
#include "lib/io/files.h"
#include "lib/pipeline/overlay/scene_range.h"

namespace cstereo {
namespace app {
namespace {

// A queued pair holds its images, and a Jetson has little memory to spare.
constexpr int kLongestQueue = 8;

constexpr std::ptrdiff_t kMostSamples = 5;

constexpr int kBarWidth = 24;
constexpr double kSecondsBetweenLines = 5;

template <typename Result>
std::future<Result> take_first(std::deque<std::future<Result>>& queue) {
  std::future<Result> first = std::move(queue.front());
  queue.pop_front();
  return first;
}

template <typename Value>
Value take(std::map<const Job*, Value>& values, const Job* job) {
  Value value = std::move(values.at(job));
  values.erase(job);
  return value;
}

template <typename Result>
bool is_ready(const std::future<Result>& result) {
  return result.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

// `error` may be null.
std::future<void> ended_with(const std::exception_ptr& error) {
  std::promise<void> promise;
  error ? promise.set_exception(error) : promise.set_value();
  return promise.get_future();
}

class Batch {
 public:
  Batch(const std::vector<Job>& jobs, const TaskList& list, PairMatcher& matcher,
        std::size_t queue_length)
      : jobs_(jobs), list_(list), matcher_(matcher), queue_length_(queue_length) {}

  bool run() {
    show_progress();
    for (const Task& task : list_.tasks) {
      if (!disk_full_.empty()) break;
      read_ahead();
      match(task);
      while (!writing_.empty() && (writing_.size() > queue_length_ || is_ready(writing_.front()))) {
        finish_first();
      }
    }
    receive();
    finish_all();
    summarise();
    if (!disk_full_.empty()) throw Error(disk_full_ + "; make room and run this again to finish");
    return matched_ == list_.wanted;
  }

 private:
  void start_reading(const Job& job) {
    if (reading_.count(&job) > 0 || sampled_.count(&job) > 0) return;
    std::future<ImagePair> images = std::async(std::launch::async, read_unless_large, job);
    reading_[&job] = std::move(images);
  }

  void read_ahead() {
    while (reading_.size() < queue_length_ && next_to_read_ < list_.tasks.size()) {
      start_reading(*list_.tasks[next_to_read_++].job);
    }
  }

  std::future<ImagePair> take_images(const Job& job) {
    start_reading(job);
    return take(reading_, &job);
  }

  // A GPU gets this pair while it finishes the last, unless that would keep the last one waiting.
  void match(const Task& task) {
    const Job& job = *task.job;
    if (job.has_overlay() && job.sequence != coloured_) fit_colours(job);
    if (sampled_.count(&job) > 0) {
      receive();
      return write(task, [&] { return take(sampled_, &job); });
    }
    std::future<ImagePair> images = take_images(job);
    read_ahead();
    if (in_flight_ && !(matcher_.wait_until_nearly_done() && is_ready(images))) receive();
    try {
      matcher_.submit(job, images.get(), task.replay);
    } catch (const std::exception&) {
      receive();
      return fail(task);
    }
    receive();
    in_flight_ = &task;
  }

  // The colours of a sequence's overlays span the maps of a few of its pairs, which are the same in
  // every shard and every rerun. A pair that is a sequence by itself has no need of samples.
  void fit_colours(const Job& job) {
    receive();
    sampled_.clear();
    colours_ = {};
    coloured_ = job.sequence;
    const Job *first = &job, *end = first + 1;
    while (first != jobs_.data() && first[-1].sequence == job.sequence) --first;
    while (end != jobs_.data() + jobs_.size() && end->sequence == job.sequence) ++end;
    const std::ptrdiff_t pairs = end - first, count = pairs > 1 ? std::min(pairs, kMostSamples) : 0;
    const auto nth = [=](std::ptrdiff_t i) { return first + (2 * i + 1) * pairs / (2 * count); };
    for (std::ptrdiff_t i = 0; i < count; ++i) {
      if (i + 1 < count) start_reading(*nth(i + 1));
      sample(*nth(i));
    }
  }

  // The frame is kept for its pair's turn, unless that pair's result depends on earlier ones.
  void sample(const Job& job) {
    try {
      matcher_.submit(job, take_images(job).get());
      const Frame frame = matcher_.receive(job);
      colours_.include(paint::range_of(frame.disparity));
      if (!matcher_.remembers()) sampled_[&job] = frame;
    } catch (const CudaError&) {
      finish_all();
      throw;
    } catch (const std::exception&) {
      // A bad pair is named when its turn comes.
    }
    if (matcher_.remembers()) matcher_.start_afresh();
  }

  ViewStyle style_of(const Job& job, const Frame& frame) const {
    const bool own = job.has_overlay() && colours_.empty();
    return (own ? paint::range_of(frame.disparity) : colours_).applied_to(style_for(frame));
  }

  // Starts writing the pair that is in flight, if there is one.
  void receive() {
    if (!in_flight_) return;
    const Task& task = *in_flight_;
    in_flight_ = nullptr;
    write(task, [&] { return matcher_.receive(*task.job); });
  }

  void write(const Task& task, const std::function<Frame()>& take_frame) {
    const Job& job = *task.job;
    try {
      const Frame frame = take_frame();
      if (task.replay) return writing_.push_back(ended_with(nullptr));
      // After a gap that a rerun may close, a result is not what its fingerprint says.
      const std::string fingerprint = job.sequence == with_gap_ ? "" : task.fingerprint;
      writing_.push_back(std::async(std::launch::async, write_results, job, frame,
                                    style_of(job, frame), fingerprint));
    } catch (const std::exception&) {
      fail(task);
    }
  }

  // Within the handler of the task's exception. A fault of the GPU ends the run.
  void fail(const Task& task) {
    try {
      throw;
    } catch (const CudaError&) {
      finish_all();
      throw;
    } catch (const std::exception&) {
      matcher_.note_gap();
      if (matcher_.remembers()) with_gap_ = task.job->sequence;
      writing_.push_back(ended_with(std::current_exception()));
    }
  }

  void finish_first() {
    const Task& task = list_.tasks[next_to_finish_++];
    try {
      take_first(writing_).get();
      if (!task.replay) ++matched_;
    } catch (const support::DiskFull& error) {
      if (disk_full_.empty()) disk_full_ = error.what();
    } catch (const std::bad_alloc&) {
      skip(task, "out of memory");
    } catch (const std::exception& error) {
      skip(task, error.what());
    }
    show_progress();
  }

  void finish_all() {
    while (!writing_.empty()) finish_first();
  }

  static void skip(const Task& task, const std::string& reason) {
    const std::string& map = task.job->outputs.begin()->second;
    const bool stale = !task.replay && support::exists(map);
    report("skipped " + task.job->inputs.left + ": " + reason +
           (stale ? "; " + map + " is from an earlier run" : ""));
  }

  double elapsed_s() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  // A bar on a terminal, and in a log a plain line every few seconds.
  void show_progress() {
    const std::size_t done = next_to_finish_, total = list_.tasks.size();
    const double now_s = elapsed_s();
    std::string line = std::to_string(done) + "/" + std::to_string(total) + " pairs";
    if (done > 0) {
      const int left_s = static_cast<int>(now_s / done * (total - done));
      char rest[64];
      std::snprintf(rest, sizeof rest, ", %.1f a second, %d:%02d left", done / now_s, left_s / 60,
                    left_s % 60);
      line += rest;
    }
    if (stderr_is_terminal() && total > 0) {
      // The cursor goes back to the start of the line, where report() erases the bar.
      const std::string bar(kBarWidth * done / total, '#');
      std::fprintf(stderr, "[%-*s] %s\033[K\r", kBarWidth, bar.c_str(), line.c_str());
    } else if (now_s - logged_at_s_ >= kSecondsBetweenLines && done < total) {
      logged_at_s_ = now_s;
      report(line);
    }
  }

  void summarise() const {
    report("matched " + std::to_string(matched_) + " of " + std::to_string(list_.wanted) +
           " pairs in " + text::fixed(elapsed_s(), 1) + " s" +
           (list_.kept > 0 ? ", and kept " + std::to_string(list_.kept) : ""));
  }

  const std::vector<Job>& jobs_;
  const TaskList& list_;
  PairMatcher& matcher_;
  std::size_t queue_length_, next_to_read_ = 0, next_to_finish_ = 0, matched_ = 0;
  std::map<const Job*, std::future<ImagePair>> reading_;
  std::map<const Job*, Frame> sampled_;
  const Task* in_flight_ = nullptr;
  std::deque<std::future<void>> writing_;
  std::shared_ptr<const DataSet::Sequence> with_gap_, coloured_;
  paint::Range colours_;  // Of the overlays of `coloured_`.
  std::string disk_full_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double logged_at_s_ = 0;
};

}  // namespace

bool match_all(const std::vector<Job>& jobs, const TaskList& list, PairMatcher& matcher,
               int threads) {
  if (threads == 0) threads = static_cast<int>(std::thread::hardware_concurrency());
  return Batch(jobs, list, matcher, std::min(std::max(threads, 1), kLongestQueue)).run();
}

}  // namespace app
}  // namespace cstereo
