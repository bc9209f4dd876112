#include "apps/web/scene.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "apps/web/json.h"
#include "lib/pipeline/navigation/plan.h"

namespace cstereo {
namespace web {
namespace {

constexpr double kMostPoints = 120000;

// 16 bits then reach 655 baselines, where a disparity is a pixel or two.
constexpr double kUnitsPerBaseline = 50;

// Every board, and every machine that has a browser, is little-endian.
struct PackedPoint {
  std::int16_t x, y, z;
  std::uint8_t red, green, blue, zero;
};
static_assert(sizeof(PackedPoint) == 10, "cloud.js reads this layout");

// Without a ground, the scan is level by the camera's settings.
std::array<double, 3> up_of(const Frame& frame) {
  if (frame.ground.known()) return frame.ground.up;
  const rules::Vector up = pipeline::downward(frame.options, -1);
  return {{up.x, up.y, up.z}};
}

std::string scan_json(const Scan& scan) {
  if (scan.empty()) return "null";
  return json::object({{"angle_min_rad", json::number(scan.angle_min_rad)},
                       {"angle_step_rad", json::number(scan.angle_step_rad)},
                       {"blind_range_m", json::number(scan.blind_range_m)},
                       {"range_max_m", json::number(scan.range_max_m)},
                       {"ranges_m", json::array(scan.ranges_m, json::number)},
                       {"clear_m", json::array(scan.clear_m, json::number)}});
}

json::Members members_of(const Frame& frame) {
  const RectifiedGeometry& g = frame.geometry;
  return {{"tan_half_width", json::number(g.width / g.focal_px / 2)},
          {"tan_half_height", json::number(g.height / g.focal_y_px / 2)},
          {"up", json::array(up_of(frame), json::number)},
          {"height_m", frame.ground.known() ? json::number(frame.ground.height_m) : "null"},
          {"scan", scan_json(frame.scan)}};
}

}  // namespace

std::string encode_scene(const Frame& frame) {
  return json::object(members_of(frame));
}

std::string encode_scene_with_cloud(const Frame& frame) {
  const ImageView<const CloudPoint>& points = frame.points;
  const int step = std::ceil(std::sqrt(points.width / kMostPoints * points.height));
  const double unit_m = frame.geometry.baseline_m / kUnitsPerBaseline;
  json::Members members = members_of(frame);
  members.emplace_back("unit_m", text::exact(unit_m));
  members.emplace_back("point_spacing_rad", json::number(step / frame.depth_geometry.focal_px));
  std::string bytes = json::object(members) + "\n";

  const auto fits = [unit_m](float length_m) { return std::abs(length_m) < INT16_MAX * unit_m; };
  const auto units = [unit_m](float length_m) {
    return static_cast<std::int16_t>(std::lround(length_m / unit_m));
  };
  for (int y = step / 2; y < points.height; y += step) {
    for (int x = step / 2; x < points.width; x += step) {
      const CloudPoint& p = points(x, y);
      if (!fits(p.x) || !fits(p.y) || !fits(p.z)) continue;  // NaN does not fit.
      const PackedPoint packed = {units(p.x), units(p.y), units(p.z), p.red, p.green, p.blue, 0};
      bytes.append(reinterpret_cast<const char*>(&packed), sizeof packed);
    }
  }
  return bytes;
}

}  // namespace web
}  // namespace cstereo
