// The view in a browser: one page, and what it asks for.
//
//     GET /                         the page
//     GET /controls                 the option table
//     GET /state?view=&x=&y=        figures, health, the distance at the pointer, and the settings
//     GET /picture.jpg?view=        the latest frame; 204 until one has the outputs that it needs
//     GET /settings.yaml            a settings file
//     PUT /settings/NAME            a new value, spelt as in a settings file
//
// The program hands over each Frame, which copies no pixel. All other work is done on the server's
// thread, and only when a viewer asks for it.
#pragma once

#include <mutex>

#include "apps/cstereo/live/web/pictures.h"
#include "apps/cstereo/live/web/server.h"
#include "apps/cstereo/live/web/state.h"

namespace cstereo {
namespace web {

class View {
 public:
  /// Makes a change to the options and returns those that are then in force, or throws to refuse
  /// it. It is called on the server's thread, and never before the first Frame, since not all can
  /// be checked without an image.
  using Apply = std::function<Options(const std::function<void(Options&)>&)>;

  /// `options` are those in force, which from now on only the viewers change.
  View(const Access& access, Options options, Apply apply);

  const std::string& url() const { return server_.url(); }

  /// The outputs that Frames should have for those who are watching: none, if nobody is.
  unsigned outputs() const;

  /// `frame` has a disparity map. It is null if there is no new one.
  void show(const Frame* frame, std::string statistics, double silent_s);

 private:
  using Lock = std::lock_guard<std::mutex>;

  Response answer(const Request& request);
  Response change(const std::string& name, const std::string& value);
  Shown watch(const Request& request);

  // The server's thread alone uses these three.
  Options options_;
  const Apply apply_;
  Pictures pictures_;

  mutable std::mutex mutex_;  // Guards the next two, and is held only to copy them.
  Shown shown_;
  std::array<Clock::time_point, kPictures> watched_until_{};

  Server server_;  // Last, so that its thread is the first to go.
};

}  // namespace web
}  // namespace cstereo
