// A stereo rig, and the rectification that a Matcher needs for it.
//
// Axes are x right, y down, z forward. Pixel (0, 0) is the centre of the top left pixel.
#pragma once

#include <array>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "cstereo/api.h"
#include "cstereo/error.h"
#include "cstereo/geometry.h"
#include "cstereo/rectification.h"

namespace cstereo {

/// A 3x3 rotation matrix, row by row.
using Rotation = std::array<double, 9>;

constexpr Rotation kNoRotation = {{1, 0, 0, 0, 1, 0, 0, 0, 1}};

/// How a lens bends rays, with the meaning of Camera::distortion. The formulas are OpenCV's.
enum class Lens {
  RadialTangential,  ///< k1, k2, p1, p2, k3.
  Rational,          ///< k1, k2, p1, p2, k3, k4, k5, k6.
  Equidistant,       ///< Fisheye: k1, k2, k3, k4.
};

/// "radial-tangential", "rational" or "equidistant". Parsing also takes "fisheye" for the last, and
/// throws OptionError.
CSTEREO_API const char* to_string(Lens lens);
CSTEREO_API Lens parse_lens(const std::string& name);

struct Camera {
  double fx_px = 0, fy_px = 0, cx_px = 0, cy_px = 0;
  Lens lens = Lens::RadialTangential;
  std::array<double, 8> distortion = {{0, 0, 0, 0, 0, 0, 0, 0}};  ///< Those past the lens's are 0.
  /// OpenCV's further coefficients of a Rational lens: s1 to s4, and the sensor's tilt about x and
  /// y.
  std::array<double, 6> prism_and_tilt = {{0, 0, 0, 0, 0, 0}};
  double skew_px = 0;  ///< The camera matrix's second number, which MATLAB may estimate.
  /// How far from its axis the lens is known. Rays beyond that are rectified to black, and give no
  /// depth. 0 is no limit.
  double trusted_angle_rad = 0;
};

/// A choice of rectified cameras: ROS's and OpenCV's R and P matrices.
struct RectifiedView {
  /// From each raw camera's axes to the rectified ones.
  Rotation left_rotation = kNoRotation, right_rotation = kNoRotation;
  RectifiedGeometry geometry;
};

struct Rig;

/// How far apart a rig leaves the rows of the pair at hand, in pixels. It is infinite if they are
/// not rectified at all, and NaN if the pair cannot tell.
using RowError = std::function<double(const Rig& rig)>;

struct Rig {
  int width = 0, height = 0;  ///< Of one raw image.
  Camera left, right;

  /// A point p in the left camera's axes is rotation * p + translation_m in the right camera's, so
  /// the translation's x is negative if the cameras stand upright, side by side.
  Rotation rotation = kNoRotation;
  std::array<double, 3> translation_m = {{0, 0, 0}};

  /// False if the translation's unit is unknown. Such a rig rectifies, but gives no depth.
  bool metric = true;

  /// True if the frames come the other way round: the image that is given as the left one is the
  /// right camera's. Whatever rectifies with this rig exchanges the two.
  bool swapped = false;

  /// The view that the calibration's maker chose, if its focal_px is not 0; rectify() then keeps to
  /// it. Its baseline_m is ignored.
  RectifiedView view;

  /// Set only if this rig is a guess, for frames that may have been resized or cropped from the
  /// calibrated ones. A Pipeline calls it with their first pair, and uses the rig that it returns.
  /// It may add sentences for the user, and throws Error if the doubt remains.
  std::function<Rig(const RowError& row_error_px, std::vector<std::string>* notes)> settle;
};

struct Rectification {
  /// For Options::rectification. Null if the rig's images are rectified already.
  std::shared_ptr<const RectifyMaps> maps;
  RectifiedView view;

  const RectifiedGeometry& geometry() const { return view.geometry; }
};

/// Throws Error, naming the field, for a rig that is impossible or that cannot be rectified along
/// rows: one camera in front of the other, or left and right exchanged.
CSTEREO_API void validate(const Rig& rig);

/// The same rig for images that were resized, not cropped, to this size.
CSTEREO_API Rig resized(const Rig& rig, int width, int height);

/// Makes the maps, once for a rig. Unless the rig brings a view, the rectified images have the raw
/// size, one principal point, and the widest field without black borders; a fisheye keeps its
/// central resolution instead, as do pixels that are not square. Cameras that are strongly toed in
/// get a principal point each, which brings what they look at within the search. The images of a
/// vertical rig are given a quarter turn, which exchanges their width and height, and those of a
/// camera that is upside down a half turn. Throws as validate() does.
CSTEREO_API Rectification rectify(const Rig& rig);

}  // namespace cstereo
