#include "lib/pipeline/navigation/navigator.h"

#include <algorithm>
#include <cmath>

#include "cstereo/spelling.h"
#include "lib/pipeline/navigation/depth_range.h"
#include "lib/pipeline/navigation/plan.h"

namespace cstereo {
namespace pipeline {
namespace {

Ground ground_of(rules::Vector plane, Ground::State state) {
  const double x = plane.x, y = plane.y, z = plane.z;
  Ground ground;
  ground.state = state;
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
  scan.blind_range_m = result[rules::kBlindRange];
  scan.range_min_m = result[rules::kLeastRange];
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
  options = with_depth_range(given, geometry, greatest_disparity, notices);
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
  const int beams = (outputs & Frame::kScan) != 0 ? setup.plan->scan.beams : 0;
  request.result = buffers.image<float>(Frame::kScan, rules::kScanHeader + 2 * beams, 1);
  const Options& options = frame.options;
  const std::array<double, 4> pose = {{options.camera_height_m, options.camera_tilt_deg,
                                       options.camera_roll_deg,
                                       setup.plan->scan.flies ? 1.0 : 0.0}};
  request.forget = forget_ || pose != pose_;
  request.last_ground = last_ground_;
  forget_ = false;
  pose_ = pose;
  return request;
}

void Navigator::deliver(const Navigation& request, Frame& frame) {
  const float* const result = request.result.data;
  if (result == nullptr) return;
  const bool flies = request.plan->scan.flies;
  last_ground_ = {result[rules::kPlaneX], result[rules::kPlaneY], result[rules::kPlaneZ]};
  if (!flies) frame.ground.state = Ground::State::Missing;
  if (!frame.camera_fault.empty()) return;
  if (request.has_beams()) frame.scan = scan_of(result, request.plan->scan.beams, frame.options);
  if (flies) return;
  if (rules::is_plane(last_ground_)) {
    using State = Ground::State;
    const State found = result[rules::kGroundInView] != 0 ? State::Found : State::Remembered;
    frame.ground =
        ground_of(last_ground_, frame.options.camera_height_m > 0 ? State::Given : found);
  } else if (!told_of_no_ground_) {
    told_of_no_ground_ = true;
    frame.notices.push_back(
        {"no ground is in view, so no beam is clear; for a camera that is fixed, give " +
             spelt("camera_height_m") + " and " + spelt("camera_tilt_deg"),
         true});
  }
}

}  // namespace pipeline
}  // namespace cstereo
