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

}  // namespace

// Sides are rounded when an image is resized, so a pixel either way is the same shape.
bool has_shape(const Rig& rig, int width, int height) {
  const double across = static_cast<double>(width) / rig.width;
  return std::fabs(rig.height * across - height) <= std::max(1.0, across);
}

Rig fitted(const Rig& rig, int width, int height, Fit fit, bool bins_and_crops, std::string& note) {
  geometry::validate_size("image", width, height);
  const std::string made = "made for " + size_text(rig.width, rig.height) + " images";
  const std::string frames = size_text(width, height);
  const auto unless = [&](const char* other) {
    return fit == Fit::Auto ? " (" + spelt(hint::kFit, other) + " says otherwise)" : "";
  };
  const bool binned = fit == Fit::Auto && is_binned(rig.width, width);
  if (fit == Fit::Scale || (binned && has_shape(rig, width, height))) {
    note = made + ", and scaled to " + frames + unless("crop");
    return resized(rig, width, height);
  }
  if (fit == Fit::Crop || is_trimmed(rig, width, height)) {
    note = made + ", and cropped about their middle to " + frames + unless("scale");
    return cropped(rig, width, height);
  }
  const int binned_height = static_cast<int>(std::lround(1.0 * rig.height * width / rig.width));
  if (binned && bins_and_crops && height < binned_height) {
    note = made + ", binned to " + size_text(width, binned_height) + " and cropped to " + frames;
    return cropped(resized(rig, width, binned_height), width, height);
  }
  throw Error(made + ", but the frames are " + frames + "; give " + spelt(hint::kFit, "scale") +
              " if they are resized, or " + spelt(hint::kFit, "crop") +
              " if they are cut from the middle, pixel for pixel. If they are both, calibrate at "
              "that size; if the stated size is wrong, give " +
              spelt(hint::kSize));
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
