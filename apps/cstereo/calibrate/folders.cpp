// Views of the board from image files.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "apps/cstereo/calibrate/views.h"
#include "cstereo/io.h"
#include "cstereo/opencv.h"
#include "lib/base/in_parallel.h"
#include "lib/base/size_text.h"
#include "lib/base/strings.h"
#include "lib/io/files.h"

namespace cstereo {
namespace app {
namespace {

using Size = std::pair<int, int>;

std::vector<PairFiles> list_frames(const Strings& folders, const Framing& framing) {
  if (folders.size() != 1)
    throw UsageError(framing.splitting_flag + " splits the images of one folder, not two");
  if (framing.layout == FrameLayout::Interleaved)
    throw UsageError("image files cannot be interleaved");
  std::vector<PairFiles> files;
  for (const std::string& name : list_images(folders[0])) {
    files.push_back({support::join(folders[0], name), ""});
  }
  if (files.empty()) throw Error(folders[0] + " holds no images");
  return files;
}

// One folder whose names tell no sides can only hold both cameras' views in each image.
bool holds_whole_frames(const Strings& folders) {
  if (folders.size() != 1 || support::is_folder(support::join(folders[0], "left"))) return false;
  const Strings names = list_images(folders[0]);
  const auto has_side = [](const std::string& name) {
    const std::string lower = text::lower_case(name);
    return lower.find("left") != std::string::npos || lower.find("right") != std::string::npos;
  };
  if (names.empty() || std::any_of(names.begin(), names.end(), has_side)) return false;
  try {
    return list_pairs(folders[0], folders[0]).pairs.empty();
  } catch (const Error&) {
    return true;
  }
}

std::vector<PairFiles> list_partners(Strings folders) {
  const Strings inner = {support::join(folders[0], "left"), support::join(folders[0], "right")};
  if (folders.size() == 1 && support::is_folder(inner[0])) folders = inner;
  const PairListing listing = list_pairs(folders.front(), folders.back());
  for (const std::string& path : listing.unpaired) report("skipped: " + path + " has no partner");
  return listing.pairs;
}

bool shows(const cv::Mat& image, Board board) {
  if (!has_size(board)) return find_board_size(input_of(image), &board);
  try {
    return !find_corners(input_of(image), board).empty();
  } catch (const OptionError&) {
    return false;  // There can be no such board.
  }
}

// The layout under which both halves of one of the first images show the board.
FrameLayout layout_in(std::vector<PairFiles> frames, const Board& board) {
  constexpr std::size_t kMostTried = 5;
  frames.resize(std::min(frames.size(), kMostTried));
  for (const PairFiles& frame : frames) {
    for (const FrameLayout layout : {FrameLayout::SideBySide, FrameLayout::TopBottom}) {
      try {
        Framing framing;
        framing.layout = layout;
        const ImagePair halves = framing.read(frame, true);
        if (shows(halves.left, board) && shows(halves.right, board)) return layout;
      } catch (const Error&) {  // It is named when its turn comes.
      }
    }
  }
  return FrameLayout::SideBySide;
}

// The first size that two pairs show, since in one a hand may hide a row. Without any, the board
// that --print-board makes.
Board counted(Board board, const std::vector<PairFiles>& pairs, const Framing& framing) {
  board.columns = Board().columns;
  board.rows = Board().rows;
  std::set<Size> seen;
  for (const PairFiles& files : pairs) {
    try {
      const ImagePair images = framing.read(files, framing.splits());
      if (find_size_in_both(input_of(images.left), input_of(images.right), board) &&
          !seen.emplace(board.columns, board.rows).second) {
        break;
      }
    } catch (const Error&) {  // It is named when its turn comes.
    }
  }
  return board;
}

// What one pair shows.
struct Finding {
  BoardView view;
  Size size;
  std::string problem;  // Why it could not be read.
};

Finding look_at(const PairFiles& files, const Framing& framing, const Board& board) {
  ImagePair images;
  try {
    images = framing.read(files, framing.splits());
  } catch (const Error& error) {
    return {{}, {}, error.what()};
  }
  return {{find_corners(input_of(images.left), board), find_corners(input_of(images.right), board)},
          {images.left.cols, images.left.rows},
          ""};
}

// The usual slips are to miscount a chessboard, to count a ChArUco board's corners, to count down
// before across, and to leave out the pattern.
[[noreturn]] void explain_no_board(const cv::Mat& image, const Board& board) {
  const auto flags = [&](const Board& b) {
    const bool usual = b.pattern == Pattern::Chessboard && board.pattern == Pattern::Chessboard;
    return (usual ? "" : std::string("--pattern ") + to_string(b.pattern) + " ") + "--board " +
           size_text(b.columns, b.rows);
  };
  const bool chess = board.pattern == Pattern::Chessboard;
  const std::string problem = "no pair shows both cameras a whole " + flags(board) +
                              (chess ? ", which counts inner corners" : "");
  const std::pair<Pattern, int> guesses[] = {{Pattern::Charuco, 0},
                                             {Pattern::Charuco, 1},
                                             {Pattern::Chessboard, 0},
                                             {Pattern::Circles, 0},
                                             {Pattern::AsymmetricCircles, 0}};
  for (const auto& guess : guesses) {
    Board other = board;
    other.pattern = guess.first;
    other.columns += guess.second;
    other.rows += guess.second;
    for (int turn = 0; turn < 2; ++turn, std::swap(other.columns, other.rows)) {
      if (flags(other) != flags(board) && shows(image, other))
        throw Error(problem + "; " + flags(other) + " is there");
    }
  }
  Board plain;
  if (find_board_size(input_of(image), &plain) && flags(plain) != flags(board))
    throw Error(problem + "; " + flags(plain) + " is there");
  throw Error(problem + (chess ? ", one fewer than the squares each way" : ""));
}

}  // namespace

NamedViews views_from_folders(const Strings& folders, Framing framing, Board board) {
  if (!framing.splits() && holds_whole_frames(folders)) {
    framing.layout = layout_in(list_frames(folders, framing), board);
    framing.splitting_flag = "--layout";
    report(std::string("no name says left or right, so each image is taken to hold both views, as "
                       "with --layout ") +
           (framing.layout == FrameLayout::TopBottom ? "top-bottom" : "side-by-side"));
  }
  const std::vector<PairFiles> pairs =
      framing.splits() ? list_frames(folders, framing) : list_partners(folders);
  if (!has_size(board)) board = counted(board, pairs, framing);
  const std::vector<Finding> findings =
      in_parallel(pairs, [&](const PairFiles& files) { return look_at(files, framing, board); });
  std::map<Size, NamedViews> by_size;
  const PairFiles* sample = nullptr;
  bool any_board = false;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const Finding& finding = findings[i];
    if (!finding.problem.empty()) {
      report("skipped: " + finding.problem);
      continue;
    }
    any_board = any_board || (!finding.view.left.empty() && !finding.view.right.empty());
    if (!sample) sample = &pairs[i];
    NamedViews& group = by_size[finding.size];
    group.board = board;
    group.width = finding.size.first;
    group.height = finding.size.second;
    group.views.push_back(finding.view);
    group.names.push_back(support::name_of(pairs[i].left));
  }
  if (!sample) throw Error("none of the pairs could be read");
  if (!any_board) explain_no_board(framing.read(*sample, framing.splits()).left, board);

  using Group = std::pair<const Size, NamedViews>;
  const auto most = std::max_element(
      by_size.begin(), by_size.end(),
      [](const Group& a, const Group& b) { return a.second.views.size() < b.second.views.size(); });
  for (const Group& group : by_size) {
    if (group.first == most->first) continue;
    for (const std::string& name : group.second.names) {
      report("skipped: " + name + " is of another size than most");
    }
  }
  return most->second;
}

}  // namespace app
}  // namespace cstereo
