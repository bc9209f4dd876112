// The parts of a rig, found among a file's fields by the names that tools and people give them.
#pragma once

#include "calibration/files/fields.h"
#include "calibration/geometry.h"
#include "cstereo/calibration.h"

namespace cstereo {
namespace calibration {

// The table of names. The first of each is the one that messages use, and plain_name() adds the
// usual abbreviations.
constexpr char kMatrix[] =
    "camera_matrix M K KK cm matrix K_matrix cam_mats intrinsics intrinsic_matrix "
    "intrinsic_parameters "
    "camera_intrinsics camera_intrinsic_matrix";
constexpr char kDistortion[] =
    "distortion_coefficients D kc dc distortion distortions distortion_vector distortion_matrix "
    "camera_distortion camera_distortion_coefficients lens_distortion D_FE";
constexpr char kRectifying[] = "rectification_matrix R_rect R rect rectification rect_trans";
constexpr char kProjection[] = "projection_matrix P_rect P proj projection proj_matrix proj_mats";
constexpr char kRotation[] = "R rotation rotation_matrix R_matrix rotate rvec rotation_vector om";
constexpr char kTranslation[] = "T translation translation_vector translation_matrix T_matrix tvec";
constexpr char kSize[] =
    "image_size size frame_size resolution image_resolution camera_resolution image_dim dim "
    "image_wh "
    "frame_wh size_wh image_size_wh resolution_wh";
constexpr char kShape[] = "image_shape frame_shape shape image_hw frame_hw size_hw image_size_hw";
constexpr char kWidth[] =
    "image_width width frame_width size.width image_size.width resolution.width camera_width "
    "image_w nx";
constexpr char kHeight[] =
    "image_height height frame_height size.height image_size.height resolution.height "
    "camera_height image_h ny";
constexpr char kFocal[] = "fx mu focal_length_x focal_x fx_px focal_length_px focal_px";

using Model = CalibrationHints::Model;

/// The lens model that the fields name, or FromFile. Refuses a model that is not supported.
Model model_of(const Fields& fields);

/// An undistorted camera from a 3x3 matrix, or from fx, fy, cx and cy in a list or by their names.
Camera pinhole_of(const Field& matrix);
Camera pinhole_of(const Fields& camera);

/// Sets the lens from a list of coefficients in OpenCV's order, from MATLAB's two lists, or from
/// k1, k2 and so on. Returns false if there are none of these.
bool set_lens(Camera& camera, const Fields& fields, Model model = Model::FromFile);

/// Four coefficients with no model: throws Error if they may be a fisheye's, and else adds a note.
void doubt_pinhole(const Camera& camera, const Fields& fields, Notes& notes);

/// Metres in the unit that a word such as "mm" or "inches" names, or 0.
double metres_in(const std::string& unit);

/// The size that the fields state, or 0 x 0.
cv::Size size_of(const Fields& fields);
cv::Size size_of(const Field& width_and_height);

/// Two cameras of one size, not yet placed.
Rig rig_of(const Fields& left, const Fields& right, Model model = Model::FromFile);

/// Two equal cameras whose images are rectified.
Rig rectified_rig(const Camera& camera, double baseline);

/// From a 3x3 matrix or a rotation vector.
Rotation rotation_of(const Field& rotation);

/// From a 4x4 matrix or its first three rows; and from a rotation and a translation by their names.
Pose pose_of(const Field& matrix);
Pose pose_of(const Fields& fields);

/// A camera's rectifying rotation and 3x4 projection, as ROS, OpenCV and KITTI store them.
struct Projection {
  explicit Projection(const Fields& camera);
  Rotation rotation = kNoRotation;
  Camera ideal;
  cv::Vec3d offset;  ///< Of the common origin, seen from this rectified camera.
};

bool share_rows(const Projection& first, const Projection& second);

/// Sets the pose that two projections imply, and their view, or adds a note if that is unusable.
void set_view(Rig& rig, const Projection& first, const Projection& second, Notes& notes);

}  // namespace calibration
}  // namespace cstereo
