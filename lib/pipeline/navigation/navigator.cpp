#include "lib/pipeline/navigation/navigator.h"

#include <algorithm>
#include <cmath>

#include "cstereo/spelling.h"
#include "lib/pipeline/navigation/depth_range.h"
#include "lib/pipeline/navigation/plan.h"

namespace cstereo {
namespace pipeline {
namespace {

Ground ground_of(const float* result, bool found) {
  const double x = result[rules::kPlaneX], y = result[rules::kPlaneY], z = result[rules::kPlaneZ];
  Ground ground;
  ground.state = found ? Ground::State::Found : Ground::State::Given;
  ground.height_m = 1 / std::sqrt(x * x + y * y + z * z);
  ground.tilt_rad = std::atan2(z, std::hypot(x, y));
  ground.roll_rad = std::atan2(x, y);
  ground.up = {{-x * ground.height_m, -y * ground.height_m, -z * ground.height_m}};
  return ground;
}

Scan scan_of(const float* result, int beams, const Options& options) {
  const float* const ranges = result + rules::kScanHeader;
  Scan scan;
  scan.angle_step_rad = radians(options.scan_step_deg);
  scan.angle_min_rad = -scan.angle_step_rad * (beams - 1) / 2;
  scan.ranges_m.assign(ranges, ranges + beams);
  scan.clear_m.assign(ranges + beams, ranges + 2 * beams);
  scan.range_max_m = result[rules::kClearRange];
  scan.blind_range_m = std::min(result[rules::kBlindRange], result[rules::kClearRange]);
  return scan;
}

}  // namespace

void NavigationSetup::read_mask(const Options& given, const Pipeline::MaskReader& reader) {
  if (given.mask == mask_path) return;
  if (!given.mask.empty() && !reader) {
    throw OptionError("mask is " + given.mask + ", but the pipeline has nothing to read it with");
  }
  mask = given.mask.empty() ? Image<std::uint8_t>() : reader(given.mask);
  mask_path = given.mask;
  const std::vector<std::uint8_t>& pixels = mask.pixels();
  if (!mask_path.empty() && std::all_of(pixels.begin(), pixels.end(), std::logical_not<int>())) {
    throw OptionError("mask " + mask_path + " is all black, and so would hide every pixel");
  }
}

void NavigationSetup::fit(const Options& given, const RectifiedGeometry& geometry,
                          Notices& notices) {
  options = with_depth_range(given, geometry, notices);
  plan = make_navigation_plan(options, geometry, mask);
}

Navigation Navigator::request(const NavigationSetup& setup, unsigned outputs, const Frame& frame,
                              FrameBuffers& buffers) {
  Navigation request;
  request.plan = setup.plan;
  if ((outputs & (Frame::kGround | Frame::kScan)) == 0) return request;
  if (setup.plan->bearings.empty()) {
    throw Error("the ground and the scan need the baseline in metres, which is unknown");
  }
  const int floats = outputs & Frame::kScan ? setup.plan->scan.result_floats() : rules::kScanHeader;
  request.result = buffers.image<float>(Frame::kScan, floats, 1);
  const double elapsed_ns = static_cast<double>(frame.time_ns) - static_cast<double>(last_time_ns_);
  request.elapsed_s = static_cast<float>(std::max(elapsed_ns, 0.0) / 1e9);
  request.forget = forget_ || request.elapsed_s > rules::GroundFit::kMemoryS;
  forget_ = !request.finds_ground();
  last_time_ns_ = frame.time_ns;
  return request;
}

void Navigator::deliver(const Navigation& request, Frame& frame) {
  const float* const result = request.result.data;
  if (result == nullptr) return;
  frame.ground.state = Ground::State::Missing;
  if (!frame.camera_fault.empty()) return;
  if (std::all_of(result + rules::kPlaneX, result + rules::kPlaneZ + 1,
                  std::logical_not<float>())) {
    if (told_of_no_ground_) return;
    told_of_no_ground_ = true;
    return frame.notices.push_back(
        {"no ground is in view, so there is no scan; for a camera that is fixed, give " +
             spelt("camera_height_m") + " and " + spelt("camera_tilt_deg"),
         true});
  }
  frame.ground = ground_of(result, request.finds_ground());
  const int beams = request.scan_settings().beams;
  if (beams > 0) frame.scan = scan_of(result, beams, frame.options);
}

}  // namespace pipeline
}  // namespace cstereo
