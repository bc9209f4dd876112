// Calibration files. docs/calibration.md lists the formats.
//
//     cstereo::Calibration calibration({"left.yaml", "right.yaml"});
//     cstereo::Rectification rectification = cstereo::rectify(calibration.rig_for(1280, 720));
//     options.rectification = rectification.maps;
#pragma once

#include <string>
#include <vector>

#include "cstereo/api.h"
#include "cstereo/rig.h"

namespace cstereo {

/// What a file may leave open. Zero, in any field, leaves it to the file.
struct CalibrationHints {
  double metres_per_unit = 0;  ///< The unit of the file's lengths: 0.001 for millimetres.
  double baseline_m = 0;       ///< The true distance between the cameras, whatever the unit.
  int width = 0, height = 0;   ///< The size of the images that the file was made from.
  /// The numbers of the two cameras to use, of a Kalibr, KITTI or DepthAI file. Equal numbers: the
  /// default.
  int left_camera = 0, right_camera = 0;
  /// What four distortion coefficients mean, in a file that records no lens model.
  enum class Model { FromFile, Pinhole, Fisheye } model = Model::FromFile;
  /// With baseline_m, and in place of any file: the focal length of images that are rectified.
  double focal_px = 0;
  /// Which key is what, where the names do not tell, as in "K1=cam_a,D1=lens_a". The parts are K1,
  /// D1, K2, D2, R, T and size.
  std::string keys;
  /// How frames of another size came from the calibrated ones: resized, or cut from their middle.
  /// Auto goes by the sizes and, in a Pipeline, by the rows of the first pair.
  enum class Fit { Auto, Scale, Crop } fit = Fit::Auto;
  double field_of_view_deg = 0;  ///< Of the rectified images, across.
};

/// A hint as people type it, in a flag or a property.
struct HintRow {
  const char *name, *value, *help;  ///< Such as "calibration-size", "WxH" and what it is for.
  void (*set)(CalibrationHints& hints, const std::string& text);  ///< Throws OptionError.
};
CSTEREO_API const std::vector<HintRow>& hint_table();

/// Sentences for the user, each naming something that was assumed or changed. Show them.
using Notes = std::vector<std::string>;

/// The contents of a calibration file, or of a pair of files.
class CSTEREO_API Calibration {
 public:
  /// Reads one file or folder, or two files in either order, and recognises the format by content.
  /// With a focal length among the hints, `paths` is empty. Throws Error with the file, the line
  /// and the cause, and OptionError for an impossible hint.
  explicit Calibration(const std::vector<std::string>& paths,
                       const CalibrationHints& hints = CalibrationHints());

  /// The format's name, such as "ROS camera_info".
  const std::string& format() const { return format_; }

  /// The files that it came from, with those in a folder and those that a file names.
  const std::vector<std::string>& paths() const { return paths_; }

  /// What was assumed in reading.
  const Notes& notes() const { return notes_; }

  /// One rig for each image size in the file. A rig's size is 0 x 0 if the file states none.
  const std::vector<Rig>& rigs() const { return rigs_; }

  /// The rig for raw images of this size. One made at another size is scaled or cropped, as
  /// CalibrationHints::fit says, with a note. Throws Error if it cannot be told which.
  Rig rig_for(int width, int height, Notes* notes = nullptr) const;

  /// The same, with notes() added too. This lets Pipeline::set_rig take a Calibration. What
  /// the rows may tell is left to Rig::settle. A calibration that states no size keeps that of the
  /// first call, so that its focal length is not applied to frames of two scales. Only one thread
  /// may call this on each copy.
  Rig operator()(int width, int height, Notes* notes) const;

 private:
  Rig with_size(Rig rig, int width, int height, Notes* notes) const;
  Rig fit_to(const std::vector<Rig>& rigs, int width, int height, Notes* notes) const;

  CalibrationHints hints_;
  mutable Rig first_;  // Has no size until operator() has given one to a rig without.
  std::string name_, format_;
  std::vector<std::string> paths_;
  Notes notes_;
  std::vector<Rig> rigs_;
};

/// The text of cstereo's own file for a rig. Throws Error if the rig is invalid or not metric.
CSTEREO_API std::string to_yaml(const Rig& rig);

/// The texts of ROS's camera_info files for a rig, left then right. Throws as to_yaml() does.
CSTEREO_API std::array<std::string, 2> to_ros_yaml(const Rig& rig);

}  // namespace cstereo
