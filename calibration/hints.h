// What each front end calls the fields of CalibrationHints, for spelt().
#pragma once

#include "cstereo/spelling.h"

namespace cstereo {
namespace hint {

// A keyword that is a plain word has backquotes, or it would be read as part of the sentence.
constexpr SettingNames kFocal = {"hints.focal_px", "focal_px", "focal"};
constexpr SettingNames kBaseline = {"hints.baseline_m", "baseline_m", "baseline"};
constexpr SettingNames kUnit = {"hints.metres_per_unit", "metres_per_unit", "calibration-unit"};
constexpr SettingNames kSize = {"hints.width/height", "calibrated_size", "calibration-size"};
constexpr SettingNames kCameras = {"hints.left_camera/right_camera", "`cameras`",
                                   "calibration-cameras"};
constexpr SettingNames kLens = {"hints.model", "`fisheye`", "calibration-lens"};
constexpr SettingNames kKeys = {"hints.keys", "`keys`", "calibration-keys"};
constexpr SettingNames kFit = {"hints.fit", "calibration_fit", "calibration-fit"};
constexpr SettingNames kFieldOfView = {"hints.field_of_view_deg", "field_of_view_deg",
                                       "field-of-view"};

}  // namespace hint
}  // namespace cstereo
