#include "calibration/hints.h"

#include "calibration/files/cameras.h"

namespace cstereo {
namespace {

using Hints = CalibrationHints;
using Text = const std::string&;

[[noreturn]] void refuse(const SettingNames& names, Text given, const char* allowed) {
  throw OptionError(spelt(names) + " is " + text::quoted(given) + ", but must be " + allowed);
}

bool parse_pair(Text given, char between, int& first, int& second) {
  const std::size_t at = given.find(between);
  return at != std::string::npos && text::parse_integer(given.substr(0, at), first) &&
         text::parse_integer(given.substr(at + 1), second);
}

void set_focal(Hints& hints, Text given) {
  if (text::parse_number(given, hints.focal_px) && hints.focal_px > 0) return;
  refuse(hint::kFocal, given, "a number of pixels above 0");
}

void set_baseline(Hints& hints, Text given) {
  if (text::parse_number(given, hints.baseline_m) && hints.baseline_m > 0 && hints.baseline_m < 20)
    return;
  refuse(hint::kBaseline, given, "in metres, above 0 and below 20");
}

void set_unit(Hints& hints, Text given) {
  hints.metres_per_unit = calibration::metres_in(given);
  if (hints.metres_per_unit == 0) refuse(hint::kUnit, given, "m, cm or mm");
}

void set_size(Hints& hints, Text given) {
  if (parse_pair(text::lower_case(given), 'x', hints.width, hints.height) && hints.width > 0 &&
      hints.height > 0)
    return;
  refuse(hint::kSize, given, "WxH, such as 640x480");
}

void set_cameras(Hints& hints, Text given) {
  if (parse_pair(given, ',', hints.left_camera, hints.right_camera) &&
      hints.left_camera != hints.right_camera)
    return;
  refuse(hint::kCameras, given, "L,R: the numbers of two different cameras");
}

void set_lens(Hints& hints, Text given) {
  const std::string word = text::lower_case(given);
  if (word != "pinhole" && word != "fisheye") refuse(hint::kLens, given, "pinhole or fisheye");
  hints.model = word == "pinhole" ? Hints::Model::Pinhole : Hints::Model::Fisheye;
}

void set_keys(Hints& hints, Text given) {
  hints.keys = given;
}

void set_fit(Hints& hints, Text given) {
  if (given != "auto" && given != "scale" && given != "crop")
    refuse(hint::kFit, given, "auto, scale or crop");
  using Fit = Hints::Fit;
  hints.fit = given == "scale" ? Fit::Scale : given == "crop" ? Fit::Crop : Fit::Auto;
}

void set_field_of_view(Hints& hints, Text given) {
  if (text::parse_number(given, hints.field_of_view_deg) && hints.field_of_view_deg > 0) return;
  refuse(hint::kFieldOfView, given, "a number of degrees above 0");
}

}  // namespace

const std::vector<HintRow>& hint_table() {
  static const std::vector<HintRow> kTable = {
      {hint::kFocal.flag, "PX", "with a baseline and no file: the focal length of rectified images",
       set_focal},
      {hint::kBaseline.flag, "METRES", "the distance between the cameras, in place of a file's",
       set_baseline},
      {hint::kUnit.flag, "m|cm|mm", "the unit of the calibration's lengths", set_unit},
      {hint::kSize.flag, "WxH", "the image size that it was made at", set_size},
      {hint::kCameras.flag, "L,R", "which cameras of a Kalibr, KITTI or DepthAI file", set_cameras},
      {hint::kLens.flag, "pinhole|fisheye", "what four coefficients describe", set_lens},
      {hint::kKeys.flag, "K1=KEY,...", "which key is K1, D1, K2, D2, R, T or size", set_keys},
      {hint::kFit.flag, "auto|scale|crop",
       "how frames of another size came from the calibrated ones", set_fit},
      {hint::kFieldOfView.flag, "DEGREES", "of the rectified images, across", set_field_of_view}};
  return kTable;
}

}  // namespace cstereo
