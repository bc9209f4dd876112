// The two ways in which `calibrate` gets views of the board.
#pragma once

#include "apps/cstereo/common/frame_flags.h"
#include "apps/web/board_page.h"
#include "cstereo/chessboard.h"

namespace cstereo {
namespace app {

/// Here a chessboard may have 0 columns and rows, which are then counted in the images.
inline bool has_size(const Board& board) {
  return board.columns != 0;
}

/// Gives the board its size and returns true, if both images show the same one.
inline bool find_size_in_both(const InputImage& left, const InputImage& right, Board& board) {
  Board first = board, second = board;
  const bool found = find_board_size(left, &first) && find_board_size(right, &second) &&
                     first.columns == second.columns && first.rows == second.rows;
  if (found) board = first;
  return found;
}

struct NamedViews {
  Board board;  ///< With its size.
  std::vector<BoardView> views;
  Strings names;
  int width = 0, height = 0;
};

/// From two folders, or from one that holds left and right images, or `left` and `right` folders.
/// If `framing` splits, each image of the one folder holds a pair. A pair of no use is named.
NamedViews views_from_folders(const Strings& folders, Framing framing, Board board);

struct CameraOptions {
  CaptureOptions capture;
  int views = 25;
  bool headless = false;
  std::string save_folder;  ///< For the images of the views taken, if not empty.
};

/// Collects views until there are enough, the source ends, or the user says so. A `page`
/// takes the window's place, and may be null.
NamedViews views_from_camera(const CameraOptions& options, const Board& board,
                             web::BoardPage* page);

}  // namespace app
}  // namespace cstereo
