// Views of the board from a camera or a video.
#include <memory>

#include "apps/cstereo/calibrate/board_preview.h"
#include "apps/cstereo/calibrate/views.h"
#include "apps/cstereo/common/file_set.h"
#include "apps/cstereo/common/signals.h"
#include "apps/cstereo/common/streams.h"
#include "apps/cstereo/common/window.h"
#include "cstereo/io.h"
#include "lib/io/files.h"
#include "lib/io/stretched_grey.h"

namespace cstereo {
namespace app {
namespace {

using display::Window;
using Verdict = ViewCollector::Verdict;

const char* advice_for(Verdict verdict) {
  if (verdict == Verdict::NoBoard) return "show the whole board to both cameras";
  return verdict == Verdict::Moving ? "hold it still" : "move it, and tilt it another way";
}

std::string name_of_view(std::size_t number) {
  return (number < 10 ? "view0" : "view") + std::to_string(number);
}

// Views of an earlier run would be overwritten, or mixed in when the folder is solved.
void prepare_folder(const std::string& folder) {
  if (!support::is_folder(folder)) return support::require_folder_possible(folder);
  if (!list_images(folder).empty())
    throw Error(folder + " already holds images; --save needs a new folder");
  support::require_writable(support::join(folder, name_of_view(1)));
}

void save(const std::string& stem, const CapturedPair& pair) {
  const auto file = [](const std::string& path, const InputImage& image) {
    return support::NewFile{path, encode_image(path, support::stretched_grey(image)), ""};
  };
  support::write_together(
      {file(stem + "_left.png", pair.left), file(stem + "_right.png", pair.right)});
}

class Session {
 public:
  Session(const CameraOptions& options, const Board& board, const InputImage& first)
      : options_(options),
        size_(first.width, first.height),
        board_(board),
        still_(Board(), first.width),
        any_(still_),
        left_(size_),
        right_(size_) {
    if (has_size(board)) start_collecting();
  }

  bool complete() const { return still_.views().size() >= wanted(); }

  // Returns false if the frame cannot belong with the earlier ones.
  bool look_at(const CapturedPair& pair, Window* window, web::BoardPage* page) {
    if (cv::Size(pair.left.width, pair.left.height) != size_) {
      report("the frames changed size; solving the views so far");
      return false;
    }
    const BoardView view = view_in(pair);
    const Verdict verdict = still_.offer(view);
    if (any_.views().size() < wanted()) any_.offer(view);
    const std::size_t count = still_.views().size();
    const std::string progress = std::to_string(count) + " of " + std::to_string(wanted()) +
                                 " views: " + advice_for(verdict);
    if (verdict == Verdict::Taken) {
      left_.add(view.left);
      right_.add(view.right);
      if (!options_.save_folder.empty())
        save(support::join(options_.save_folder, name_of_view(count)), pair);
      if (!complete()) report(progress);
    }
    if (!window && !page) return true;
    const cv::Mat preview = display::draw_preview(pair, view, left_, right_);
    if (window) window->show(display::with_caption(preview, progress + "  (Enter: solve now)"));
    if (page)
      page->show(preview, {count, wanted(), left_.share(), right_.share(), advice_for(verdict)});
    return true;
  }

  // A file of single frames, one a pose, never shows the board twice in one place.
  NamedViews finish(bool source_ended) const {
    NamedViews named;
    named.board = board_;
    named.width = size_.width;
    named.height = size_.height;
    named.views = still_.views();
    if (source_ended && 2 * named.views.size() < any_.views().size()) {
      report("the board was seldom still, so views of it in motion are used too");
      named.views = any_.views();
    }
    if (any_.views().empty())
      throw Error("no frame showed the whole board to both cameras; check --board and --layout");
    for (std::size_t i = 1; i <= named.views.size(); ++i) named.names.push_back(name_of_view(i));
    return named;
  }

 private:
  std::size_t wanted() const { return options_.views; }

  void start_collecting() {
    still_ = ViewCollector(board_, size_.width);
    any_ = ViewCollector(board_, size_.width, false);
  }

  // While the board is away, only some frames are searched thoroughly, so that the preview flows.
  BoardView view_in(const CapturedPair& pair) {
    constexpr int kFramesPerThoroughSearch = 8;
    const bool thorough =
        misses_ < kFramesPerThoroughSearch || misses_ % kFramesPerThoroughSearch == 0;
    const Search effort = thorough ? Search::Thorough : Search::Quick;
    if (!has_size(board_) && thorough && find_size_in_both(pair.left, pair.right, board_))
      start_collecting();
    BoardView view;
    if (has_size(board_))
      view = {find_corners(pair.left, board_, effort), find_corners(pair.right, board_, effort)};
    misses_ = view.left.empty() || view.right.empty() ? misses_ + 1 : 0;
    return view;
  }

  const CameraOptions& options_;
  cv::Size size_;
  Board board_;
  ViewCollector still_, any_;
  Coverage left_, right_;  // By the still views.
  int misses_ = 0;         // Frames in a row without the board.
};

bool asks_to_finish(int key) {
  return key == '\r' || key == '\n' || key == 'q' || key == Window::kEscape;
}

}  // namespace

NamedViews views_from_camera(const CameraOptions& options, const Board& board,
                             web::BoardPage* page) {
  const std::unique_ptr<Window> window(
      options.headless || page ? nullptr
                               : new Window("cstereo calibrate", "add --web 8080, or --headless"));
  if (!options.save_folder.empty()) prepare_folder(options.save_folder);
  support::catch_signals();
  never_wait_for_stderr();
  Capture capture(options.capture);
  std::unique_ptr<Session> session;
  Capture::Status status = Capture::Status::Timeout;
  while (!support::interrupted() && !(window && asks_to_finish(window->poll()))) {
    if (page && page->asked_to_solve()) break;
    CapturedPair pair;
    status = capture.read(pair, std::chrono::milliseconds(50));
    if (status == Capture::Status::End) break;
    if (status == Capture::Status::Timeout) continue;
    if (!session) {
      session.reset(new Session(options, board, pair.left));
      report("hold the board still in one place after another; Ctrl-C solves the views so far");
    }
    if (!session->look_at(pair, window.get(), page) || session->complete()) break;
  }
  if (page) page->show_solving();
  if (!session) throw Error("no frame came from the source");
  return session->finish(status == Capture::Status::End);
}

}  // namespace app
}  // namespace cstereo
