// Bundle adjustment of one camera or two, from views of a flat board.
//
// OpenCV's solvers are not used, because one solver must serve every lens on every version, weigh
// the views, and say how sure it is: 2.4 has no fisheye and no errors by view, and the later
// fisheye solver aborts on a single awkward view.
#pragma once

#include <vector>

#include "calibration/geometry.h"
#include "cstereo/chessboard.h"

namespace cstereo {
namespace calibration {

struct Observation {
  std::vector<Corners> corners;  ///< One list a camera.
  Pose pose;                     ///< From the board's axes to the first camera's.
  double weight;
};

/// All that a lens model has.
inline int radial_terms_of(Lens lens) {
  return lens == Lens::Rational ? 6 : lens == Lens::Equidistant ? 4 : 3;
}

struct Optics {
  std::vector<Camera> cameras;
  Pose between;      ///< From the first camera's axes to the second's.
  int radial_terms;  ///< How many are solved for. The higher ones are held at 0.
  /// The two lenses are of one make: their radial coefficients are equal, but for the first.
  bool alike;
};

struct Bundle {
  std::vector<cv::Vec3d> board;
  Optics optics;
  std::vector<Observation> observations;
};

/// The RMS distance of an observation's corners from where the bundle puts them. Never NaN.
double error_px(const Bundle& bundle, const Observation& observation);
double median_error_px(const Bundle& bundle);

/// Levenberg and Marquardt's first damping, for a bundle that has been adjusted to like views.
constexpr double kDampingWhenNear = 1e-8;

/// Moves the optics and the poses to the least weighted sum of squared errors. Returns the standard
/// deviation of the first camera's focal length, as a part of that length.
double adjust(Bundle& bundle, double damping = kDampingWhenNear);

/// The observation with the pose that fits best, for optics that stay as they are. It must be near.
Observation with_best_pose(const Bundle& bundle, Observation observation);

/// Adjusts several times, each time giving less weight to the observations that fit worst.
void adjust_robustly(Bundle& bundle);

/// A bundle near enough for adjust(), from nothing but the corners that two cameras saw.
Bundle initial_estimate(const std::vector<BoardView>& views, const Board& board,
                        const cv::Size& size, Lens lens);

}  // namespace calibration
}  // namespace cstereo
