#include "tests/navigation/scenes.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc/imgproc.hpp>

#include "cstereo/opencv.h"
#include "lib/base/strings.h"

namespace cstereo {
namespace test {
namespace {

using renderer::Material;
using renderer::Object;
using renderer::Vector;

constexpr double kWideM = 60;

// The scene's x is to the right.
Vector towards(double angle_rad) {
  return {-std::sin(angle_rad), 0, std::cos(angle_rad)};
}

// Builds a drive's scene, in axes that are turned about the hazard's near edge.
class Builder {
 public:
  Builder(Drive& drive, cv::RNG& random, double range_m)
      : drive_(drive),
        random_(random),
        origin_(random.uniform(-0.1, 0.1) * range_m, 0, range_m),
        turn_rad_(random.uniform(-15.0, 15.0) * kDegree) {
    const Material floors[] = {renderer::floor_tiles(), renderer::stone({0.35, 0.33, 0.3}),
                               renderer::marble({0.5, 0.45, 0.4}, {0.15, 0.12, 0.1})};
    floor_ = floors[random.uniform(0, 3)];
    const Vector paint = Vector::all(random.uniform(0, 2) == 0 ? 0.03 : 0.75);
    blank_ = [paint](const Vector&) { return paint; };
  }

  void build() {
    const Hazard hazard = drive_.hazard;
    const double floor_end_m = hazard == Hazard::Drop || hazard == Hazard::Ramp ? 0 : kWideM;
    drive_.scene.push_back(block(kWideM, -2, 0, -9, floor_end_m, floor_));
    add_hazard();
    if (hazard == Hazard::Ramp || random_.uniform(0, 2) == 0) return;
    const double wall_m = random_.uniform(3.0, 6.0);
    add(block(kWideM, -2, 6, wall_m, wall_m + 1, renderer::bricks()));
  }

 private:
  void add_hazard() {
    const Material stone = renderer::stone({0.3, 0.25, 0.2});
    const double eye_m = drive_.camera.position[1], side_m = random_.uniform(0.15, 0.5);
    switch (drive_.hazard) {
      case Hazard::Box:
        return add(block(side_m, 0, side_m, 0, side_m, stone));
      case Hazard::Pole:
        return add(block(side_m / 4, 0, 1.2, 0, side_m / 4, stone));
      case Hazard::BlankBox:
        return add(block(2 * side_m, 0, 2 * side_m, 0, side_m, blank_));
      case Hazard::Table: {
        const double top_m = eye_m * random_.uniform(0.6, 1.15);
        add(block(1.2, top_m - 0.05, top_m, 0, 0.6, blank_));
        for (const double x_m : {-0.5, 0.5})
          add(block(0.05, 0, top_m - 0.05, 0.05, 0.1, stone, x_m));
        return;
      }
      case Hazard::Bar: {
        const double low_m = eye_m * random_.uniform(0.5, 1.15);
        return add(
            block(8, low_m, low_m + side_m / 5 + 0.03, 0, 0.05, blank_, random_.uniform(0.0, 4.0)));
      }
      case Hazard::Panel:
        return add(block(1.2, eye_m * random_.uniform(0.7, 1.1), 3, 0, 0.1, blank_));
      case Hazard::Kerb:
        return add(block(kWideM, 0, random_.uniform(0.12, 0.2), 0, kWideM, stone));
      case Hazard::Stairs:
        for (int i = 0; i < 6; ++i) add(block(kWideM, 0, 0.17 * (i + 1), 0.28 * i, 3, stone));
        return;
      case Hazard::Drop: {
        const double depth_m = random_.uniform(0, 2) == 0 ? 0.17 : random_.uniform(0.2, 1.0);
        drive_.scene.push_back(block(kWideM, -2, -depth_m, 0, kWideM, floor_));
        return drive_.obstacles.push_back(block(kWideM, 0, 0.1, 0, kWideM, floor_));
      }
      default:
        return add_ramp();
    }
  }

  void add_ramp() {
    const double slope_rad = (random_.uniform(0, 3) == 0 ? -3 : 5) * kDegree;
    const double sine = std::sin(slope_rad), cosine = std::cos(slope_rad);
    Object ramp = block(kWideM, -2, 0, 0, kWideM, floor_);
    ramp.to_own_axes = cv::Matx33d(1, 0, 0, 0, cosine, -sine, 0, sine, cosine) * ramp.to_own_axes;
    ramp.centre = origin_ + ramp.to_own_axes.t() * Vector(0, -1, kWideM / 2);
    drive_.scene.push_back(ramp);
  }

  Object block(double width_m, double bottom_m, double top_m, double near_m, double far_m,
               const Material& material, double x_m = 0) const {
    Object object = renderer::placed(renderer::box({width_m, top_m - bottom_m, far_m - near_m}),
                                     material, {}, turn_rad_);
    const Vector centre(x_m, (bottom_m + top_m) / 2, (near_m + far_m) / 2);
    object.centre = origin_ + object.to_own_axes.t() * centre;
    return object;
  }

  void add(const Object& obstacle) {
    drive_.scene.push_back(obstacle);
    drive_.obstacles.push_back(obstacle);
  }

  Drive& drive_;
  cv::RNG& random_;
  Vector origin_;
  double turn_rad_;
  Material floor_, blank_;
};

// What is true of one frame of a drive.
struct Truth {
  const Drive& drive;
  int frame;

  double range_m(const Object& object, double angle_rad) const {
    const Vector from(0, object.centre[1], drive.driven_m[frame]);
    return object.shape.entry(
        {object.to_own_axes * (from - object.centre), object.to_own_axes * towards(angle_rad)});
  }

  double nearest_m(double angle_rad, double spread_rad) const {
    double nearest = renderer::kInfinity;
    for (const Object& object : drive.obstacles) {
      for (int i = -8; i <= 8; ++i) {
        nearest = std::min(nearest, range_m(object, angle_rad + spread_rad * i / 8));
      }
    }
    return nearest;
  }

  // Whether both cameras have a point in their images, with a few pixels to spare.
  bool in_view(double range_m, double angle_rad, double height_m) const {
    const renderer::StereoCamera& c = drive.camera;
    const Vector p = towards(angle_rad) * range_m;
    const double fall_m = c.position[1] - height_m;
    const double depth_m = p[2] * std::cos(c.pitch_rad) + fall_m * std::sin(c.pitch_rad);
    const double down_m = fall_m * std::cos(c.pitch_rad) - p[2] * std::sin(c.pitch_rad);
    const double x_m = p[0] * std::cos(c.roll_rad) + down_m * std::sin(c.roll_rad);
    const double y_m = down_m * std::cos(c.roll_rad) - p[0] * std::sin(c.roll_rad);
    const double half_x_m = (c.size.width / 2.0 - 4) * depth_m / c.focal_px;
    const double half_y_m = (c.size.height / 2.0 - 4) * depth_m / c.focal_px;
    return x_m < half_x_m && x_m - c.baseline_m > -half_x_m && std::fabs(y_m) < half_y_m;
  }

  // It then can't be told from the sky.
  bool panel_fills_width(const Scan& scan) const {
    const double edge_rad = -scan.angle_min_rad - 2 * kDegree;
    const Object& panel = drive.obstacles.front();
    return std::max(range_m(panel, -edge_rad), range_m(panel, edge_rad)) < renderer::kInfinity;
  }

  // A kerb and a drop must be known even after their edge has passed below the image.
  bool faces(const Object& object, double range_m, double angle_rad) const {
    const double half_m = object.shape.half_size[1];
    const double low_m = std::max(object.centre[1] - half_m, 0.0);
    return object.shape.half_size[0] >= kWideM / 2 ||
           in_view(range_m, angle_rad, std::min(low_m + 0.1, object.centre[1] + half_m));
  }
};

}  // namespace

const char* to_string(Hazard hazard) {
  const char* const kNames[] = {
      "box",  "pole",   "blank box", "blank table", "blank bar", "hanging blank panel",
      "kerb", "stairs", "drop",      "ramp"};
  return kNames[static_cast<int>(hazard)];
}

Drive::Drive(unsigned number)
    : seed(number), hazard(static_cast<Hazard>(seed % static_cast<unsigned>(Hazard::kCount))) {
  cv::RNG random(0x9E3779B97F4A7C15ULL * (seed + 1));
  camera.size = random.uniform(0, 2) == 0 ? cv::Size(320, 200) : cv::Size(320, 240);
  camera.focal_px = random.uniform(220.0, 300.0);
  camera.baseline_m = random.uniform(0.1, 0.2);
  camera.position = {0, random.uniform(0.3, 0.8), 0};
  camera.pitch_rad = random.uniform(2.0, 15.0) * kDegree;
  camera.roll_rad = random.uniform(-3.0, 3.0) * kDegree;
  const double lowest_rad =
      camera.pitch_rad + std::atan(camera.size.height / 2.0 / camera.focal_px);
  const double blind_m = camera.position[1] / std::tan(lowest_rad);
  const double range_m = blind_m + random.uniform(1.0, 1.8);
  driven_m[0] = 0;
  driven_m[1] = range_m - blind_m - random.uniform(0.3, 0.7);
  driven_m[2] = range_m - std::max(0.5, blind_m * random.uniform(0.5, 0.9));
  Builder(*this, random, range_m).build();
}

Rectification Drive::rig() const {
  Rectification rectification;
  RectifiedGeometry& geometry = rectification.view.geometry;
  geometry.width = camera.size.width;
  geometry.height = camera.size.height;
  geometry.focal_px = geometry.focal_y_px = camera.focal_px;
  geometry.left_cx_px = geometry.right_cx_px = (camera.size.width - 1) / 2.0;
  geometry.cy_px = (camera.size.height - 1) / 2.0;
  geometry.baseline_m = camera.baseline_m;
  return rectification;
}

cv::Mat Drive::photograph(int frame) const {
  renderer::StereoCamera moved = camera;
  moved.position[2] += driven_m[frame];
  const renderer::Picture picture = renderer::render(scene, moved, 2);
  cv::Mat pair;
  cv::hconcat(picture.left, picture.right, pair);
  cv::cvtColor(pair, pair, cv::COLOR_BGR2GRAY);
  cv::Mat noise(pair.size(), CV_32F);
  cv::RNG(kFrames * seed + frame + 1).fill(noise, cv::RNG::NORMAL, 0, 1.5);
  cv::add(pair, noise, pair, cv::noArray(), CV_8U);
  return pair;
}

std::vector<Frame> play(const Drive& drive, const std::vector<cv::Mat>& pairs) {
  Options options;
  options.health_check = false;
  Pipeline pipeline(options);
  pipeline.set_rig(drive.rig());
  std::vector<Frame> frames;
  for (const cv::Mat& pair : pairs) {
    const cv::Mat left = pair.colRange(0, pair.cols / 2),
                  right = pair.colRange(left.cols, pair.cols);
    frames.push_back(pipeline.process({input_of(left), input_of(right)}, Frame::kScan));
  }
  return frames;
}

void ScanScore::add(const Drive& drive, int frame, const Frame& result) {
  const Truth truth = {drive, frame};
  const Scan& scan = result.scan;
  const renderer::StereoCamera& camera = drive.camera;
  grounded.add(std::fabs(result.ground.height_m - camera.position[1]) < 0.03 &&
               std::fabs(result.ground.tilt_rad - camera.pitch_rad) < 1.5 * kDegree);

  if (drive.hazard == Hazard::Panel && truth.panel_fills_width(scan)) return;

  const bool textured = drive.hazard < Hazard::BlankBox || drive.hazard > Hazard::Panel;
  std::vector<double> errors;  // Of the beams that face the hazard, as shares of what is allowed.
  for (std::size_t beam = 0; beam < scan.ranges_m.size(); ++beam) {
    const double angle = scan.angle_rad(beam), half = scan.angle_step_rad / 2;
    const double range_m = scan.ranges_m[beam], around_m = truth.nearest_m(angle, 2 * kDegree);
    phantoms.add(range_m < 0.85 * around_m && (range_m > 0 || around_m > 1.2 * scan.blind_range_m));
    for (const Object& object : drive.obstacles) {
      const double far_m =
          std::max(truth.range_m(object, angle - half), truth.range_m(object, angle + half));
      if (far_m > scan.range_max_m || !truth.faces(object, far_m, angle)) continue;
      clear_through.add(scan.clear_m[beam] > 1.1 * far_m);
      const double true_m = truth.nearest_m(angle, half);
      if (&object == &drive.obstacles.front() && truth.in_view(0.9 * true_m, angle, 0)) {
        const double half_px = 0.5 * true_m / (camera.focal_px * camera.baseline_m);
        const double error = std::fabs(range_m / true_m - 1) / std::max(0.03, half_px);
        errors.push_back(std::isnan(error) ? HUGE_VAL : error);
      }
      break;
    }
    // Floor before a blank thing is not open: the thing may be at any range.
    if (!textured && truth.range_m(drive.obstacles.front(), angle) < HUGE_VAL) continue;
    const double first_m = scan.blind_range_m + 0.1,
                 end_m = std::min(around_m - 0.1, scan.range_max_m);
    for (int i = 0; first_m + 0.1 * i < end_m && truth.in_view(first_m + 0.1 * i, angle, 0); ++i) {
      floor_clear.add(scan.clear_m[beam] >= first_m + 0.1 * i);
    }
  }
  if (!textured || errors.empty()) return;
  std::sort(errors.begin(), errors.end());
  ranged.add(errors[errors.size() / 2] <= 1);
}

std::string ScanScore::text() const {
  std::vector<std::string> cells;
  for (const Share& share : {clear_through, ranged, floor_clear, phantoms, grounded}) {
    cells.push_back(share.whole == 0
                        ? ""
                        : text::fixed(share.percent(), 2) + " % of " + std::to_string(share.whole));
  }
  return text::join(cells, " | ");
}

std::vector<float> ranges_between(const Scan& scan, double from_deg, double to_deg) {
  std::vector<float> ranges;
  for (std::size_t beam = 0; beam < scan.ranges_m.size(); ++beam) {
    const double angle_deg = scan.angle_rad(beam) / kDegree;
    if (angle_deg >= from_deg && angle_deg <= to_deg) ranges.push_back(scan.ranges_m[beam]);
  }
  return ranges;
}

double nearest_of(const std::vector<float>& ranges) {
  double nearest = renderer::kInfinity;
  for (const double range : ranges) nearest = std::fmin(nearest, range);
  return nearest;
}

}  // namespace test
}  // namespace cstereo
