#include "lib/pipeline/navigation/depth_range.h"

#include <algorithm>
#include <cmath>

#include "kernels/rules/plane.h"
#include "lib/base/strings.h"
#include "lib/matcher/disparity_limit.h"

namespace cstereo {
namespace pipeline {
namespace {

constexpr int kSparePx = 2;       // A match at the very end of the search is not trusted.
constexpr int kGranularity = 16;  // The engines take no longer for a few more.

int whole_px(double disparity_px) {
  const double farthest_px = kFarthestDisparity;
  return static_cast<int>(std::min(std::max(disparity_px, -farthest_px), farthest_px));
}

std::string metres(double depth_m) {
  return text::rounded(depth_m, 3) + " m";
}

// A background beyond the search leaves chance matches within it, so the search begins at the
// horizon whenever there is room. Like the default, it begins below 0 only if a limit asks for it.
void choose_range(Options& options, const RectifiedGeometry& geometry) {
  const double horizon_px = -geometry.disparity_offset_px();
  const bool has_far = options.max_depth_m > 0;
  const double far_px = has_far ? geometry.disparity_px(options.max_depth_m) : horizon_px;
  const int latest_first = whole_px(std::floor(std::max(far_px - kSparePx, horizon_px)));
  int first = std::max(whole_px(std::floor(horizon_px)), has_far ? std::min(latest_first, 0) : 0);
  if (options.min_depth_m > 0) {
    const int last = whole_px(std::ceil(geometry.disparity_px(options.min_depth_m)) + kSparePx);
    if (last < first) first = whole_px(std::floor(horizon_px));
    if (has_far) first = std::max(first, std::min(latest_first, last + 1 - kMaxDisparities));
    if (last - first >= kMaxDisparities) {
      const double nearest_m = geometry.depth_m(first + kMaxDisparities - 1 - kSparePx);
      throw OptionError("min_depth_m is " + text::exact(options.min_depth_m) +
                        ", but with this rig " + std::to_string(kMaxDisparities) +
                        " disparities reach only to " + metres(nearest_m));
    }
    options.disparities = rules::round_up(last + 1 - first, kGranularity);
  }
  options.min_disparity = std::min(first, kFarthestDisparity + 1 - options.disparities);
}

}  // namespace

Options with_depth_range(Options options, const RectifiedGeometry& geometry, int greatest,
                         Notices& notices) {
  const bool is_auto = options.disparities == kAutoDisparities;
  if (is_auto) {
    options.disparities = rules::clamped(greatest + 1 - options.min_disparity, 1,
                                         disparities_for(options, geometry.width));
  }
  if (options.min_depth_m == 0 && options.max_depth_m == 0) return options;
  if (geometry.baseline_m <= 0) {
    throw OptionError(std::string(options.min_depth_m > 0 ? "min_depth_m" : "max_depth_m") +
                      " needs a calibration whose baseline is in metres");
  }
  if (options.auto_range && (is_auto || options.disparities == kLeastAutoDisparities) &&
      options.min_disparity == 0) {
    choose_range(options, geometry);
  }
  const double nearest_m = geometry.depth_m(options.min_disparity + options.disparities - 1);
  const std::string reach = "the search of " + std::to_string(options.disparities) +
                            " disparities reaches only to " + metres(nearest_m);
  if (options.max_depth_m > 0 && nearest_m >= options.max_depth_m) {
    throw OptionError("max_depth_m is " + text::exact(options.max_depth_m) + ", but " + reach);
  }
  if (options.min_depth_m > 0 && nearest_m > options.min_depth_m) {
    notices.add_once(reach, reach + ", not to min_depth_m; leave the range out to have it chosen");
  }
  return options;
}

}  // namespace pipeline
}  // namespace cstereo
