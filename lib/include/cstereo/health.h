// A cheap check for the faults that spoil a map without any error: knocked cameras, swapped images
// and a search range that misses part of the scene.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cstereo/api.h"
#include "cstereo/error.h"
#include "cstereo/image.h"
#include "cstereo/options.h"

namespace cstereo {

struct HealthWarning {
  enum class Kind {
    Unrelated,   ///< The images have texture, but share none.
    RowOffset,   ///< The right image lies higher or lower than the left.
    UnevenRows,  ///< The offset differs across the image, so no shift corrects it.
    Swapped,     ///< Nothing has a positive disparity. Strongly verged cameras look the same.
    Range,       ///< Part of the scene is outside the search.
    Yaw,  ///< Self-calibration mends rows that look like a yaw's. Only a Pipeline finds this.
  };
  Kind kind;
  std::string text;  ///< One line for a person, with the figures.
};

struct Health {
  enum class Evidence {
    Enough,
    TooSmall,   ///< The image, or its roi, is under 64x32.
    TooFlat,    ///< There is too little texture, or it repeats.
    Unrelated,  ///< The images have texture, but share none.
  };

  /// Without Enough, the check cannot tell, and the figures below are zero.
  Evidence evidence = Evidence::TooSmall;

  /// How much lower a point lies in the right image than in the left. Offsets of up to 40 px,
  /// and under a quarter of the height, are measured.
  double row_offset_px = 0;

  /// The disparities that were seen, strays left out. Small objects can be missed.
  int least_disparity = 0, greatest_disparity = 0;

  /// The share of the scene's textured parts that lies outside the search, 0 to 1.
  double outside_share = 0;

  /// A range that would do, for Options. It is the given one unless that is Swapped or Range.
  int min_disparity = 0, disparities = 0;

  std::vector<HealthWarning> warnings;  ///< Empty if all is well. No kind comes twice.

  CSTEREO_API bool has(HealthWarning::Kind kind) const;
};

/// Checks a grey, rectified pair on the host, such as a Matcher's Outputs::left and right. Of
/// `options`, only the range and the roi count. Large images are shrunk first, so its time
/// barely grows with them. It runs on the calling thread, and any thread may call it.
///
/// Throws OptionError for impossible options, and Error for views that a Matcher would refuse or
/// that are on the device.
CSTEREO_API Health check_health(ImageView<const std::uint8_t> left,
                                ImageView<const std::uint8_t> right, const Options& options);

}  // namespace cstereo
