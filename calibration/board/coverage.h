// Where in an image the board has been, in the cells of a coarse grid.
#pragma once

#include <bitset>
#include <opencv2/core/core.hpp>

#include "cstereo/chessboard.h"

namespace cstereo {

class Coverage {
 public:
  static constexpr int kColumns = 8, kRows = 6;

  explicit Coverage(const cv::Size& image) : image_(image) {}

  void add(const Corners& corners) {
    for (const SourcePoint& corner : corners) {
      const double x = corner.x * kColumns / image_.width, y = corner.y * kRows / image_.height;
      const bool inside = x >= 0 && x < kColumns && y >= 0 && y < kRows;  // An unseen one is NaN.
      if (inside) cells_.set(cvFloor(y) * kColumns + cvFloor(x));
    }
  }

  bool has(int column, int row) const { return cells_.test(row * kColumns + column); }
  double share() const { return static_cast<double>(cells_.count()) / (kColumns * kRows); }

 private:
  cv::Size image_;
  std::bitset<kColumns * kRows> cells_;
};

}  // namespace cstereo
