#include "lib/capture/supervisor.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "lib/base/passwords.h"
#include "lib/base/strings.h"
#include "lib/capture/receiver.h"
#include "lib/capture/recording.h"
#include "lib/capture/timeline.h"
#include "lib/pipeline/health/sample_grid.h"

namespace cstereo {
namespace capture {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kPoll(20), kRetryPause(500);

// A camera's first frame waits for its exposure to settle, and a stream's for a key frame.
constexpr double kStartAllowanceS = 7;

class Supervisor {
 public:
  Supervisor(const Source& source, int side, const CaptureOptions& options, PairQueue& queue)
      : source_(source), side_(side), options_(options), queue_(queue) {}

  void run() {
    for (;;) {
      // Declared out here so that a fault is told before the pipeline is stopped, which may block.
      std::unique_ptr<Receiver> receiver;
      try {
        if (source_.kind == Source::Kind::Recording) return replay();
        if (source_.kind == Source::Kind::Folder) return play_folder();
        receiver.reset(new Receiver(source_, options_, handlers()));
        return follow(*receiver);
      } catch (const std::exception& error) {
        if (!should_reopen(error)) return;
      }
      receiver.reset();
      abandoned_ = false;
      if (queue_.wait_for_close(kRetryPause)) return;
    }
  }

 private:
  using Lock = std::lock_guard<std::mutex>;
  enum class Link { Up, Silent, Lost };

  void tell(const std::string& news) {
    if (!news.empty()) queue_.notify(source_.label + ": " + news);
  }

  Receiver::Handlers handlers() {
    Receiver::Handlers handlers;
    handlers.on_frame = [this](VideoFrame frame, std::int64_t now_ns) {
      take(std::move(frame), now_ns);
    };
    handlers.on_damage = [this] {
      queue_.count(&CaptureCounts::damaged);
      if (!damage_told_.exchange(true))
        tell("data was lost; damaged frames are dropped and counted");
    };
    handlers.on_mode = [this](const std::string& mode) {
      if (mode != mode_) tell("using " + mode);
      mode_ = mode;
    };
    return handlers;
  }

  // A sensor's noise makes each frame differ from the last. A device that has only ever shown one
  // picture may be a virtual one, so it has the stall limit to show another.
  bool is_stuck(const VideoFrame& frame) {
    if (options_.allow_repeats || frame.may_repeat) return false;
    if (frame.image.memory == Memory::Device) return false;  // The Pipeline finds their stalls.
    grid_.sample(frame.image);
    if (grid_.repeats() == 0) last_change_ = Clock::now();
    if (grid_.repeats() < 2 || grid_.contrast(grid_.bits()).blank()) return false;
    return grid_.has_shown_noise() ||
           (source_.is_device &&
            (grid_.has_changed() || seconds_since(last_change_) > options_.stall_s));
  }

  // On the streaming thread.
  void take(VideoFrame frame, std::int64_t now_ns) {
    const bool stuck = frame.stuck = now_ns >= 0 && is_stuck(frame);
    {
      const Lock lock(mutex_);
      if (abandoned_) return;
      stuck_ = stuck;
      if (!stuck) note_arrival(frame);
      live_ = now_ns >= 0;
      worked_ = pushing_ = true;
    }
    tell(timeline_.place(frame, now_ns));
    queue_.push(side_, std::move(frame), now_ns >= 0);
    const Lock lock(mutex_);
    pushing_ = false;
    if (!stuck) last_frame_ = Clock::now();
  }

  void note_arrival(VideoFrame& frame) {
    const bool reconnected = link_ == Link::Lost && worked_;
    if (reconnected) queue_.count(&CaptureCounts::reconnections);
    if (link_ != Link::Up) tell(reconnected ? "reconnected" : "frames arrive");
    frame.after_cut = frame.after_cut || reconnected;
    link_ = Link::Up;
  }

  void replay() {
    RecordingReader reader(source_.location);
    for (VideoFrame frame; reader.read(frame);) {
      take(std::move(frame), -1);
      if (queue_.wait_for_close(milliseconds(0))) return;
    }
    end(reader.cut_short() ? "it was cut short, and has played up to its last whole pair" : "");
  }

  // A pair that cannot be read costs only itself.
  void play_folder() {
    const FolderReader read = options_.open_folder(source_.location);
    while (!queue_.wait_for_close(milliseconds(0))) {
      FolderFrame stored;
      try {
        if (!read(stored)) break;
      } catch (const Error& error) {
        queue_.count(&CaptureCounts::damaged);
        tell(std::string("skipped a pair: ") + error.what());
        continue;
      }
      VideoFrame frame;
      frame.image = stored.image;
      frame.pixels = stored.pixels;
      frame.time_ns = stored.time_ns;
      frame.period_ns = stored.period_ns;
      frame.capture_time_ns = stored.capture_time_ns;
      take(std::move(frame), -1);
    }
    end("");
  }

  void follow(Receiver& receiver) {
    const Clock::time_point opened = Clock::now();
    while (!receiver.wait_for_end(kPoll)) {
      if (queue_.wait_for_close(milliseconds(0))) return;
      check_silence(opened);
    }
    if (source_.kind == Source::Kind::Camera) throw Unavailable("the stream ended");
    end(live_ ? "the stream ended" : "");
  }

  void end(const std::string& news) {
    const Lock lock(mutex_);
    if (!worked_ || link_ == Link::Lost) throw Error("it ended without a frame");
    tell(news);
    queue_.end(side_);
  }

  void check_silence(Clock::time_point opened) {
    const Lock lock(mutex_);
    if (pushing_) return;  // A file that waits for its reader is not silent.
    const double limit_s =
        last_frame_ > opened ? options_.stall_s : options_.stall_s + kStartAllowanceS;
    if (seconds_since(std::max(last_frame_, opened)) < limit_s) return;
    const std::string news = (stuck_ ? "stalled, sending one frame for " : "no frame for ") +
                             text::rounded(limit_s, 6) + " s";
    if (live_) throw Error(news);
    if (link_ == Link::Up) tell(news + "; still waiting");
    if (link_ == Link::Up) link_ = Link::Silent;
  }

  // A source that never worked is more likely misspelt than unplugged, so it is tried again only if
  // there is a limit to the wait.
  bool should_reopen(const std::exception& error) {
    const std::string fault = support::without_passwords(error.what(), source_.given);
    const Lock lock(mutex_);
    pushing_ = false;
    const std::string advice = worked_ ? "" : source_.advice;
    const bool awaited = !worked_ && options_.give_up_s > 0 && source_.kind != Source::Kind::File &&
                         dynamic_cast<const Unavailable*>(&error);
    if (!live_ && !awaited) {
      queue_.fail(source_.label + ": " + fault + advice);
      return false;
    }
    abandoned_ = true;
    queue_.lose(side_);
    if (link_ != Link::Lost)
      tell(fault + advice + (awaited ? "; waiting for it" : "; reconnecting"));
    link_ = Link::Lost;
    return true;
  }

  const Source& source_;
  const int side_;
  const CaptureOptions& options_;
  PairQueue& queue_;
  Timeline timeline_;
  support::SampleGrid grid_;
  Clock::time_point last_change_;
  std::string mode_;
  std::atomic<bool> damage_told_{false};
  // The queues of a failed pipeline go on giving old frames until it is stopped.
  std::atomic<bool> abandoned_{false}, live_{false};

  std::mutex mutex_;  // Guards the rest.
  Link link_ = Link::Up;
  bool worked_ = false, pushing_ = false, stuck_ = false;
  Clock::time_point last_frame_ = Clock::now();
};

}  // namespace

void supervise(const Source& source, int side, const CaptureOptions& options,
               const std::shared_ptr<PairQueue>& queue) {
  Supervisor(source, side, options, *queue).run();
}

}  // namespace capture
}  // namespace cstereo
