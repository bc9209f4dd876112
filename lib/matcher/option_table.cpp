// To add an option, give Options a field, this table a row, and docs/settings.md a line.
#include "cstereo/option_table.h"

#include "lib/matcher/option_rows.h"

namespace cstereo {
namespace {

void check_min_disparity(const Options& options) {
  require_within("min_disparity", options.min_disparity, -kFarthestDisparity,
                 kFarthestDisparity + 1 - std::max(options.disparities, 1));
}

void check_paths(const Options& options) {
  if (options.paths != 4 && options.paths != 8) refuse("paths", options.paths, "4 or 8");
}

std::vector<OptionRow> make_table() {
  using O = Options;
  return {
      Row("preset", "trades time for accuracy")
          .choice(&O::preset, {"fast", "balanced", "accurate"}),
      Row("backend", "where matching runs")
          .choice(&O::backend, {"auto", "cpu", "cuda"})
          .same_results(),
      Row("disparities", "how many whole pixels to search; auto is a quarter of the width")
          .integer(&O::disparities, 1, kMaxDisparities)
          .or_word("auto", kAutoDisparities),
      Row("min_disparity", "the first of them")
          .integer(&O::min_disparity, "-2047 to 2047", check_min_disparity),
      Row("roi", "match only this part of the left image").rectangle(&O::roi),
      Row("input_bits", "bits in use in 16-bit images")
          .integer(&O::input_bits, 8, 16)
          .or_word("auto", 0),
      Row("threads", "CPU threads; auto is one for each core")
          .integer(&O::threads, 0, 1024)
          .or_word("auto", 0)
          .same_results(),
      Row("paths", "aggregation paths")
          .integer(&O::paths, "4 or 8", check_paths)
          .or_word("preset", kFromPreset),
      Row("p1", "penalty for a step of one disparity")
          .integer(&O::p1, 0, 255)
          .or_word("preset", kFromPreset),
      Row("p2", "penalty for a larger step").integer(&O::p2, 0, 255).or_word("preset", kFromPreset),
      Row("uniqueness_percent", "margin over the second-best match, in percent")
          .integer(&O::uniqueness_percent, 0, 100)
          .or_word("preset", kFromPreset)
          .with_flag("uniqueness"),
      Row("speckle_size", "remove islands of fewer pixels")
          .integer(&O::speckle_size, 0, kMaxImageSide * kMaxImageSide)
          .or_word("preset", kFromPreset),
      Row("min_confidence", "drop less confident pixels").integer(&O::min_confidence, 0, 255),
      Row("subpixel", "refine to 1/16 px").toggle(&O::subpixel),
      Row("left_right_check", "drop occluded pixels").toggle(&O::left_right_check),
      Row("median", "smooth the map, keeping its edges").toggle(&O::median),
      Row("fill_holes", "give holes the background's disparity").toggle(&O::fill_holes),
      Row("temporal", "for video: steady the map over time").toggle(&O::temporal),
      Row("engine", "staged stores the whole cost volume, for the same map")
          .choice(&O::engine, {"auto", "staged"})
          .same_results(),
      Row("health_check", "warn of misaligned rows, swapped sides and too small a range")
          .toggle(&O::health_check)
          .of_pipeline()
          .same_results(),
      Row("self_calibrate", "keep the rows aligned as the rig drifts; auto is on for live sources")
          .toggle(&O::self_calibrate)
          .of_pipeline(),
      Row("opacity", "how much an overlay's colours cover the image")
          .real(&O::opacity, 0, 1)
          .of_pipeline(),
      Row("min_depth_m", "drop pixels nearer than this many metres; 0 is no limit")
          .real_or_zero(&O::min_depth_m, 0.001, 10000)
          .with_flag("min-depth")
          .of_pipeline(),
      Row("max_depth_m", "drop pixels farther than this many metres; 0 is no limit")
          .real_or_zero(&O::max_depth_m, 0.001, 10000)
          .with_flag("max-depth")
          .of_pipeline(),
      Row("auto_range", "the depth limits choose the disparities, unless those are given")
          .toggle(&O::auto_range)
          .of_pipeline(),
      Row("mask", "drop the rectified left image's pixels where this image is black")
          .file(&O::mask)
          .of_pipeline(),
      Row("decimate", "depth and clouds keep the nearest pixel of each N x N")
          .integer(&O::decimate, 1, 64)
          .of_pipeline(),
      Row("ground", "none is for a drone: a scan's heights then count from the camera's level")
          .choice(&O::ground, {"auto", "none"})
          .of_pipeline(),
      Row("camera_height_m", "metres above the ground; with 0 the ground is found")
          .real_or_zero(&O::camera_height_m, 0.01, 100)
          .with_flag("camera-height")
          .of_pipeline(),
      Row("camera_tilt_deg", "degrees down from level")
          .real(&O::camera_tilt_deg, -45, 80)
          .with_flag("camera-tilt")
          .of_pipeline(),
      Row("camera_roll_deg", "degrees, positive with the right side lower")
          .real(&O::camera_roll_deg, -45, 45)
          .with_flag("camera-roll")
          .of_pipeline(),
      Row("scan_min_height_m", "the lowest obstacle, in metres above the ground")
          .real(&O::scan_min_height_m, -100, 100)
          .with_flag("scan-min-height")
          .of_pipeline(),
      Row("scan_max_height_m", "the highest, such as the top of the robot")
          .real(&O::scan_max_height_m, 0.005, 100)
          .with_flag("scan-max-height")
          .of_pipeline(),
      Row("scan_max_slope_deg", "the steepest ground that the robot can drive on, in degrees")
          .real(&O::scan_max_slope_deg, 0, 45)
          .with_flag("scan-max-slope")
          .of_pipeline(),
      Row("scan_step_deg", "the width of a beam, in degrees")
          .real(&O::scan_step_deg, 0.05, 10)
          .with_flag("scan-step")
          .of_pipeline(),
      Row("scan_range_m", "metres that a scan reaches; 0 is as far as the rig can tell")
          .real_or_zero(&O::scan_range_m, 0.05, 1000)
          .with_flag("scan-range")
          .of_pipeline(),
      Row("scan_blind_range_m", "metres of ground that a clear beam need not see")
          .real(&O::scan_blind_range_m, 0, 1000)
          .with_flag("scan-blind-range")
          .of_pipeline(),
      Row("show_scan", "add the scan to the overlay, as seen from above")
          .toggle(&O::show_scan)
          .of_pipeline(),
  };
}

}  // namespace

const std::vector<OptionRow>& option_table() {
  // It is never destroyed, as another thread may still be matching while the program ends.
  static const auto* const table = new std::vector<OptionRow>(make_table());
  return *table;
}

const OptionRow& option_row(const std::string& name) {
  for (const OptionRow& row : option_table()) {
    if (row.name == name) return row;
  }
  std::string names;
  for (const OptionRow& row : option_table()) names += (names.empty() ? "" : ", ") + row.name;
  throw OptionError(text::quoted(name) + " is not a setting; the settings are " + names);
}

}  // namespace cstereo
