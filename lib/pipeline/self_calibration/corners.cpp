#include "lib/pipeline/self_calibration/corners.h"

#include <algorithm>
#include <cmath>

namespace cstereo {
namespace self_calibration {
namespace {

using health::Grey;
using health::kPatchHeight;
using health::kPatchWidth;

constexpr int kMostTopPixels = 48000, kLeastTopSide = 32;
constexpr int kCells = 2 * kPlentyOfCorners, kLeastCellPx = 12;

// The side of the window that a corner is judged in, and the least mean of the squared differences
// across it, in the direction where they are weakest.
constexpr int kWindow = 8;
constexpr double kLeastStrength = 2;

constexpr float kLeastScore = 0.5F;
constexpr float kLeastLead = 0.1F;  // Over the best score elsewhere.
constexpr int kPeakReach = 2;       // How far a peak's own slopes extend.

Image<std::uint8_t> halved(const Grey& image) {
  const int width = image.width / 2;
  Image<std::uint8_t> half(width, image.height / 2);
  for (int y = 0; y < half.height(); ++y) {
    const std::uint8_t *above = image.row(2 * y), *below = image.row(2 * y + 1);
    std::uint8_t* out = &half(0, y);
    for (int x = 0; x < width; ++x) {
      out[x] = (above[2 * x] + above[2 * x + 1] + below[2 * x] + below[2 * x + 1] + 2) / 4;
    }
  }
  return half;
}

// The smaller eigenvalue of the gradients' covariance round a point.
double strength_at(const Grey& image, int x, int y) {
  int xx = 0, xy = 0, yy = 0;
  for (int row = y - kWindow / 2; row < y + kWindow / 2; ++row) {
    const std::uint8_t *above = image.row(row - 1), *here = image.row(row),
                       *below = image.row(row + 1);
    for (int i = x - kWindow / 2; i < x + kWindow / 2; ++i) {
      const int across = here[i + 1] - here[i - 1], down = below[i] - above[i];
      xx += across * across;
      xy += across * down;
      yy += down * down;
    }
  }
  const double spread = std::sqrt(1.0 * (xx - yy) * (xx - yy) + 4.0 * xy * xy);
  return (xx + yy - spread) / (2 * kWindow * kWindow);
}

// The rim of a black margin is a strong feature that belongs to no point of the scene.
bool touches_black(const Grey& image, int x, int y) {
  constexpr int kReach = kPatchSide / 2;
  return image(x - kReach, y - kReach) == 0 || image(x + kReach, y - kReach) == 0 ||
         image(x - kReach, y + kReach) == 0 || image(x + kReach, y + kReach) == 0;
}

int clamped(int value, int low, int high) {
  return std::min(std::max(value, low), high);
}

health::Band band_of(const Pyramid& image) {
  const Grey top = image.level(image.top());
  return {top, 0, top.height - kPatchHeight};
}

}  // namespace

Pyramid::Pyramid(const Grey& image) : image_(image) {
  for (Grey last = image; last.width * last.height > kMostTopPixels &&
                          std::min(last.width, last.height) >= 2 * kLeastTopSide;
       last = halvings_.back().view()) {
    halvings_.push_back(halved(last));
  }
}

std::vector<Corner> find_corners(const Pyramid& image) {
  const int level = std::max(image.top() - 1, 0), margin = kPatchSide / 2 + 2, step = kWindow / 2;
  const Grey grey = image.level(level);
  const int width = grey.width - 2 * margin, height = grey.height - 2 * margin;
  if (std::min(width, height) < kLeastCellPx) return {};
  const double cell = std::max<double>(std::sqrt(1.0 * width * height / kCells), kLeastCellPx);
  const int columns = static_cast<int>(width / cell), rows = static_cast<int>(height / cell);
  std::vector<Corner> corners;
  for (int i = 0; i < columns * rows; ++i) {
    const int column = i % columns, row = i / columns;
    Corner best = {0, 0};
    double most = kLeastStrength;
    for (int y = row * height / rows; y < (row + 1) * height / rows; y += step) {
      for (int x = column * width / columns; x < (column + 1) * width / columns; x += step) {
        const double strength = strength_at(grey, margin + x, margin + y);
        if (strength <= most || touches_black(grey, margin + x, margin + y)) continue;
        best = {(margin + x) << level, (margin + y) << level};
        most = strength;
      }
    }
    if (most > kLeastStrength) corners.push_back(best);
  }
  return corners;
}

CornerSearch::CornerSearch(const Pyramid& from, const Pyramid& to, const Rect& shifts)
    : from_(from), to_(to), shifts_(shifts), from_band_(band_of(from)), to_band_(band_of(to)) {}

bool CornerSearch::search_top_level(const Corner& corner, Shift& shift) const {
  const int scale = 1 << from_.top();
  const int last_x = to_band_.last_x(), last_y = to_.level(to_.top()).height - kPatchHeight;
  const int x = clamped(corner.x / scale - kPatchWidth / 2, 0, last_x);
  const int y = clamped(corner.y / scale - kPatchHeight / 2, 0, last_y);
  // Rows of whole vectors are much the quickest, so the search is widened, and moved at the edges.
  const int columns = std::min((shifts_.width / scale + 8) / 8 * 8, last_x + 1);
  const int left = clamped(x + shifts_.x / scale, 0, last_x + 1 - columns),
            right = left + columns - 1;
  const int top = std::max(y + shifts_.y / scale, 0);
  const int bottom = std::min(y + (shifts_.y + shifts_.height) / scale, last_y);

  std::vector<float> scores;
  for (int row = top; row <= bottom; ++row) {
    const std::vector<float> along = to_band_.correlate(from_band_, x, y, left, right, row);
    scores.insert(scores.end(), along.begin(), along.end());
  }
  const int peak = std::max_element(scores.begin(), scores.end()) - scores.begin();
  if (scores[peak] < kLeastScore) return false;
  const float rival = scores[peak] - kLeastLead;
  for (int i = 0; i < static_cast<int>(scores.size()); ++i) {
    if (scores[i] > rival && (std::abs(i % columns - peak % columns) > kPeakReach ||
                              std::abs(i / columns - peak / columns) > kPeakReach)) {
      return false;
    }
  }
  const int found_x = left + peak % columns, found_y = top + peak / columns;
  shift = {1.0 * scale * (found_x - x), 1.0 * scale * (found_y - y), 0, 0};
  return shift.x_px >= shifts_.x && shift.x_px <= shifts_.x + shifts_.width;
}

// In a noisy or blurred image the finest levels may show too little, and a coarser one's result
// stands.
bool CornerSearch::find(const Corner& corner, Shift& shift) const {
  if (!search_top_level(corner, shift)) return false;
  const int first = std::max(from_.top() - 1, 0);
  for (int level = first; level >= 0; --level) {
    const double scale = 1 << level;
    Shift finer = {shift.x_px / scale, shift.y_px / scale, shift.shear, 0};
    if (!refine(from_.level(level), (corner.x >> level) - kPatchSide / 2,
                (corner.y >> level) - kPatchSide / 2, to_.level(level), finer)) {
      return level != first;
    }
    shift = {finer.x_px * scale, finer.y_px * scale, finer.shear,
             finer.y_variance_px2 * scale * scale};
  }
  return true;
}

}  // namespace self_calibration
}  // namespace cstereo
