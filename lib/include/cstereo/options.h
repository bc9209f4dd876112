// The settings of a Matcher or a Pipeline. The defaults suit most scenes.
// Each field but `rectification` has a row in option_table.h.
#pragma once

#include <memory>
#include <string>

#include "cstereo/api.h"
#include "cstereo/image.h"
#include "cstereo/rectification.h"

namespace cstereo {

enum class Preset {
  Fast,      ///< Paths over 96 disparities, and a match for each 2x4 pixels.
  Balanced,  ///< Paths over 128 disparities and blocks of 2x4 pixels, and a match for each 2x2.
  Accurate,  ///< The same, with paths over 256 disparities and blocks of 2x2.
};

/// Where matching runs. Every backend gives the same bytes.
enum class Backend {
  Auto,  ///< The GPU if one is usable, else the CPU.
  Cpu,
  Cuda,  ///< The CUDA device that is current when the Matcher is made.
};

/// How the costs are computed and aggregated. Both ways give the same bytes.
enum class Engine {
  Auto,    ///< The quickest for this processor, which usually never stores the cost volume.
  Staged,  ///< Stage by stage over a stored cost volume (see stages.h). It needs more memory.
};

/// A toggle whose default depends on how it is used.
enum class Switch { Auto, Off, On };

/// What a scan's heights are measured from.
enum class GroundMode {
  Auto,  ///< The ground, which is found or given.
  None,  ///< The camera's own level, as for a drone.
};

constexpr int kMaxDisparities = 512;

/// As Options::disparities: see disparities_for().
constexpr int kAutoDisparities = 0;
constexpr int kLeastAutoDisparities = 128;

/// In a field that allows it: use the preset's value.
constexpr int kFromPreset = -1;

struct Options {
  Preset preset = Preset::Balanced;
  Backend backend = Backend::Auto;

  /// The search covers `disparities` (1 to 512, or kAutoDisparities) whole pixels from
  /// `min_disparity`, which may be negative. It must stay within -2047 to 2047.
  int disparities = kAutoDisparities;
  int min_disparity = 0;

  /// The part of the (rectified) left image to match; the rest of the map is invalid. The default,
  /// with no width and no height, is the whole image.
  Rect roi;

  /// If set, frames are raw and are rectified first. The outputs then have the size of the maps.
  std::shared_ptr<const RectifyMaps> rectification;

  /// Bits in use in a 16-bit sample, 8 to 16; the top 8 of them are matched. With 0, each pair gets
  /// a tone curve: its top 8 bits if it fills its range, and else one that spreads its levels.
  int input_bits = 0;

  /// CPU threads, up to 1024; 0 is one for each core.
  int threads = 0;

  /// Aggregation paths: 4, 8 (not with Preset::Fast) or kFromPreset.
  int paths = kFromPreset;

  /// Penalties for a change of one disparity between neighbours, and of more: 0 <= p1 <= p2 <= 255,
  /// or kFromPreset. Larger values give smoother maps. Preset::Fast allows up to 85.
  int p1 = kFromPreset;
  int p2 = kFromPreset;

  /// By how much a match must beat the best one that is not its neighbour: 0 (no test) to 100, or
  /// kFromPreset.
  int uniqueness_percent = kFromPreset;

  /// Islands of fewer pixels than this are removed, and so are the fields of chance matches that an
  /// object nearer than the range leaves. 0 turns both off; or kFromPreset.
  int speckle_size = kFromPreset;

  /// Pixels whose confidence (0 to 255) is below this are invalid.
  int min_confidence = 0;

  bool subpixel = true;          ///< Refine to 1/16 px.
  bool left_right_check = true;  ///< Drop occluded pixels.
  bool median = true;            ///< Smooth the map, keeping its edges.
  bool fill_holes = false;       ///< Give invalid pixels the background's value, at confidence 0.
  bool temporal = false;         ///< For video: steady each pixel with its earlier values.

  Engine engine = Engine::Auto;

  // The rest are a Pipeline's. A Matcher ignores them.

  bool health_check = true;  ///< Look for misaligned rows, swapped sides and too small a range.
  double opacity = 0.6;      ///< How much an overlay's colours cover the image, 0 to 1.

  /// Follow the drift of the cameras' pitch and roll, and keep the rows aligned. Auto is on in a
  /// Live pipeline.
  Switch self_calibrate = Switch::Auto;

  /// Pixels outside these depths are invalid in every output; 0 is no limit. With `auto_range`,
  /// they also choose the search, as long as `disparities` is auto or 128, and `min_disparity` 0.
  double min_depth_m = 0;
  double max_depth_m = 0;
  bool auto_range = true;

  /// The name of an image that lies over the rectified left one. Where it is black, as on the
  /// robot's own body, pixels are invalid in every output. See Pipeline::MaskReader.
  std::string mask;

  /// Depth images and clouds keep the nearest pixel of each square of this side, 1 to 64.
  int decimate = 1;

  GroundMode ground = GroundMode::Auto;

  /// The camera's pose, as in scan.h's Ground. With a height of 0 the ground is found, within 45
  /// degrees of this tilt and roll. With GroundMode::None, the tilt and roll say what is level.
  double camera_height_m = 0;
  double camera_tilt_deg = 0;
  double camera_roll_deg = 0;

  /// A scan's obstacles lie between these heights above the ground. With GroundMode::None
  /// they lie from the first below the camera, whatever its sign, to the second above it.
  double scan_min_height_m = 0.05;
  double scan_max_height_m = 1.5;

  double scan_max_slope_deg = 10;  ///< Steeper ground is an obstacle.
  double scan_step_deg = 0.5;      ///< The width of a beam.
  double scan_range_m = 0;         ///< How far a scan reaches; 0 is as far as the rig can tell.
  double scan_blind_range_m = 0;   ///< Nearer ground need not be seen for a beam to be clear.
  bool show_scan = false;          ///< Programs that draw an overlay add the scan, from above.
};

/// Throws OptionError if a field is impossible. A Matcher does this itself.
CSTEREO_API void validate(const Options& options);

/// How many disparities are searched in rectified images of this width: the number in `options`,
/// or for kAutoDisparities a quarter of the width, from 128 to 512, in steps of 16.
CSTEREO_API int disparities_for(const Options& options, int width);

/// The spellings of the command line and of settings files. option_row() parses them.
CSTEREO_API const char* to_string(Preset preset);
CSTEREO_API const char* to_string(Backend backend);

}  // namespace cstereo
