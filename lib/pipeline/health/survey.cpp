// A few corners are sought along every row within reach, which gives the row offset. Then many
// patches are sought along that row alone, for the disparities.
#include "lib/pipeline/health/survey.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "lib/pipeline/sparse/corners.h"

namespace cstereo {
namespace health {
namespace {

using sparse::Band;
using sparse::Corner;
using sparse::kPatchHeight;
using sparse::kPatchSide;
using sparse::kPatchWidth;

constexpr int kColumns = 32, kRows = 28;                      // Of the grid of patches.
constexpr int kLeastEnergy = 6 * kPatchWidth * kPatchHeight;  // Below this, noise is all there is.
constexpr float kLeastScore = 0.7F;

constexpr std::size_t kCorners = 100, kLeastTracks = 8, kPatchesLocated = 96;
constexpr double kMostVariancePx2 = 0.3 * 0.3;

double median_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

class Surveyor {
 public:
  Surveyor(const Grey& left, const Grey& right, const Rect& area, int reach)
      : left_(left), right_(right), area_(area), reach_(reach) {}

  Survey run() {
    const std::vector<Corner> corners = corners_of_area();
    // The search of a flat pyramid is slow, so it has fewer corners and rows.
    if (!find_rows(sparse::thinned(corners, kCorners), sparse::kFarthestRowPx + 8, false)) {
      find_rows(sparse::thinned(corners, kCorners / 2), 24, true);
    }
    const std::vector<Found> found = match_along_rows();
    for (const Found& patch : found) survey_.disparities.push_back(patch.disparity);
    std::sort(survey_.disparities.begin(), survey_.disparities.end());
    locate(found);
    return survey_;
  }

 private:
  struct Found {
    int column, x, y, disparity;
  };

  bool find_rows(const std::vector<Corner>& corners, int farthest_row, bool flat) {
    const sparse::Pyramid left(left_, flat), right(right_, flat);
    const int rows = std::min(farthest_row, right_.height / 4);
    const std::vector<sparse::Track> tracks =
        sparse::track(left, right, corners, Rect(-reach_, -rows, 2 * reach_, 2 * rows));
    // Among lookalikes, the few corners that seem to have none may all be mistaken alike.
    if (tracks.size() < std::max(kLeastTracks, corners.size() / 8)) return false;
    for (const sparse::Track& one : tracks) survey_.row_offsets.push_back(one.shift.y_px);
    std::sort(survey_.row_offsets.begin(), survey_.row_offsets.end());
    survey_.row_offset_px = median_of(survey_.row_offsets);
    return true;
  }

  std::vector<Corner> corners_of_area() const {
    std::vector<Corner> corners = sparse::find_corners(sparse::Pyramid(left_.crop(area_)));
    for (Corner& corner : corners) corner = {area_.x + corner.x, area_.y + corner.y};
    return corners;
  }

  // In evenly spread rows of patches that do not overlap, and that the right image holds too.
  std::vector<Found> match_along_rows() {
    const int fine = static_cast<int>(std::lround(survey_.row_offset_px * 16));
    const int offset = static_cast<int>(std::floor(fine / 16.0));
    const int first = std::max(area_.y, -offset);
    const int height = std::min(area_.y + area_.height, right_.height - offset) - first;
    const int count = std::max(std::min(kRows, height / kPatchHeight), 0);
    std::vector<std::vector<Found>> rows(count);
    for (int i = 0; i < count; ++i) {
      const int y = first + (2 * i + 1) * height / (2 * count) - kPatchHeight / 2;
      rows[i] = match_band(y, y + offset, fine - 16 * offset);
    }
    std::vector<Found> found;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (const Found& patch : rows[row]) {
        if (is_borne_out(patch, rows, row)) found.push_back(patch);
      }
    }
    return found;
  }

  std::vector<Found> match_band(int y, int top, int sixteenths) {
    const Band left(left_, y, y), right(right_, top, top, sixteenths);
    const int columns = std::min(kColumns, area_.width / kPatchWidth);
    std::vector<Found> found;
    for (int column = 0; column < columns; ++column) {
      const int x = most_textured(left, y, area_.x + column * area_.width / columns,
                                  area_.x + (column + 1) * area_.width / columns);
      if (x < 0) continue;
      ++survey_.textured;
      const sparse::Peak forth = right.seek(left, x, y, within_reach(x, top));
      if (forth.score < kLeastScore) continue;
      ++survey_.alike;
      if (!forth.unique) continue;
      // A patch that the right camera cannot see may still have one lookalike there.
      const sparse::Peak back = left.seek(right, forth.x, top, within_reach(forth.x, y));
      if (back.unique && std::abs(back.x - x) <= sparse::kPeakReach) {
        found.push_back({column, x, y, x - forth.x});
      }
    }
    return found;
  }

  // Of the patches between two columns; -1 if none has texture.
  int most_textured(const Band& band, int y, int begin, int end) const {
    int best = -1, most = kLeastEnergy;
    for (int x = begin; x + kPatchWidth <= end; ++x) {
      if (band.energy(x, y) <= most) continue;
      if (sparse::touches_black(left_, Rect(x, y, kPatchWidth, kPatchHeight))) continue;
      best = x;
      most = band.energy(x, y);
    }
    return best;
  }

  Rect within_reach(int x, int top) const {
    const int first = std::max(x - reach_, 0),
              last = std::min(x + reach_, left_.width - kPatchWidth);
    return {first, top, last - first + 1, 1};
  }

  // Chance matches scatter over the whole search, and surfaces do not.
  static bool is_borne_out(const Found& patch, const std::vector<std::vector<Found>>& found,
                           std::size_t row) {
    const int tolerance = 2 + std::abs(patch.disparity) / 16;
    for (std::size_t i = row > 0 ? row - 1 : 0; i <= row + 1 && i < found.size(); ++i) {
      for (const Found& other : found[i]) {
        if (&other == &patch || std::abs(other.column - patch.column) > 1) continue;
        if (std::abs(other.disparity - patch.disparity) <= tolerance) return true;
      }
    }
    return false;
  }

  // Measures the row offset where the patches matched, which needs no corner to have been found.
  void locate(const std::vector<Found>& found) {
    const std::size_t count = std::min(found.size(), kPatchesLocated);
    std::vector<double> offsets;
    for (std::size_t i = 0; i < count; ++i) {
      const Found& patch = found[i * found.size() / count];
      sparse::Shift shift = {-1.0 * patch.disparity, survey_.row_offset_px, 0, 0};
      const int top = patch.y - (kPatchSide - kPatchHeight) / 2;
      if (sparse::refine(left_, patch.x, top, right_, shift) &&
          shift.y_variance_px2 < kMostVariancePx2) {
        offsets.push_back(shift.y_px);
      }
    }
    survey_.located = static_cast<int>(offsets.size());
    if (!offsets.empty()) survey_.row_offset_px = median_of(offsets);
  }

  Grey left_, right_;
  Rect area_;
  int reach_;
  Survey survey_;
};

// Each pixel is the mean of a square of `scale` pixels a side.
Image<std::uint8_t> shrunk(const Grey& image, int scale) {
  Image<std::uint8_t> small(image.width / scale, image.height / scale);
  const int width = image.width, count = scale * scale;
  std::vector<std::uint16_t> columns;
  for (int y = 0; y < small.height(); ++y) {
    columns.assign(width, 0);
    for (int i = 0; i < scale; ++i) {
      const std::uint8_t* row = image.row(y * scale + i);
      for (int x = 0; x < width; ++x) columns[x] += row[x];
    }
    for (int x = 0; x < small.width(); ++x) {
      const auto first = columns.begin() + x * scale;
      small(x, y) = std::accumulate(first, first + scale, count / 2) / count;
    }
  }
  return small;
}

}  // namespace

Survey survey(const Grey& left, const Grey& right, const Rect& area, int reach, int scale) {
  if (scale == 1) return Surveyor(left, right, area, reach).run();
  const Image<std::uint8_t> small_left = shrunk(left, scale), small_right = shrunk(right, scale);
  const Rect small_area(area.x / scale, area.y / scale, area.width / scale, area.height / scale);
  Survey found = Surveyor(small_left, small_right, small_area, reach / scale).run();
  found.scale = scale;
  found.row_offset_px *= scale;
  for (int& disparity : found.disparities) disparity *= scale;
  for (double& offset : found.row_offsets) offset *= scale;
  return found;
}

bool is_more_than_grain(const Grey& image, const Rect& area, int scale) {
  const Image<std::uint8_t> small = shrunk(image.crop(area), 4 * scale);
  int patches = 0, textured = 0;
  for (int y = 0; y + kPatchHeight <= small.height(); y += kPatchHeight) {
    const Band band(small, y, y);
    for (int x = 0; x <= band.last_x(); x += kPatchWidth, ++patches) {
      textured += band.energy(x, y) > 4 * kLeastEnergy;
    }
  }
  return 8 * textured > patches;
}

}  // namespace health
}  // namespace cstereo
