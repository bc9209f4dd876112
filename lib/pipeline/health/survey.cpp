// A few patches are sought along every row within reach, and the peak of their summed
// correlations gives the row offset in whole pixels. Then many patches are sought along that row
// alone, for the disparities; the rows next to their matches give the offset's fraction.
#include "lib/pipeline/health/survey.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <numeric>

namespace cstereo {
namespace health {
namespace {

struct Grid {
  int columns, rows;
};
constexpr Grid kSparse = {12, 8}, kDense = {32, 28};

constexpr int kLeastEnergy = 6 * kPatchWidth * kPatchHeight;  // Below this, noise is all there is.
constexpr float kLeastScore = 0.7F;
constexpr float kLeastLead = 0.1F;  // Over the best score elsewhere.
constexpr int kPeakReach = 2;       // How far a peak's own slopes extend.
constexpr int kNearRows = 2, kFarthestRow = 24;

using Scores = std::vector<float>;

struct Peak {
  int at;
  float score;
};

// Compilers vectorise a count, but neither an early exit nor the maximum of floats.
bool any_above(const Scores& scores, int begin, int end, float limit) {
  int above = 0;
  for (int i = begin; i < end; ++i) above += scores[i] > limit;
  return above > 0;
}

Peak peak_of(const Scores& scores) {
  constexpr int kRun = 32;
  const int count = static_cast<int>(scores.size());
  Peak peak = {0, scores[0]};
  for (int begin = 0; begin < count; begin += kRun) {
    const int end = std::min(begin + kRun, count);
    if (!any_above(scores, begin, end, peak.score)) continue;
    for (int i = begin; i < end; ++i) {
      if (scores[i] > peak.score) peak = {i, scores[i]};
    }
  }
  return peak;
}

bool stands_out(const Scores& scores, const Peak& peak) {
  const float rival = peak.score - kLeastLead;
  return peak.score >= kLeastScore && !any_above(scores, 0, peak.at - kPeakReach, rival) &&
         !any_above(scores, peak.at + kPeakReach + 1, static_cast<int>(scores.size()), rival);
}

// A repeating pattern on a slant, such as a board of circles, has a peak at several row offsets.
// The highest need not be the true one, since each pairs other patches. Of the peaks that are at
// least half as high above `floor`, with a valley between, this gives the one nearest to the
// middle.
int nearest_rival(const Scores& scores, const Peak& best, float floor) {
  const int middle = static_cast<int>(scores.size()) / 2, step = best.at < middle ? 1 : -1;
  int nearest = best.at;
  float valley = best.score;
  for (int i = best.at + step; std::abs(i - middle) < std::abs(nearest - middle); i += step) {
    valley = std::min(valley, scores[i]);
    const float height = scores[i] - floor;
    if (scores[i] < std::max(scores[i - 1], scores[i + 1]) || 2 * height < best.score - floor ||
        2 * (valley - floor) > height) {
      continue;
    }
    nearest = i;
    valley = scores[i];
  }
  return nearest;
}

// The vertex of the parabola through a peak and its neighbours.
struct Vertex {
  double at, score;
};

Vertex vertex_of(const Scores& scores) {
  const Peak peak = peak_of(scores);
  if (peak.at == 0 || peak.at + 1 == static_cast<int>(scores.size())) {
    return {static_cast<double>(peak.at), peak.score};
  }
  const double before = scores[peak.at - 1], after = scores[peak.at + 1];
  const double shift = (after - before) / (2 * (2 * peak.score - before - after));
  return {peak.at + shift, peak.score + (after - before) * shift / 4};
}

class Surveyor {
 public:
  Surveyor(const Grey& left, const Grey& right, const Rect& area, int reach)
      : left_(left), right_(right), area_(area), reach_(reach) {}

  Survey run() {
    survey_.row_offset_px = find_rows();
    // Patches that suit the row searched are likelier to match, which draws the estimate toward
    // that row. Searching again at the estimate leaves little of this.
    match_along_rows();
    match_along_rows();
    std::sort(survey_.disparities.begin(), survey_.disparities.end());
    std::sort(survey_.row_offsets.begin(), survey_.row_offsets.end());
    return survey_;
  }

 private:
  struct Patch {
    int column, x;
  };
  struct Match {
    int right_x;
    bool alike, sure;
  };
  struct Found {
    int column, disparity;
    std::array<float, 2 * kNearRows + 1> near_rows;
  };

  // Evenly spread rows of patches that do not overlap, and that the right image holds at every
  // offset from `up` to `down`.
  std::vector<int> tops(const Grid& grid, int up, int down) const {
    const int first = std::max(area_.y, -up);
    const int height = std::min(area_.y + area_.height, right_.height - down) - first;
    const int count = std::min(grid.rows, height / kPatchHeight);
    std::vector<int> rows(std::max(count, 0));
    for (int i = 0; i < count; ++i) {
      rows[i] = first + (2 * i + 1) * height / (2 * count) - kPatchHeight / 2;
    }
    return rows;
  }

  // The rim of a black margin is a strong feature that belongs to no point of the scene.
  bool touches_black(int x, int y) const {
    for (const int row : {std::max(y - 1, 0), std::min(y + kPatchHeight, left_.height - 1)}) {
      if (left_(std::max(x - 1, 0), row) == 0) return true;
      if (left_(std::min(x + kPatchWidth, left_.width - 1), row) == 0) return true;
    }
    return false;
  }

  // The most textured patch of each cell that has one.
  std::vector<Patch> patches(const Grid& grid, const Band& band, int y) const {
    const int count = std::min(grid.columns, area_.width / kPatchWidth);
    std::vector<Patch> chosen;
    for (int column = 0; column < count; ++column) {
      const int end = area_.x + (column + 1) * area_.width / count;
      int best = -1, most = kLeastEnergy;
      for (int x = area_.x + column * area_.width / count; x + kPatchWidth <= end; ++x) {
        if (band.energy(x, y) <= most || touches_black(x, y)) continue;
        best = x;
        most = band.energy(x, y);
      }
      if (best >= 0) chosen.push_back({column, best});
    }
    return chosen;
  }

  // Scores for the places in `to` that are within reach of x, from first_x(x) on.
  Scores seek(const Band& from, int x, int y, const Band& to, int top) const {
    return to.correlate(from, x, y, first_x(x), std::min(x + reach_, to.last_x()), top);
  }
  int first_x(int x) const { return std::max(x - reach_, 0); }

  Match match(const Band& left, int x, int y, const Band& right, int top) const {
    const Scores forth = seek(left, x, y, right, top);
    const Peak peak = peak_of(forth);
    const int right_x = first_x(x) + peak.at;
    // A patch that the right camera cannot see may still have one lookalike there.
    const bool sure = stands_out(forth, peak) && stands_out(seek(right, right_x, top, left, y),
                                                            {x - first_x(right_x), peak.score});
    return {right_x, peak.score >= kLeastScore, sure};
  }

  int find_rows() {
    const int rows = std::min(kFarthestRow, right_.height / 4);
    Scores all(2 * rows + 1), own(all.size());
    for (const int y : tops(kSparse, -rows, rows)) {
      const Band left(left_, y, y), right(right_, y - rows, y + rows);
      for (const Patch& patch : patches(kSparse, left, y)) {
        for (int i = 0; i <= 2 * rows; ++i) {
          own[i] = peak_of(seek(left, patch.x, y, right, y - rows + i)).score;
          // The fourth power lets a good match count for more than chance resemblances.
          all[i] += own[i] * own[i] * own[i] * own[i];
        }
        const Peak peak = peak_of(own);
        if (stands_out(own, peak) && match(left, patch.x, y, right, y - rows + peak.at).sure) {
          survey_.row_offsets.push_back(peak.at - rows);
        }
      }
    }
    const Peak peak = peak_of(all);
    if (peak.score <= 0) return 0;
    Scores sorted = all;
    std::nth_element(sorted.begin(), sorted.begin() + rows, sorted.end());
    survey_.row_prominence = 1 - sorted[rows] / peak.score;
    return nearest_rival(all, peak, sorted[rows]) - rows;
  }

  void match_along_rows() {
    const int fine = static_cast<int>(std::lround(survey_.row_offset_px * 16));
    const int offset = static_cast<int>(std::floor(fine / 16.0));
    survey_.textured = survey_.alike = 0;
    survey_.disparities.clear();
    std::vector<std::vector<Found>> found;
    for (const int y : tops(kDense, offset - kNearRows, offset + kNearRows)) {
      found.push_back(match_band(y, y + offset, fine - 16 * offset));
    }
    Scores near_rows(2 * kNearRows + 1);
    for (std::size_t row = 0; row < found.size(); ++row) {
      for (const Found& patch : found[row]) {
        if (!is_borne_out(patch, found, row)) continue;
        survey_.disparities.push_back(patch.disparity);
        for (std::size_t i = 0; i < near_rows.size(); ++i) near_rows[i] += patch.near_rows[i];
      }
    }
    if (survey_.disparities.empty()) return;
    survey_.row_offset_px = fine / 16.0 - kNearRows + vertex_of(near_rows).at;
  }

  std::vector<Found> match_band(int y, int top, int sixteenths) {
    const Band left(left_, y, y), right(right_, top - kNearRows, top + kNearRows, sixteenths);
    std::vector<Found> found;
    for (const Patch& patch : patches(kDense, left, y)) {
      const Match best = match(left, patch.x, y, right, top);
      ++survey_.textured;
      if (best.alike) ++survey_.alike;
      if (!best.sure) continue;

      const int right_x = best.right_x;
      found.push_back({patch.column, patch.x - right_x, {}});
      for (int i = 0; i <= 2 * kNearRows; ++i) {
        const Scores near = right.correlate(left, patch.x, y, right_x - 2 * kNearRows,
                                            right_x + 2 * kNearRows, top - kNearRows + i);
        found.back().near_rows[i] = vertex_of(near).score;
      }
    }
    return found;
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
  for (int& offset : found.row_offsets) offset *= scale;
  return found;
}

}  // namespace health
}  // namespace cstereo
