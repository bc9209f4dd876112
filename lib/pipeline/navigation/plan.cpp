#include "lib/pipeline/navigation/plan.h"

#include <algorithm>
#include <cmath>

#include "lib/base/size_text.h"

namespace cstereo {
namespace pipeline {
namespace {

// The matcher's window is several pixels across, so the scan loses nothing by these steps. Below
// that focal length a small obstacle has too few rows to skip any.
constexpr double kLineSpacingPx = 2;
constexpr double kFocalForRowPairsPx = 600;

rules::Limits limits_of(const Options& options, const RectifiedGeometry& geometry) {
  const double bound = -rules::kInvalid;
  const auto steps = [&](double depth_m) {
    return std::min(std::max(geometry.disparity_px(depth_m) * kDisparityScale, -bound), bound);
  };
  const double least = options.max_depth_m > 0 ? std::ceil(steps(options.max_depth_m)) : -bound;
  const double most = options.min_depth_m > 0 ? std::floor(steps(options.min_depth_m)) : bound;
  return {static_cast<int>(least), static_cast<int>(most), {}};
}

rules::DepthView view_of(const Options& options, const RectifiedGeometry& geometry) {
  const Rect roi =
      options.roi.width > 0 ? options.roi : Rect(0, 0, geometry.width, geometry.height);
  return {{},
          {},
          {},
          {},
          limits_of(options, geometry),
          roi.x,
          roi.x + roi.width,
          roi.y,
          roi.y + roi.height,
          (options.min_disparity + options.disparities - 1) * kDisparityScale,
          static_cast<float>(geometry.focal_px),
          static_cast<float>(geometry.focal_y_px),
          static_cast<float>(geometry.left_cx_px),
          static_cast<float>(geometry.cy_px),
          static_cast<float>(geometry.focal_px * geometry.baseline_m * kDisparityScale),
          static_cast<float>(geometry.disparity_offset_px() * kDisparityScale)};
}

// One beam points straight ahead, and the others fill the wider half of a level view on each side.
void plan_scan(const Options& options, const RectifiedGeometry& geometry, NavigationPlan& plan) {
  const double step = radians(options.scan_step_deg);
  const double half_px = std::max(geometry.left_cx_px, geometry.width - 1 - geometry.left_cx_px);
  const int each_side = static_cast<int>(std::atan2(half_px, geometry.focal_px) / step);
  const double beam_px = std::min<double>(step * geometry.focal_px, geometry.width);
  const double most_range_m = options.max_depth_m > 0 ? options.max_depth_m : HUGE_VAL;
  const bool flies = options.ground == GroundMode::None;
  plan.scan = {
      2 * each_side + 1,
      std::max(2, static_cast<int>(std::ceil(beam_px / kLineSpacingPx))),
      geometry.focal_y_px >= kFocalForRowPairsPx ? 2 : 1,
      flies,
      static_cast<float>(flies ? -std::fabs(options.scan_min_height_m) : options.scan_min_height_m),
      static_cast<float>(options.scan_max_height_m),
      static_cast<float>(options.scan_blind_range_m),
      static_cast<float>(std::min(options.scan_range_m, most_range_m)),
      static_cast<float>(most_range_m)};
  const int lines = plan.scan.lines();
  for (int line = 0; line < lines; ++line) {
    const double angle = (line - (lines - 1) / 2.0) * step / plan.scan.lines_per_beam;
    plan.bearings.push_back(
        {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))});
  }
}

}  // namespace

double radians(double degrees) {
  return degrees * M_PI / 180;
}

rules::Vector downward(const Options& options, double length) {
  const double tilt = radians(options.camera_tilt_deg), roll = radians(options.camera_roll_deg);
  return {static_cast<float>(length * std::cos(tilt) * std::sin(roll)),
          static_cast<float>(length * std::cos(tilt) * std::cos(roll)),
          static_cast<float>(length * std::sin(tilt))};
}

RectifiedGeometry decimated(RectifiedGeometry geometry, int side) {
  geometry.width = rules::divide_up(geometry.width, side);
  geometry.height = rules::divide_up(geometry.height, side);
  geometry.focal_px /= side;
  geometry.focal_y_px /= side;
  for (double* centre : {&geometry.left_cx_px, &geometry.right_cx_px, &geometry.cy_px}) {
    if (geometry.focal_px > 0) *centre = (*centre - (side - 1) / 2.0) / side;
  }
  return geometry;
}

std::shared_ptr<const NavigationPlan> make_navigation_plan(const Options& options,
                                                           const RectifiedGeometry& geometry,
                                                           const Image<std::uint8_t>& mask) {
  if (mask.width() > 0 && (mask.width() != geometry.width || mask.height() != geometry.height)) {
    throw OptionError("mask " + options.mask + " is " + size_text(mask.width(), mask.height()) +
                      ", but the rectified left image is " +
                      size_text(geometry.width, geometry.height));
  }
  const auto plan = std::make_shared<NavigationPlan>();
  plan->view = view_of(options, geometry);
  plan->mask = mask;
  plan->decimation = options.decimate;
  if (!(geometry.baseline_m > 0 && geometry.focal_px > 0)) return plan;
  const double height_m = options.camera_height_m;
  plan->mount = {downward(options, 1), downward(options, height_m > 0 ? 1 / height_m : 0),
                 static_cast<float>(std::tan(radians(options.scan_max_slope_deg))),
                 static_cast<float>(options.scan_min_height_m)};
  plan_scan(options, geometry, *plan);
  return plan;
}

}  // namespace pipeline
}  // namespace cstereo
