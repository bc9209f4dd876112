#include "lib/pipeline/sparse/corners.h"

#include <algorithm>
#include <cmath>

#include "lib/base/also_for_avx2.h"

namespace cstereo {
namespace sparse {
namespace {

constexpr int kMostTopPixels = 48000, kLeastTopSide = 32;
constexpr int kCells = 2 * kPlentyOfCorners, kLeastCellPx = 12;

// The side of the window that a corner is judged in, and the least mean of the squared differences
// across it, in the direction where they are weakest.
constexpr int kWindow = 8;
constexpr double kLeastStrength = 2;

constexpr float kLeastScore = 0.5F;

// Every so many corners are sought over all the rows, and enough of them must be found.
constexpr std::size_t kSampleStride = 5, kLeastSample = 8;

// As one word, so that a vector of them needs no shuffle.
std::uint16_t sum_of_two(const std::uint8_t* pixels) {
  std::uint16_t both = 0;
  std::memcpy(&both, pixels, sizeof both);
  return (both & 255) + (both >> 8);
}

CSTEREO_ALSO_FOR_AVX2
Image<std::uint8_t> halved(const Grey& image) {
  const int width = image.width / 2;
  Image<std::uint8_t> half(width, image.height / 2);
  for (int y = 0; y < half.height(); ++y) {
    const std::uint8_t *above = image.row(2 * y), *below = image.row(2 * y + 1);
    std::uint8_t* out = &half(0, y);
    for (int x = 0; x < width; ++x) {
      const std::uint16_t sum = sum_of_two(above + 2 * x) + sum_of_two(below + 2 * x) + 2;
      out[x] = sum / 4;
    }
  }
  return half;
}

// The smaller eigenvalue of the gradients' covariance round a point.
double strength_at(const Grey& image, int x, int y) {
  x -= kWindow / 2;
  y -= kWindow / 2;
  const auto left = square_at<kWindow>(image, x - 1, y),
             right = square_at<kWindow>(image, x + 1, y);
  const auto above = square_at<kWindow>(image, x, y - 1),
             below = square_at<kWindow>(image, x, y + 1);
  int xx = 0, xy = 0, yy = 0;
  for (int i = 0; i < kWindow * kWindow; ++i) {
    const std::int16_t across = right[i] - left[i], down = below[i] - above[i];
    xx += across * across;
    xy += across * down;
    yy += down * down;
  }
  const double spread = std::sqrt(1.0 * (xx - yy) * (xx - yy) + 4.0 * xy * xy);
  return (xx + yy - spread) / (2 * kWindow * kWindow);
}

Rect patch_round(int x, int y) {
  return {x - kPatchSide / 2, y - kPatchSide / 2, kPatchSide, kPatchSide};
}

int clamped(int value, int low, int high) {
  return std::min(std::max(value, low), high);
}

Band band_of(const Pyramid& image) {
  const Grey top = image.level(image.top());
  return {top, 0, top.height - kPatchHeight};
}

class CornerSearch {
 public:
  CornerSearch(const Pyramid& from, const Pyramid& to)
      : from_(from), to_(to), from_band_(band_of(from)), to_band_(band_of(to)) {}

  // In a noisy or blurred image the finest levels may show too little, and a coarser one's result
  // stands.
  bool find(const Corner& corner, const Rect& shifts, Shift& shift) const {
    if (!search_top_level(corner, shifts, shift)) return false;
    const int first = std::max(from_.top() - 1, 0);
    for (int level = first; level >= 0; --level) {
      const double scale = 1 << level;
      const Rect patch = patch_round(corner.x >> level, corner.y >> level);
      Shift finer = {shift.x_px / scale, shift.y_px / scale, shift.shear, 0};
      if (!refine(from_.level(level), patch.x, patch.y, to_.level(level), finer))
        return level != first;
      shift = {finer.x_px * scale, finer.y_px * scale, finer.shear,
               finer.y_variance_px2 * scale * scale};
    }
    return true;
  }

 private:
  bool search_top_level(const Corner& corner, const Rect& shifts, Shift& shift) const {
    const int scale = 1 << from_.top();
    const int last_x = to_band_.last_x(), last_y = to_.level(to_.top()).height - kPatchHeight;
    const int x = clamped(corner.x / scale - kPatchWidth / 2, 0, last_x);
    const int y = clamped(corner.y / scale - kPatchHeight / 2, 0, last_y);
    // Rows of whole vectors are much the quickest, so the search is widened, and moved at the
    // edges.
    const int columns = std::min((shifts.width / scale + 8) / 8 * 8, last_x + 1);
    const int left = clamped(x + shifts.x / scale, 0, last_x + 1 - columns);
    const int top = std::max(y + shifts.y / scale, 0);
    const int bottom = std::min(y + (shifts.y + shifts.height) / scale, last_y);

    const Peak peak = to_band_.seek(from_band_, x, y, Rect(left, top, columns, bottom - top + 1));
    shift = {1.0 * scale * (peak.x - x), 1.0 * scale * (peak.top - y), 0, 0};
    return peak.score >= kLeastScore && peak.unique && shift.x_px >= shifts.x &&
           shift.x_px <= shifts.x + shifts.width;
  }

  const Pyramid &from_, &to_;
  Band from_band_, to_band_;
};

// Whether all but a few strays lie within `rows` of their own row.
bool keep_to_rows(const std::vector<Track>& tracks, int rows) {
  std::size_t strays = 0;
  for (const Track& one : tracks) strays += std::fabs(one.shift.y_px) > rows;
  return tracks.size() >= kLeastSample && 8 * strays <= tracks.size();
}

}  // namespace

Pyramid::Pyramid(const Grey& image, bool flat) : image_(image) {
  if (flat) return;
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
        if (strength <= most || touches_black(grey, patch_round(margin + x, margin + y))) continue;
        best = {(margin + x) << level, (margin + y) << level};
        most = strength;
      }
    }
    if (most > kLeastStrength) corners.push_back(best);
  }
  return corners;
}

bool touches_black(const Grey& image, const Rect& patch) {
  for (const int y :
       {std::max(patch.y - 1, 0), std::min(patch.y + patch.height, image.height - 1)}) {
    if (image(std::max(patch.x - 1, 0), y) == 0) return true;
    if (image(std::min(patch.x + patch.width, image.width - 1), y) == 0) return true;
  }
  return false;
}

std::vector<Track> track(const Pyramid& from, const Pyramid& to, const std::vector<Corner>& corners,
                         const Rect& shifts) {
  if (corners.empty()) return {};
  const CornerSearch search(from, to);
  const int step = 1 << from.top(), near = std::min(kPeakReach * step, shifts.height / 2);
  std::vector<Track> tracks;
  Rect tried = shifts;
  for (std::size_t first = 0; first < kSampleStride; ++first) {
    for (std::size_t i = first; i < corners.size(); i += kSampleStride) {
      Shift shift = {};
      if (search.find(corners[i], tried, shift)) tracks.push_back({i, shift});
    }
    if (first > 0 && tracks.empty()) break;  // Noise, most likely.
    if (first == 0 && keep_to_rows(tracks, step))
      tried = Rect(shifts.x, -near, shifts.width, 2 * near);
  }
  return tracks;
}

std::vector<Corner> thinned(const std::vector<Corner>& corners, std::size_t count) {
  std::vector<Corner> chosen(std::min(count, corners.size()));
  for (std::size_t i = 0; i < chosen.size(); ++i)
    chosen[i] = corners[i * corners.size() / chosen.size()];
  return chosen;
}

}  // namespace sparse
}  // namespace cstereo
