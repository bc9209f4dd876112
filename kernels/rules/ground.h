// The ground plane: RANSAC on a sparse grid of the map, least squares on the winner's inliers, and
// a running mean over frames. A plane in space is a plane in parallax too, where noise is the same
// at every range, so the fit is made there. Sums are of integers, so their order does not matter.
#pragma once

#include "kernels/rules/depth_view.h"

namespace cstereo {
namespace rules {

constexpr int kGridColumns = 64, kGridRows = 32, kGridCells = kGridColumns * kGridRows;
constexpr int kGroundCandidates = 256, kGroundRefinements = 5;

/// A cell's position from the grid's middle.
CSTEREO_RULE int column_of(int cell) {
  return (cell & (kGridColumns - 1)) - kGridColumns / 2;
}
CSTEREO_RULE int row_of(int cell) {
  return static_cast<int>(static_cast<unsigned>(cell) / kGridColumns) - kGridRows / 2;
}

/// A plane as the parallax that it has at each cell. All zeros is no plane.
struct GridPlane {
  float per_column, per_row, middle;

  CSTEREO_RULE float at(int column, int row) const {
    return per_column * static_cast<float>(column) + per_row * static_cast<float>(row) + middle;
  }
  CSTEREO_RULE float at(int cell) const { return at(column_of(cell), row_of(cell)); }
};

/// The normal equations of a fit to the residuals r at columns i and rows j, and how many of the
/// nearest cells lie on the plane and beneath it.
struct PlaneSums {
  enum { kInliers, kI, kJ, kII, kIJ, kJJ, kR, kIR, kJR, kNearOn, kNearBeneath, kCount };
  int of[kCount];

  CSTEREO_RULE float mean(int term) const {
    return static_cast<float>(of[term]) * (1 / static_cast<float>(of[kInliers]));
  }
  CSTEREO_RULE float covariance(int a, int b, int product) const {
    return mean(product) - mean(a) * mean(b);
  }

  /// Of the inliers' rows, about the line that they lie along. For n full rows, (n * n - 1) / 12.
  CSTEREO_RULE float row_variance() const {
    const float ij = covariance(kI, kJ, kIJ);
    return covariance(kJ, kJ, kJJ) - ij * ij / covariance(kI, kI, kII);
  }
};

/// The ground is what lies nearest, so a cell counts for more the fewer values lie below it.
struct GridCells {
  /// Of a column's lowest two values, and of its eighth. The plane is fitted to those eight, so
  /// that it does not lean toward a ramp or a step farther off.
  static constexpr int kNearWeight = 32, kFitWeight = 4;

  float parallax[kGridCells];  ///< 0 where there is none.
  int weight[kGridCells];

  CSTEREO_RULE void set(int cell, float sample, int values_below) {
    parallax[cell] = sample;
    weight[cell] = greater(kNearWeight >> (values_below / 2), 1);
  }
};

/// What is known of the robot beforehand.
struct Mount {
  Vector down;      ///< A unit vector. The ground's is within 45 degrees of it.
  Vector ground;    ///< No plane if it is to be found.
  float max_slope;  ///< Rise over run.
  float step_m;     ///< A lower step is driven over.
};

/// What is kept from frame to frame. All zeros is a state that knows nothing.
struct GroundState {
  Vector below;  ///< The plane under the robot, or none.
  /// The nearest ground in view, which may be a ramp. If the robot can't get there, it is `below`;
  /// and without that, it is any plane that shows which way is down.
  Vector ahead;
  bool in_view;  ///< This frame showed the plane under the robot.
};

struct GroundFit {
  /// Farther off, every plane near the horizon fits.
  static constexpr float kLeastParallax = 3 * kPixel;
  static constexpr float kTolerance = kPixel, kBeneathTolerance = 2 * kPixel;
  /// The matcher's windows are one-sided in the last rows, which flattens a slope.
  static constexpr int kEdgeRows = 8;
  static constexpr int kLeastInliers = kGridCells / 32;
  /// The matcher bends a surface toward what stands behind it, so a strip of four rows or fewer,
  /// such as a stair's tread, does not show its slope.
  static constexpr float kLeastRowVariance = 1.5F;
  static constexpr float kResidualScale = 16;

  DepthView view;
  Mount mount;
  bool forget;  ///< The state holds nothing.

  CSTEREO_RULE float column_px() const {
    return static_cast<float>(view.x_end - view.x_begin) / kGridColumns;
  }
  CSTEREO_RULE float row_px() const {
    return static_cast<float>(view.y_end - view.y_begin) / kGridRows;
  }

  /// The parallax at a cell, or 0. The cell's pixel is the one that holds its middle.
  CSTEREO_RULE float sample(int cell) const {
    const int i = column_of(cell) + kGridColumns / 2, j = row_of(cell) + kGridRows / 2;
    const int x = view.x_begin + (2 * i + 1) * (view.x_end - view.x_begin) / (2 * kGridColumns);
    const int y = view.y_begin + (2 * j + 1) * (view.y_end - view.y_begin) / (2 * kGridRows);
    const int disparity = view.map(x, y);
    const bool usable = disparity != kInvalid && disparity <= view.limits.most &&
                        disparity <= 16 * x && y < view.y_end - kEdgeRows &&
                        !view.limits.hides(x, y);
    const float parallax = view.parallax(disparity);
    return usable && parallax >= kLeastParallax ? parallax : 0;
  }

  /// Candidate 0 is the last frame's ground. The others pass through three cells that are close
  /// together, and so likely to be on one surface.
  CSTEREO_RULE GridPlane candidate(int index, const float* samples,
                                   const GroundState& state) const {
    if (index == 0) return on_grid(last_of(state));
    std::uint32_t random = static_cast<std::uint32_t>(index) * 0x9E3779B1U;
    for (int attempt = 0; attempt < 4; ++attempt) {
      random = (random ^ random >> 15) * 0x2C1B3C6DU + 1;
      const int bits = static_cast<int>(random >> 8);
      const int across = 4 + (bits & 15), up = 2 + (bits >> 4 & 7);
      const int i = (bits >> 7 & 63) * (kGridColumns - across) / 64;
      // Of two rows, the lower: that is where the ground is.
      const int j = up + greater(bits >> 13 & 31, bits >> 18 & 31) * (kGridRows - up) / 32;
      const int cell = j * kGridColumns + i;
      const float left = samples[cell], right = samples[cell + across];
      const float above = samples[cell + across / 2 - up * kGridColumns];
      if (left == 0 || right == 0 || above == 0) continue;
      GridPlane plane = {(right - left) / static_cast<float>(across), 0, 0};
      plane.per_row = (left + plane.per_column * static_cast<float>(across >> 1) - above) /
                      static_cast<float>(up);
      plane.middle = left - plane.at(cell);
      if (is_plausible(plane)) return plane;
    }
    return {0, 0, 0};
  }

  /// Positive for a cell on a plane that has the `expected` parallax, and negative for one beneath.
  CSTEREO_RULE int vote(float expected, float sample) const {
    const float above = sample - expected;
    if (sample == 0 || above > kTolerance || expected > view.most_parallax()) return 0;
    return above >= -kTolerance ? 1 : above < -kBeneathTolerance ? -1 : 0;
  }

  /// A plane stays within the tolerance of a wall or a stair's riser for some rows. So a cell of
  /// it must also slope at least half as much, from the cell above.
  static CSTEREO_RULE bool slopes(const GridPlane& plane, int cell, const GridCells& cells) {
    return 2 * (cells.parallax[cell] - cells.parallax[cell - kGridColumns]) > plane.per_row;
  }

  /// What a column's cells add to a candidate's score.
  CSTEREO_RULE int score(const GridPlane& plane, int column, const GridCells& cells) const {
    if (plane.per_row == 0) return 0;
    int sum = 0;
    CSTEREO_UNROLL
    for (int row = 1; row < kGridRows; ++row) {
      const int cell = row * kGridColumns + column, weight = cells.weight[cell];
      const float expected = plane.at(column - kGridColumns / 2, row - kGridRows / 2);
      const bool sloping = slopes(plane, cell, cells),
                 on = vote(expected, cells.parallax[cell]) > 0;
      sum += sloping && on ? weight : 0;
    }
    return sum;
  }

  /// The greatest key is that of the best score, and of the first candidate that has it.
  static CSTEREO_RULE int key(int score, int index) {
    return score * kGroundCandidates + kGroundCandidates - 1 - index;
  }
  static CSTEREO_RULE int index_of(int key) {
    return kGroundCandidates - 1 - key % kGroundCandidates;
  }

  /// The tolerance shrinks to a quarter in the first rounds, to shed the feet of walls.
  CSTEREO_RULE void add(PlaneSums& sums, const GridPlane& plane, int round, int cell,
                        const GridCells& cells) const {
    const float sample = cells.parallax[cell];
    const int cast = vote(plane.at(cell), sample);
    const bool near = cells.weight[cell] == GridCells::kNearWeight;
    sums.of[PlaneSums::kNearOn] += near && cast > 0 ? 1 : 0;
    sums.of[PlaneSums::kNearBeneath] += near && cast < 0 ? 1 : 0;
    const float above = sample - plane.at(cell);
    const float tolerance = kTolerance * larger(1 - static_cast<float>(round) / 4, 0.25F);
    if (cast <= 0 || fabsf(above) > tolerance || cells.weight[cell] < GridCells::kFitWeight) return;
    if (cell < kGridColumns || !slopes(plane, cell, cells)) return;
    const int i = column_of(cell), j = row_of(cell), r = static_cast<int>(above * kResidualScale);
    const int terms[] = {1, i, j, i * i, i * j, j * j, r, i * r, j * r};
    CSTEREO_UNROLL
    for (int k = 0; k < PlaneSums::kNearOn; ++k) sums.of[k] += terms[k];
  }

  /// No plane if the inliers are too few, or lie along one line.
  static CSTEREO_RULE GridPlane refined(const GridPlane& plane, const PlaneSums& sums) {
    using S = PlaneSums;
    if (sums.of[S::kInliers] < kLeastInliers) return {0, 0, 0};
    const float i = sums.mean(S::kI), j = sums.mean(S::kJ), r = sums.mean(S::kR);
    const float ii = sums.covariance(S::kI, S::kI, S::kII),
                ij = sums.covariance(S::kI, S::kJ, S::kIJ),
                jj = sums.covariance(S::kJ, S::kJ, S::kJJ);
    const float ir = sums.covariance(S::kI, S::kR, S::kIR),
                jr = sums.covariance(S::kJ, S::kR, S::kJR);
    const float determinant = ii * jj - ij * ij;
    if (!(determinant > (ii + jj) / 2)) return {0, 0, 0};
    const float per_column = (ir * jj - jr * ij) / determinant;
    const float per_row = (jr * ii - ir * ij) / determinant;
    return {plane.per_column + per_column / kResidualScale,
            plane.per_row + per_row / kResidualScale,
            plane.middle + (r - per_column * i - per_row * j) / kResidualScale};
  }

  /// The state after a frame whose last round gave these. A camera stays where it is on its robot,
  /// so the plane under it moves only toward one that passes there too, by a quarter of the way.
  CSTEREO_RULE GroundState conclude(const GridPlane& fitted, const PlaneSums& sums,
                                    const GroundState& before) const {
    const Vector last = last_of(before), none = {0, 0, 0};
    const Vector found = is_plausible(fitted) ? in_space(fitted) : none;
    // Nothing near lies beneath the ground, which tells it from the top of a table or a kerb.
    const bool nearest =
        is_plane(found) && sums.of[PlaneSums::kNearOn] > 2 * sums.of[PlaneSums::kNearBeneath];
    const bool is_ground = nearest && sums.row_variance() > kLeastRowVariance;
    if (!is_plane(last)) return {is_ground ? found : none, found, is_ground};
    if (!is_ground || !adjoins(last, found)) return {last, last, false};
    const float height_m = 1 / length(last);
    const bool same =
        fabsf(1 / length(found) - height_m) <= larger(mount.step_m / 2, height_m / 32);
    const bool moves = same && !is_plane(mount.ground);
    return {moves ? 0.75F * last + 0.25F * found : last, found, same};
  }

  /// Whether the robot can drive from one plane onto the other: their angle is small, and they meet
  /// between the robot and the bottom of the image. The top of a kerb and the floor below a dock
  /// don't.
  CSTEREO_RULE bool adjoins(Vector below, Vector ahead) const {
    if (length(cross(below, ahead)) > mount.max_slope * dot(below, ahead)) return false;
    const float per_distance = length(ahead);
    float least_m = (1 - dot(ahead, below) / dot(below, below)) / per_distance, most_m = least_m;
    for (int side = 0; side < 2; ++side) {
      const Vector ray = view.ray(static_cast<float>(side == 0 ? view.x_begin : view.x_end - 1),
                                  static_cast<float>(view.y_end - 1));
      if (!(dot(below, ray) > 0)) continue;
      const float apart_m = (1 - dot(ahead, ray) / dot(below, ray)) / per_distance;
      least_m = smaller(least_m, apart_m);
      most_m = larger(most_m, apart_m);
    }
    return least_m <= mount.step_m && most_m >= -mount.step_m;
  }

  CSTEREO_RULE Vector last_of(const GroundState& state) const {
    return forget || is_plane(mount.ground) ? mount.ground : state.below;
  }

  CSTEREO_RULE bool is_plausible(const GridPlane& candidate) const {
    const Vector plane = in_space(candidate);
    return candidate.per_row > 0 && dot(plane, mount.down) > 0.7071F * length(plane);
  }

  /// That of the middle cell, from which a GridPlane counts.
  CSTEREO_RULE Vector middle_ray() const {
    return view.ray((static_cast<float>(view.x_begin + view.x_end - 1) + column_px()) / 2,
                    (static_cast<float>(view.y_begin + view.y_end - 1) + row_px()) / 2);
  }

  CSTEREO_RULE Vector in_space(const GridPlane& plane) const {
    Vector scaled = {plane.per_column * view.focal_x / column_px(),
                     plane.per_row * view.focal_y / row_px(), 0};
    scaled.z = plane.middle - dot(scaled, middle_ray());
    return 1 / view.focal_baseline * scaled;
  }

  CSTEREO_RULE GridPlane on_grid(Vector plane) const {
    const Vector scaled = view.focal_baseline * plane;
    return {scaled.x * column_px() / view.focal_x, scaled.y * row_px() / view.focal_y,
            dot(scaled, middle_ray())};
  }
};

}  // namespace rules
}  // namespace cstereo
