#include "calibration/fit.h"

#include <cmath>

#include "calibration/geometry.h"
#include "calibration/hints.h"

namespace cstereo {
namespace calibration {
namespace {

using Fit = CalibrationHints::Fit;

// Binning divides a side by a whole number, and rounds it.
bool is_binned(int side, int other) {
  const double larger = std::max(side, other), smaller = std::min(side, other);
  return std::fabs(larger / std::round(larger / smaller) - smaller) < 1;
}

// As from 800 rows to 720. At the same width, z is the same whether rows were cut or squeezed. The
// step from 4:3 to 16:9 is too large to tell: some cameras cut rows for it, and others add columns.
bool is_trimmed(const Rig& rig, int width, int height) {
  return width == rig.width && 5 * std::min(height, rig.height) >= 4 * std::max(height, rig.height);
}

// About the middle. A size that is larger than the rig's undoes such a crop.
Rig cropped(Rig rig, int width, int height) {
  const double x = (rig.width - width) / 2.0, y = (rig.height - height) / 2.0;
  for (Camera* camera : {&rig.left, &rig.right}) {
    camera->cx_px -= x;
    camera->cy_px -= y;
  }
  RectifiedGeometry& ideal = rig.view.geometry;
  if (ideal.width == rig.width && ideal.height == rig.height &&
      geometry::quarter_turns(rig).left == 0) {
    ideal.left_cx_px -= x;
    ideal.right_cx_px -= x;
    ideal.cy_px -= y;
  } else {
    rig.view = RectifiedView();
  }
  set_size(rig, {width, height});
  validate(rig);
  return rig;
}

// From a rig's size to that of the frames.
struct Change {
  Rig rig;
  int width, height;
  Fitting fitting;

  std::string opening() const {
    return fitting.name + ": made for " + size_text(rig.width, rig.height) + " images, ";
  }

  // `other` is the fit that the user may have meant, if there is one.
  Rig made(const Rig& result, const std::string& how, const std::string& other,
           Notes* notes) const {
    const bool guessed = fitting.hints.fit == Fit::Auto && !other.empty();
    if (notes) {
      notes->push_back(opening() + "and " + how + " to " + size_text(width, height) +
                       (guessed ? " (" + spelt(hint::kFit, other) + " says otherwise)" : ""));
    }
    return with_field_of_view(result, fitting.hints.field_of_view_deg);
  }

  Rig as_scaled(Notes* notes) const {
    return made(resized(rig, width, height), "scaled", "crop", notes);
  }

  Rig as_cropped(Notes* notes) const {
    return made(cropped(rig, width, height), "cropped about their middle", "scale", notes);
  }

  // Frames that are larger than the rig's may reach past where its lenses' formulas hold.
  bool can_be_cropped() const {
    try {
      cropped(rig, width, height);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  [[noreturn]] void refuse() const {
    throw Error(opening() + "but the frames are " + size_text(width, height) + "; give " +
                spelt(hint::kFit, "scale") + " if they are resized, or " +
                spelt(hint::kFit, "crop") +
                " if they are cut from the middle, pixel for pixel. If they are both, calibrate at "
                "that size; if the stated size is wrong, give " +
                spelt(hint::kSize));
  }

  // For frames of the rig's shape. The offset between the raw images' rows is scaled by resizing,
  // and kept by cropping. A rig that has drifted can mimic either, so the winner must fit closely.
  // Without a winner, a whole factor is taken for binning, unless a crop fits far better.
  Rig by_rows(const RowError& row_error_px, Notes* notes) const {
    constexpr double kAlignedPx = 0.3, kApartPx = 1;
    const double if_scaled = row_error_px(as_scaled(nullptr));
    const double if_cropped = can_be_cropped() ? row_error_px(as_cropped(nullptr)) : HUGE_VAL;
    if (if_scaled <= kAlignedPx && if_cropped >= kApartPx) return as_scaled(notes);
    if (if_cropped <= kAlignedPx && if_scaled >= kApartPx) return as_cropped(notes);
    if (!is_binned(rig.width, width) || (if_scaled > kAlignedPx && if_cropped < if_scaled / 2))
      refuse();
    return as_scaled(notes);
  }
};

}  // namespace

// Sides are rounded when an image is resized, so a pixel either way is the same shape.
bool has_shape(const Rig& rig, int width, int height) {
  const double across = static_cast<double>(width) / rig.width;
  return std::fabs(rig.height * across - height) <= std::max(1.0, across);
}

Rig fitted(const Rig& rig, int width, int height, const Fitting& fitting, Notes* notes) {
  geometry::validate_size("image", width, height);
  const Change change = {rig, width, height, fitting};
  if (fitting.hints.fit == Fit::Scale) return change.as_scaled(notes);
  if (fitting.hints.fit == Fit::Crop) return change.as_cropped(notes);
  if (has_shape(rig, width, height)) {
    Rig guess = change.as_scaled(nullptr);
    guess.settle = [change](const RowError& row_error_px, Notes* later_notes) {
      return change.by_rows(row_error_px, later_notes);
    };
    return guess;
  }
  if (is_trimmed(rig, width, height)) return change.as_cropped(notes);
  const int binned_height = static_cast<int>(std::lround(1.0 * rig.height * width / rig.width));
  if (!fitting.bins_and_crops || !is_binned(rig.width, width) || height > binned_height)
    change.refuse();
  return change.made(cropped(resized(rig, width, binned_height), width, height),
                     "binned to " + size_text(width, binned_height) + " and cropped", "", notes);
}

Rig settled(const Rig& rig, Notes* notes) {
  return rig.settle ? rig.settle([](const Rig&) { return NAN; }, notes) : rig;
}

// Zooms about the middle of the image, whose ray has the slope `aside`. The edges' slopes are
// aside +- half, and their angles must differ by `span`.
Rig with_field_of_view(Rig rig, double degrees) {
  if (degrees == 0) return rig;
  rig.view = view_of(rig);
  RectifiedGeometry& ideal = rig.view.geometry;
  const double middle_x = (ideal.width - 1) / 2.0, middle_y = (ideal.height - 1) / 2.0;
  const double aside = (middle_x - ideal.left_cx_px) / ideal.focal_px, span = degrees * M_PI / 180;
  const double half = (std::hypot(1, aside * std::sin(span)) - std::cos(span)) / std::sin(span);
  const double zoom = ideal.width / (2 * half * ideal.focal_px);
  ideal.focal_px *= zoom;
  ideal.focal_y_px *= zoom;
  for (double* cx_px : {&ideal.left_cx_px, &ideal.right_cx_px})
    *cx_px = middle_x + (*cx_px - middle_x) * zoom;
  ideal.cy_px = middle_y + (ideal.cy_px - middle_y) * zoom;
  return rig;
}

}  // namespace calibration
}  // namespace cstereo
