// The last stage, on the main thread: the window and its keys, the terminal, the overlay video,
// and what the browser is shown.
#pragma once

#include <deque>
#include <functional>
#include <future>
#include <string>
#include <vector>

#include "apps/cstereo/common/window.h"
#include "apps/cstereo/live/matching.h"
#include "apps/cstereo/live/screen.h"
#include "apps/cstereo/live/statistics.h"
#include "apps/web/view.h"
#include "cstereo/video_writer.h"

namespace cstereo {
namespace app {
namespace live {

using display::Captions;
using display::View;
using display::Window;

class Display {
 public:
  struct Parts {
    Window* window = nullptr;  ///< Each of these three is null if there is none.
    VideoWriter* video = nullptr;
    web::View* browser = nullptr;
    bool prints_status = false;  ///< Otherwise the terminal speaks only until the first result.
    display::Screen screen;
    std::string snapshot_folder = ".";
    bool two_sources = false;
  };

  Display(Parts parts, Matching& matching);

  /// Shows `result`, if not null, and answers the keys. Returns the result that it has done with.
  std::unique_ptr<Result> step(std::unique_ptr<Result> result);

  const display::Statistics& statistics() const { return statistics_; }

 private:
  struct Key {
    std::string letters, name, help;
    std::function<void(char)> press;
  };
  std::vector<Key> make_keys();
  void change(const Matching::Change& edit);
  void say_answers();
  void toggle_pause();
  void snapshot();
  void say(const std::string& message);

  bool take_input();
  Captions captions(const SourceState& source) const;
  void write_video(const SourceState& source, bool is_new);
  void show_in_browser(const SourceState& source, bool is_new);
  void print_status(const SourceState& source) const;

  Parts parts_;
  Matching& matching_;
  const std::vector<Key> keys_;
  display::Statistics statistics_;
  std::unique_ptr<Result> shown_;
  std::deque<std::future<Options>> changes_;  // Those that keys asked for, until they are answered.
  std::string message_;
  Clock::time_point message_time_, drawn_time_, printed_time_;
  bool paused_ = false, helping_ = false;
  cv::Size video_size_;
  cv::Mat video_frame_;
};

}  // namespace live
}  // namespace app
}  // namespace cstereo
