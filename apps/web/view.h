// The live view in a browser: one page, and what it asks for. docs/live.md lists the requests.
//
// The program hands over each Frame, which copies no pixel. All other work is done on the server's
// thread, and only when a viewer asks for it. A viewer's pause only holds on to one Frame: the
// program goes on, since a robot may depend on it.
#pragma once

#include <map>
#include <mutex>

#include "apps/web/pictures.h"
#include "apps/web/server.h"
#include "apps/web/state.h"

namespace cstereo {
namespace web {

class View {
 public:
  /// Gives an option a value and returns all the options, or throws to refuse. It is called on the
  /// server's thread, and never before the first Frame, since not all can be checked without one.
  using Apply = std::function<Options(const OptionRow& row, const std::string& value)>;

  View(const Access& access, const Options& options, Apply apply);

  const std::string& url() const { return server_.url(); }

  /// The outputs that the next Frame should have for those who are watching: none, if nobody is. Of
  /// Frames that come quicker than a page can show them, only some need any.
  unsigned outputs() const;

  /// For a program that keeps its own statistics. `frame` is null if there is no new one.
  void show(const Frame* frame, std::string statistics, double silent_s);

  /// For one that does not: the rate, and a silence, are found from the times of these calls.
  void show(const Frame& frame);

  /// Tells of a change that no viewer made.
  void show(const Options& options);

 private:
  using Lock = std::lock_guard<std::mutex>;

  /// A paused viewer's frame, which has the outputs for every view.
  struct Held {
    Shown shown;
    Pictures pictures;
  };

  Response answer(const Request& request);
  Response change(const std::string& name, const std::string& value);
  Response hold();
  Response state(const Request& request);
  Response picture(const Request& request, Picture picture, const char* type);
  Held* held_for(const Request& request);
  Shown watch(unsigned outputs);

  // These two need the lock.
  unsigned watched_outputs() const;
  void take(const Frame& frame);

  // The server's thread alone uses these four.
  const Apply apply_;
  Pictures pictures_;
  std::map<int, Held> held_;
  int holds_ = 0;

  mutable std::mutex mutex_;  // Guards all of these, and is held only to copy them.
  std::map<unsigned, Clock::time_point> watched_until_;  // By the outputs that were asked for.
  Shown shown_;
  Shown whole_;  // The latest that had all the watched outputs, if that is recent.
  Clock::time_point shown_at_, whole_at_;
  Clock::duration step_{0};     // Between the last two frames.
  bool finds_silence_ = false;  // It and the mean period are for a program without statistics.
  double period_s_ = 0;

  Server server_;  // Last, so that its thread is the first to go.
};

}  // namespace web
}  // namespace cstereo
