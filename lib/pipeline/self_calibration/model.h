// The ways in which a rig can drift from its calibration, and what each does to the rows.
#pragma once

#include "cstereo/rig.h"
#include "lib/pipeline/sparse/corners.h"
#include "lib/rig/lens.h"

namespace cstereo {
namespace self_calibration {

/// As the fields of Correction. kYaw bends the right image's rows as a yaw does, and moves nothing
/// along them: rows cannot tell a yaw from a faulty lens model, and it would change every depth.
enum Term { kPitch, kRoll, kYaw, kLeftRoll, kShift, kScale, kTerms };
using Terms = std::array<double, kTerms>;

inline double dot(const Terms& a, const Terms& b) {
  double sum = 0;
  for (int i = 0; i < kTerms; ++i) sum += a[i] * b[i];
  return sum;
}

/// A point of the scene that both cameras see.
struct Match {
  sparse::Corner corner;        ///< In the rectified left image that it was found in.
  geometry::Point left, right;  ///< In the raw images, so that it holds under any correction.
  double variance_px2;          ///< Of the difference between its rectified rows.
  double motion_px;             ///< How far down it has moved since the pair before.

  /// How much lower it lies in the right image with these terms corrected. It is exact for the
  /// terms of the Model that last linearised it, and good to first order for others.
  double row_error_px(const Terms& terms) const { return uncorrected_px - dot(slopes, terms); }
  double uncorrected_px;
  Terms slopes;
};

/// A calibrated rig with some terms corrected.
class Model {
 public:
  Model(const Rig& calibrated, const Terms& terms);

  /// It has the calibration's rectified geometry, as its view, and every term but kYaw.
  const Rig& rig() const { return rig_; }

  const Terms& terms() const { return terms_; }

  /// With every term. Null if they would change nothing.
  std::shared_ptr<const RectifyMaps> maps() const;

  /// Of a pair that maps() have rectified.
  Match match(const sparse::Corner& corner, const sparse::Shift& shift) const;

  void linearise(Match& match) const;

 private:
  /// The row of rig()'s right image that maps() bring to a point.
  double bent_row(double x, double y) const;

  Rig rig_;
  Terms terms_;
};

}  // namespace self_calibration
}  // namespace cstereo
