// Calibrating a rig from pairs of images of a board: a chessboard, a grid of circles or a ChArUco
// board.
//
//     std::vector<cstereo::BoardView> views;
//     for (...) views.push_back({find_corners(left, board), find_corners(right, board)});
//     cstereo::Rig rig = cstereo::solve_rig(views, board, width, height).rig;
//
// An impossible Board throws OptionError.
#pragma once

#include <string>
#include <vector>

#include "cstereo/api.h"
#include "cstereo/calibration.h"
#include "cstereo/image.h"

namespace cstereo {

/// What is printed on a board, with the meaning of Board's columns and rows.
enum class Pattern {
  Chessboard,         ///< Inner corners, where four squares meet: one fewer than the squares.
  Circles,            ///< Circles, dark on light or light on dark.
  AsymmetricCircles,  ///< The circles of one row, and the rows. Every other row is shifted.
  Charuco,  ///< Squares. The markers may be of any of OpenCV's dictionaries, from number 0.
};

/// "chessboard", "circles", "asymmetric-circles" or "charuco".
CSTEREO_API const char* to_string(Pattern pattern);

struct Board {
  int columns = 9, rows = 6;  ///< 3 to 50.
  /// A square's side, or the distance between two rows of circles, as measured on the print.
  /// Below 1.
  double square_m = 0.025;
  Pattern pattern = Pattern::Chessboard;
};

/// Also throws for a ChArUco board if OpenCV was built without markers.
CSTEREO_API void validate(const Board& board);

/// A one-page PDF of the board at its true size, on A4 if it fits.
CSTEREO_API std::string board_pdf(const Board& board);

/// A board's inner corners or circles' centres, row by row from any of its ends. Empty if the board
/// was not found. A ChArUco board's begin by marker 0, and those that were not seen are NaN.
using Corners = std::vector<SourcePoint>;

/// A thorough search also finds a chessboard that is small, soft or unevenly lit. It takes about
/// ten times as long to give up where there is none.
enum class Search { Quick, Thorough };

/// Finds the board in a host image, to a fraction of a pixel. All of it must show, unless it is a
/// ChArUco board.
CSTEREO_API Corners find_corners(const InputImage& image, const Board& board,
                                 Search effort = Search::Thorough);

/// Counts the inner corners of a chessboard, into `board`'s columns and rows. Returns false, and
/// changes nothing, unless the host image shows one with all of its edges.
CSTEREO_API bool find_board_size(const InputImage& image, Board* board);

/// The board as both cameras saw it at one moment. The two lists may start from different ends.
struct BoardView {
  Corners left, right;
};

/// How well a solved rig explains a view, or all the views that it kept. NaN where unknown.
struct ViewFit {
  double reprojection_px = 0;  ///< RMS distance of the corners from where the rig puts them.
  double row_error_px = 0;     ///< Mean difference of rows, of the corners in the rectified image.
  std::string dropped;         ///< Why the view was not used; empty if it was.
};

struct SolvedRig {
  Rig rig;
  std::vector<ViewFit> views;  ///< In the order given.
  ViewFit overall;
  Notes notes;
};

/// Solves both cameras and their pose together, dropping the views that disagree with the rest.
/// Throws Error if fewer than 3 remain, or if they do not determine a rig.
///
/// Every lens model is solved, and the one that best predicts views which it was not fitted to is
/// taken. Beyond the boards, each camera's trusted_angle_rad ends its field where the models that
/// fit the boards disagree. If left and right are the other way round, the rig is `swapped`.
CSTEREO_API SolvedRig solve_rig(const std::vector<BoardView>& views, const Board& board, int width,
                                int height);

/// The same for a lens whose model is known.
CSTEREO_API SolvedRig solve_rig(const std::vector<BoardView>& views, const Board& board, int width,
                                int height, Lens lens);

/// Picks from a video the views worth solving: those where the board is held still, so that blur
/// and unsynchronised shutters do no harm, and somewhere new.
class CSTEREO_API ViewCollector {
 public:
  enum class Verdict { NoBoard, Moving, Repeat, Taken };

  /// `width` is the images'. With `need_still` false, a moving board is taken too.
  ViewCollector(const Board& board, int width, bool need_still = true);

  /// Judges the next frame.
  Verdict offer(const BoardView& view);

  const std::vector<BoardView>& views() const { return views_; }

 private:
  Board board_;
  int width_;
  bool need_still_;
  BoardView previous_;
  std::vector<BoardView> views_;
};

}  // namespace cstereo
