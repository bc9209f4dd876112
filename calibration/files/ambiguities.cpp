// What a file leaves open or gets wrong: its unit, its size, and its order of cameras.
#include "calibration/files/formats.h"
#include "calibration/hints.h"

namespace cstereo {
namespace calibration {
namespace {

// Below the first a baseline can only be metres, and from the second it is hardly anything but
// millimetres. Between them it may be either, or centimetres, inches or squares of the board.
constexpr double kSurelyMetres = 1;
constexpr double kSurelyMillimetres = 30;
// Where the format's convention is metres, it is believed up to this.
constexpr double kLongestUsualMetres = 3;

// Metres in one of the file's units, or 0 if that cannot be told.
double guess_unit(double baseline, Unit unit, Notes& notes) {
  if (unit == Unit::Metres && baseline < kLongestUsualMetres) return 1;
  if (unit == Unit::Millimetres && baseline >= kSurelyMetres) return 0.001;
  const std::string found =
      "the baseline is " + text::rounded(baseline) +
      (unit == Unit::Unknown ? " with no unit" : ", unlikely in this format's usual unit");
  if (baseline >= kSurelyMetres && baseline < kSurelyMillimetres) {
    notes.push_back(found + ", so there is no depth until " + spelt(hint::kUnit) + " or " +
                    spelt(hint::kBaseline) + " is given");
    return 0;
  }
  const bool metres = baseline < kSurelyMetres;
  notes.push_back(found + "; taken as " + (metres ? "metres" : "millimetres") + " (" +
                  spelt(hint::kUnit) + " or " + spelt(hint::kBaseline) + " says otherwise)");
  return metres ? 1 : 0.001;
}

void convert_to_metres(Rig& rig, Unit unit, Reading& reading) {
  // An endoscope's baseline is 4 mm, and a lorry's 2 m.
  constexpr double kShortestM = 0.003, kLongestM = 10;
  const CalibrationHints& hints = reading.hints;
  const double baseline = baseline_of(rig);
  const double scale = hints.baseline_m > 0          ? hints.baseline_m / baseline
                       : hints.metres_per_unit > 0   ? hints.metres_per_unit
                       : reading.metres_per_unit > 0 ? reading.metres_per_unit
                                                     : guess_unit(baseline, unit, reading.notes);
  rig.metric = scale > 0;
  for (double& length : rig.translation_m) length *= rig.metric ? scale : 1;
  const double metres = baseline_of(rig);
  if (!rig.metric || hints.baseline_m > 0 || (metres >= kShortestM && metres <= kLongestM)) return;
  reading.notes.push_back(
      "a baseline of " +
      (metres < 1 ? text::rounded(metres * 1000) + " mm" : text::rounded(metres) + " m") +
      " is implausible, and scales every depth; measure it, and give it with " +
      spelt(hint::kBaseline));
}

// NumPy's shape has the height first. A K may also be of a binned or a cropped sensor mode.
void check_size(Rig& rig, Notes& notes) {
  const std::string stated = size_text(rig.width, rig.height);
  if (suits_principal_points(rig, {rig.width, rig.height})) return;
  if (suits_principal_points(rig, {rig.height, rig.width})) {
    set_size(rig, {rig.height, rig.width});
    notes.push_back(
        "the size " + stated + " was taken as [height, width], since the principal points suit " +
        size_text(rig.width, rig.height) + " (" + spelt(hint::kSize) + " says otherwise)");
    return;
  }
  const bool larger = rig.left.cx_px > rig.width / 2.0;
  notes.push_back("the principal points are far from the centre of the stated " + stated +
                  ", so the matrices may be of a " + (larger ? "larger" : "smaller") +
                  " image, of about " + size_by_principal_points(rig) +
                  "; if so, depth is wrong: give that size with " + spelt(hint::kSize) +
                  ", or calibrate in this sensor mode");
}

}  // namespace

bool suits_principal_points(const Rig& rig, const cv::Size& size) {
  return std::fabs((rig.left.cx_px + rig.right.cx_px) / size.width - 1) <= 0.17 &&
         std::fabs((rig.left.cy_px + rig.right.cy_px) / size.height - 1) <= 0.25;
}

std::string size_by_principal_points(const Rig& rig) {
  return text::rounded(std::round(rig.left.cx_px + rig.right.cx_px), 6) + "x" +
         text::rounded(std::round(rig.left.cy_px + rig.right.cy_px), 6);
}

void resolve_ambiguities(Rig& rig, Unit unit, Reading& reading) {
  Notes& notes = reading.notes;
  if (is_swapped(rig)) {
    rig = exchanged(rig);
    notes.emplace_back(
        "the cameras are swapped, or both upside down: the one listed first stands on the right, "
        "so its images must be given as the right ones");
  }
  if (unit != Unit::Stated && has_view(rig) && !geometry::view_aligns_rows(rig)) {
    rig.view = RectifiedView();
    notes.emplace_back("its rectification does not fit its cameras' pose, and was made afresh");
  }
  geometry::validate_model(rig);
  if (rig.width != 0 && reading.hints.width == 0 && !reading.size_is_sure) check_size(rig, notes);
  note_turns(rig, notes);
  convert_to_metres(rig, unit, reading);
  if (rig.width == 0 || has_view(rig) || !rig.metric) return;
  const RectifiedView view = view_of(rig);
  if (view.geometry.disparity_offset_px() > 0 && !geometry::leaves_images_untouched(rig, view)) {
    notes.push_back("the cameras are toed in, so a disparity of 0 is at " +
                    text::rounded(view.geometry.depth_m(0)) +
                    " m, and what lies farther has a negative one");
  }
}

}  // namespace calibration
}  // namespace cstereo
