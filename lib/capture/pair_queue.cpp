#include "lib/capture/pair_queue.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace cstereo {
namespace capture {
namespace {

constexpr std::size_t kReadAhead = 2;    // Pairs of a file.
constexpr std::size_t kMostWaiting = 8;  // Frames by which one camera may lead the other.
constexpr std::size_t kMostNotices = 64;

}  // namespace

PairQueue::PairQueue(const CaptureOptions& options, const CaptureCounts& counts)
    : options_(options), sides_(options.sources.size()) {
  summary_.counts = counts;
}

void PairQueue::push(int side, VideoFrame frame, bool live) {
  Lock lock(mutex_);
  if (started_ && live != summary_.live) {
    lock.unlock();
    return fail("a live source cannot be paired with a file");
  }
  started_ = true;
  summary_.live = live;
  summary_.may_stall_unseen =
      live && frame.image.memory == Memory::Device && !frame.may_repeat && !options_.allow_repeats;
  Side& own = sides_[side];
  changed_.wait(
      lock, [&] { return closed_ || live || (ready_.size() < kReadAhead && own.waiting.empty()); });
  if (closed_ || !failure_.empty()) return;
  if (side == 0) summary_.period_ns = frame.period_ns;
  try {
    if (sides_.size() == 1) {
      if (!frame.stuck) offer(split(frame, options_.layout, options_.views, options_.swap));
    } else {
      own.waiting.push_back(std::move(frame));
      if (own.waiting.size() > kMostWaiting) discard_oldest(own);
      pair_up();
    }
  } catch (const Error& error) {
    failure_ = error.what();
  }
  changed_.notify_all();
}

// Times only increase, so a frame that is too old for the other side's oldest can never be paired.
void PairQueue::pair_up() {
  std::deque<VideoFrame>& lefts = sides_[0].waiting;
  std::deque<VideoFrame>& rights = sides_[1].waiting;
  while (!lefts.empty() && !rights.empty()) {
    const VideoFrame &left = lefts.front(), &right = rights.front();
    // The tenth over a half keeps jitter from starving cameras that run half a period apart.
    const double limit_ns = options_.max_skew_ms > 0
                                ? options_.max_skew_ms * 1e6
                                : 0.55 * std::min(left.period_ns, right.period_ns);
    const std::int64_t skew_ns = right.time_ns - left.time_ns;
    if (std::llabs(skew_ns) > limit_ns) {
      discard_oldest(sides_[skew_ns > 0 ? 0 : 1]);
      note_mismatch(skew_ns);
      continue;
    }
    if (!sizes_agree(left, right)) {
      for (Side& side : sides_) discard_oldest(side);
      continue;
    }
    // One stuck camera is left for a Pipeline to name, pair by pair.
    if (!left.stuck || !right.stuck) offer(join(left, right));
    lefts.pop_front();
    rights.pop_front();
    mismatched_ = mismatch_told_ = false;
  }
}

// Two cameras that change their mode never do so on the same frame.
bool PairQueue::sizes_agree(const VideoFrame& left, const VideoFrame& right) {
  const std::string mismatch = size_mismatch(left, right);
  if (!mismatch.empty() && (!summary_.live || offered_ns_ < 0)) throw Error(mismatch);
  if (!mismatch.empty() && mismatch != size_mismatch_) {
    add_notice(mismatch + "; waiting for them to agree");
  }
  size_mismatch_ = mismatch;
  return mismatch.empty();
}

void PairQueue::discard_oldest(Side& side) {
  cut_pending_ = cut_pending_ || side.waiting.front().after_cut;
  side.waiting.pop_front();
  ++summary_.counts.unpaired;
}

void PairQueue::note_mismatch(std::int64_t skew_ns) {
  if (!mismatched_) mismatched_since_ = Clock::now();
  mismatched_ = true;
  if (mismatch_told_ || seconds_since(mismatched_since_) < options_.stall_s) return;
  mismatch_told_ = true;
  add_notice("both sources deliver, but no frames are near enough in time to pair: the last were " +
             std::to_string(std::llabs(skew_ns) / 1000) + " microseconds apart");
}

void PairQueue::offer(CapturedPair pair) {
  if (summary_.live && !ready_.empty()) {
    cut_pending_ = cut_pending_ || ready_.front().after_cut;
    ready_.pop_front();
    ++summary_.counts.dropped;
  }
  // A file's gaps are no cuts: those in a recording may be pairs that a slow matcher dropped.
  if (summary_.live && is_gap(pair.time_ns - offered_ns_, summary_.period_ns)) cut_pending_ = true;
  offered_ns_ = pair.time_ns;
  pair.after_cut = pair.after_cut || cut_pending_;
  cut_pending_ = false;
  ready_.push_back(std::move(pair));
}

void PairQueue::lose(int side) {
  const Lock lock(mutex_);
  while (!sides_[side].waiting.empty()) discard_oldest(sides_[side]);
  summary_.counts.dropped += ready_.size();
  ready_.clear();
  cut_pending_ = true;
  mismatched_ = false;
}

void PairQueue::end(int side) {
  const Lock lock(mutex_);
  sides_[side].ended = true;
  changed_.notify_all();
}

void PairQueue::count(std::uint64_t CaptureCounts::*counter) {
  const Lock lock(mutex_);
  ++(summary_.counts.*counter);
}

void PairQueue::notify(const std::string& notice) {
  const Lock lock(mutex_);
  add_notice(notice);
}

void PairQueue::add_notice(const std::string& notice) {
  if (notices_.size() == kMostNotices) notices_.erase(notices_.begin());
  notices_.push_back(notice);
  changed_.notify_all();
}

void PairQueue::fail(const std::string& message) {
  const Lock lock(mutex_);
  if (failure_.empty()) failure_ = message;
  changed_.notify_all();
}

void PairQueue::close() {
  const Lock lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

bool PairQueue::wait_for_close(std::chrono::milliseconds timeout) {
  Lock lock(mutex_);
  return changed_.wait_for(lock, timeout, [this] { return closed_; });
}

// One side has run dry. A file's partner is heard out, to learn whether it is the longer.
bool PairQueue::finished() const {
  const auto dry = [](const Side& side) { return side.ended && side.waiting.empty(); };
  const auto heard = [](const Side& side) { return side.ended || !side.waiting.empty(); };
  if (std::all_of(sides_.begin(), sides_.end(), [](const Side& side) { return side.ended; })) {
    return true;
  }
  return std::any_of(sides_.begin(), sides_.end(), dry) &&
         (summary_.live || std::all_of(sides_.begin(), sides_.end(), heard));
}

void PairQueue::note_leftovers() {
  for (std::size_t side = 0; side < sides_.size(); ++side) {
    if (sides_[side].waiting.empty() && sides_[side].ended) continue;
    add_notice(std::string("the ") + (side == 0 ? "right" : "left") + " source ended first");
    while (!sides_[side].waiting.empty()) discard_oldest(sides_[side]);
  }
}

Capture::Status PairQueue::pop(CapturedPair& pair, Clock::time_point deadline) {
  Lock lock(mutex_);
  changed_.wait_until(lock, deadline, [this] {
    return closed_ || !ready_.empty() || !failure_.empty() || !notices_.empty() || finished();
  });
  if (!ready_.empty()) {
    pair = std::move(ready_.front());
    ready_.pop_front();
    changed_.notify_all();
    return Capture::Status::Pair;
  }
  if (!notices_.empty()) return Capture::Status::Timeout;
  if (closed_) return Capture::Status::End;
  if (!failure_.empty()) throw Error(failure_);
  if (!finished()) return Capture::Status::Timeout;
  note_leftovers();
  closed_ = true;
  changed_.notify_all();
  return Capture::Status::End;
}

std::vector<std::string> PairQueue::take_notices() {
  const Lock lock(mutex_);
  std::vector<std::string> notices;
  notices.swap(notices_);
  return notices;
}

PairQueue::Summary PairQueue::summary() const {
  const Lock lock(mutex_);
  return summary_;
}

}  // namespace capture
}  // namespace cstereo
