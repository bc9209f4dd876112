// Loading a calibration, and fitting it to the size of the frames.
#include "cstereo/calibration.h"

#include <cmath>

#include "calibration/files/formats.h"
#include "calibration/fit.h"
#include "calibration/hints.h"
#include "lib/io/files.h"

namespace cstereo {
namespace {

void validate(const CalibrationHints& hints) {
  for (const double length : {hints.metres_per_unit, hints.baseline_m, hints.focal_px}) {
    if (std::isfinite(length) && length >= 0) continue;
    throw OptionError("a baseline, unit or focal length is " + text::rounded(length) +
                      ", but must be positive");
  }
  const double degrees = hints.field_of_view_deg;
  if (degrees != 0 && !(degrees >= 1 && degrees <= 170)) {
    throw OptionError(spelt(hint::kFieldOfView) + " is " + text::rounded(degrees) +
                      ", but must be 1 to 170 degrees");
  }
  const bool sized = hints.width != 0 || hints.height != 0;
  if (sized && (std::min(hints.width, hints.height) < 1 ||
                std::max(hints.width, hints.height) > kMaxImageSide)) {
    throw OptionError("the calibration's size is " + size_text(hints.width, hints.height) +
                      ", but each side must be 1 to " + std::to_string(kMaxImageSide));
  }
}

// Of several rigs, the hinted size keeps the nearest.
Rig sized_by_hint(const std::vector<Rig>& rigs, const CalibrationHints& hints) {
  const auto distance = [&](const Rig& rig) {
    return std::abs(rig.width - hints.width) + std::abs(rig.height - hints.height);
  };
  Rig nearest = *std::min_element(rigs.begin(), rigs.end(), [&](const Rig& a, const Rig& b) {
    return distance(a) < distance(b);
  });
  calibration::set_size(nearest, {hints.width, hints.height});
  return nearest;
}

Rig sized_by_frames(Rig rig, int width, int height, const std::string& name) {
  if (!calibration::suits_principal_points(rig, {width, height})) {
    throw Error(name + ": no image size is stated, and the principal points suggest about " +
                calibration::size_by_principal_points(rig) + ", not the frames' " +
                size_text(width, height) + "; give the size that it was made at with " +
                spelt(hint::kSize));
  }
  calibration::set_size(rig, {width, height});
  return rig;
}

// The rig of a focal length and a baseline has its principal points at the centre.
Rig centred(Rig rig, int width, int height) {
  calibration::set_size(rig, {width, height});
  rig.left.cx_px = rig.right.cx_px = (width - 1) / 2.0;
  rig.left.cy_px = rig.right.cy_px = (height - 1) / 2.0;
  validate(rig);
  return rig;
}

Rig rig_of_hints(const CalibrationHints& hints) {
  if (hints.baseline_m == 0)
    throw OptionError(spelt(hint::kFocal) + " needs " + spelt(hint::kBaseline));
  if (hints.metres_per_unit > 0 || hints.left_camera != hints.right_camera || !hints.keys.empty() ||
      hints.model != CalibrationHints::Model::FromFile) {
    throw OptionError(spelt(hint::kFocal) + " takes only " + spelt(hint::kBaseline) + ", " +
                      spelt(hint::kSize) + ", " + spelt(hint::kFit) + " and " +
                      spelt(hint::kFieldOfView) + "; the rest describe a file");
  }
  const Rig rig = calibration::rectified_rig(
      calibration::pinhole(hints.focal_px, hints.focal_px, 0, 0), hints.baseline_m);
  return hints.width == 0 ? rig : centred(rig, hints.width, hints.height);
}

}  // namespace

Calibration::Calibration(const std::vector<std::string>& paths, const CalibrationHints& hints)
    : hints_(hints), name_(text::join(paths, " and ")) {
  validate(hints);
  if (hints.focal_px > 0) {
    if (!paths.empty())
      throw OptionError(spelt(hint::kFocal) +
                        " stands in for a calibration file; give one or the other");
    name_ = spelt(hint::kFocal);
    format_ = "a focal length and a baseline";
    rigs_ = {rig_of_hints(hints)};
    return;
  }
  if (paths.empty())
    throw OptionError("a calibration is one file or two, or " + spelt(hint::kFocal) + " with " +
                      spelt(hint::kBaseline));
  if (paths.size() > 2) {
    throw OptionError("a calibration is one file or two, not " + std::to_string(paths.size()));
  }
  calibration::Files files;
  calibration::Reading reading(hints);
  for (const std::string& path : paths) {
    for (const calibration::Fields& file : calibration::read_container(path)) files.push_back(file);
    if (!support::is_folder(path)) {
      reading.paths.push_back(path);
      continue;
    }
    for (const std::string& name : support::list_folder(path))
      reading.paths.push_back(support::join(path, name));
  }
  if (paths.size() == 2 && support::same_file(paths[0], paths[1])) {
    throw Error(paths[0] + " is given twice");
  }
  const calibration::Format& format = calibration::format_of(files, hints);
  const bool arrays = format.read == calibration::read_named_arrays && !files[0].container.empty();
  format_ = arrays ? files[0].container + " arrays" : format.name;
  rigs_ = format.read(files, reading);
  paths_ = reading.paths;
  try {
    for (Rig& rig : rigs_) calibration::resolve_ambiguities(rig, format.unit, reading);
  } catch (const Error& error) {
    throw Error(name_ + ": " + error.what());
  }
  if (hints.width != 0) rigs_ = {sized_by_hint(rigs_, hints)};
  for (Rig& rig : rigs_) {
    if (rig.width != 0) rig = calibration::with_field_of_view(rig, hints.field_of_view_deg);
  }
  const Notes& notes = reading.notes;
  for (auto note = notes.begin(); note != notes.end(); ++note) {
    if (std::find(notes.begin(), note, *note) == note)
      notes_.push_back(name_ + ": " + text::printable(*note, 400));
  }
}

Rig Calibration::rig_for(int width, int height, Notes* notes) const {
  return calibration::settled(fit_to(rigs_, width, height, notes), notes);
}

Rig Calibration::operator()(int width, int height, Notes* notes) const {
  notes->insert(notes->end(), notes_.begin(), notes_.end());
  if (rigs_[0].width != 0) return fit_to(rigs_, width, height, notes);
  if (first_.width == 0) first_ = fit_to(rigs_, width, height, nullptr);
  // A data set's rectified images may differ by a border, as KITTI's do, with one focal length.
  const auto is_near = [](int side, int first) { return std::abs(side - first) <= 0.03 * first; };
  const bool alike = is_near(width, first_.width) && is_near(height, first_.height);
  return fit_to(alike ? rigs_ : std::vector<Rig>{first_}, width, height, notes);
}

Rig Calibration::with_size(Rig rig, int width, int height, Notes* notes) const {
  rig = paths_.empty() ? centred(rig, width, height) : sized_by_frames(rig, width, height, name_);
  if (notes && !paths_.empty()) {
    notes->push_back(name_ + ": no image size is stated; taken as " + size_text(width, height) +
                     " (" + spelt(hint::kSize) + " says otherwise)");
  }
  return calibration::with_field_of_view(rig, hints_.field_of_view_deg);
}

Rig Calibration::fit_to(const std::vector<Rig>& rigs, int width, int height, Notes* notes) const {
  std::vector<std::string> sizes;
  std::vector<Rig> of_same_shape;
  for (const Rig& rig : rigs) {
    if (rig.width == width && rig.height == height) return rig;
    if (rig.width == 0) return with_size(rig, width, height, notes);
    if (calibration::has_shape(rig, width, height)) of_same_shape.push_back(rig);
    sizes.push_back(size_text(rig.width, rig.height));
  }
  // A camera's modes crop its sensor differently, so it matters which one the frames came from.
  if (rigs.size() > 1 && (of_same_shape.size() != 1 || hints_.fit == CalibrationHints::Fit::Crop)) {
    throw Error(name_ + ": made for " + text::join(sizes, " or ") + " images, but the frames are " +
                size_text(width, height) + "; say which they were cropped or resized from with " +
                spelt(hint::kSize));
  }
  return calibration::fitted(rigs.size() > 1 ? of_same_shape[0] : rigs[0], width, height,
                             {name_, hints_, format_ == calibration::kDepthAi}, notes);
}

}  // namespace cstereo
