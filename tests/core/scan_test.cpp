// The ground and the scan of maps that are made by geometry, so that no matcher is involved.
#include <cmath>
#include <random>

#include "lib/pipeline/navigation/navigator.h"
#include "lib/rig/raw_image.h"
#include "tests/common/environment.h"

namespace cstereo {
namespace test {
namespace {

constexpr int kWidth = 200, kHeight = 150;
constexpr double kFocalPx = 200, kBaselineM = 0.15, kDegree = M_PI / 180;

using Triple = std::array<double, 3>;  // Ahead, left and up, from the point under the camera.

struct Box {
  Triple from, to;

  double entry(const Triple& eye, const Triple& ray) const {
    double enters = 0, leaves = HUGE_VAL;
    for (int axis = 0; axis < 3; ++axis) {
      const double a = (from[axis] - eye[axis]) / ray[axis], b = (to[axis] - eye[axis]) / ray[axis];
      enters = std::max(enters, std::min(a, b));
      leaves = std::min(leaves, std::max(a, b));
    }
    return enters <= leaves ? enters : HUGE_VAL;
  }
};

const Box kFloor = {{{-99, -99, -1}}, {{99, 99, 0}}};

// The floor ends at this range, and another goes on at this height.
std::vector<Box> step_at(double range_m, double height_m) {
  return {{{{-99, -99, -9}}, {{range_m, 99, 0}}}, {{{range_m, -99, -9}}, {{99, 99, height_m}}}};
}

// The same as a ramp, in steps that are too small to see.
std::vector<Box> ramp_at(double range_m, double slope_deg) {
  std::vector<Box> boxes = {step_at(range_m, 0).front()};
  for (int i = 0; i < 160; ++i) {
    const double run_m = 0.025 * i, top_m = run_m * std::tan(slope_deg * kDegree);
    boxes.push_back(
        {{{range_m + run_m, -99, -9}}, {{range_m + run_m + (i < 159 ? 0.025 : 99), 99, top_m}}});
  }
  return boxes;
}

// A box across the way, 0.4 m wide.
Box across(double range_m, double bottom_m, double top_m) {
  return {{{range_m, -0.2, bottom_m}}, {{range_m + 0.1, 0.2, top_m}}};
}

class ScanOfMap : public ::testing::Test {
 protected:
  // Its errors are up to a quarter of a pixel.
  Image<Disparity> map_of(const std::vector<Box>& boxes) {
    const double roll = roll_deg_ * kDegree, tilt = tilt_deg_ * kDegree;
    const double cos_roll = std::cos(roll), sin_roll = std::sin(roll);
    const double cos_tilt = std::cos(tilt), sin_tilt = std::sin(tilt);
    Image<Disparity> map(kWidth, kHeight, kInvalidDisparity);
    for (int y = 0; y < kHeight; ++y) {
      for (int x = 0; x < kWidth; ++x) {
        const double u = (x - (kWidth - 1) / 2.0) / kFocalPx,
                     v = (y - (kHeight - 1) / 2.0) / kFocalPx;
        const double right = u * cos_roll - v * sin_roll, down = u * sin_roll + v * cos_roll;
        const Triple ray = {{cos_tilt - down * sin_tilt, -right, -sin_tilt - down * cos_tilt}};
        double depth_m = HUGE_VAL;
        for (const Box& box : boxes)
          depth_m = std::min(depth_m, box.entry({{0, 0, height_m_}}, ray));
        const double steps = kDisparityScale * kFocalPx * kBaselineM / depth_m;
        if (steps > 0)
          map(x, y) =
              static_cast<Disparity>(std::lround(steps) + static_cast<int>(random_() % 9) - 4);
      }
    }
    return map;
  }

  Frame scan(const Image<Disparity>& map) {
    RectifiedGeometry geometry;
    geometry.width = kWidth;
    geometry.height = kHeight;
    geometry.focal_px = geometry.focal_y_px = kFocalPx;
    geometry.left_cx_px = geometry.right_cx_px = (kWidth - 1) / 2.0;
    geometry.cy_px = (kHeight - 1) / 2.0;
    geometry.baseline_m = kBaselineM;
    pipeline::Notices notices;
    setup_.fit(options_, geometry, notices);
    Frame frame;
    frame.options = options_;
    const auto buffers = pool_.take();
    const Navigation request = navigator_.request(setup_, Frame::kScan, frame, *buffers);
    Image<Disparity> matched = map;
    stages_->scan(request, {matched, left_, right_, {}}, confidence_, nullptr);
    navigator_.deliver(request, frame);
    return frame;
  }

  static std::size_t beam_at(const Scan& scan, double angle_deg) {
    return std::lround((angle_deg * kDegree - scan.angle_min_rad) / scan.angle_step_rad);
  }
  static float range_at(const Frame& frame, double angle_deg) {
    return frame.scan.ranges_m.at(beam_at(frame.scan, angle_deg));
  }
  static float clear_at(const Frame& frame, double angle_deg) {
    return frame.scan.clear_m.at(beam_at(frame.scan, angle_deg));
  }

  float ahead(const std::vector<Box>& boxes) { return range_at(scan(map_of(boxes)), 0); }

  // Upright stripes.
  static void texture(Image<std::uint8_t>& image, const Rect& area) {
    for (int x = area.x; x < area.x + area.width; ++x) {
      fill(image, {x, area.y, 1, area.height}, std::abs(x % 16 - 8) * 25);
    }
  }

  template <typename Pixel>
  static void fill(Image<Pixel>& image, const Rect& area, int value) {
    for (int y = area.y; y < area.y + area.height; ++y)
      std::fill_n(&image(area.x, y), area.width, value);
  }

  Options options_;
  double height_m_ = 0.5, tilt_deg_ = 10, roll_deg_ = 0;
  Image<std::uint8_t> left_{kWidth, kHeight, 128}, right_{kWidth, kHeight, 128},
      confidence_{kWidth, kHeight, 255};
  pipeline::NavigationSetup setup_;
  pipeline::Navigator navigator_;
  std::unique_ptr<NavigationStages> stages_ = make_host_navigation(nullptr, {});

 private:
  std::mt19937 random_{1};
  pipeline::FramePool pool_;
};

TEST_F(ScanOfMap, FindsThePoseAndOnlyTheObstacle) {
  for (const int tilt_deg : {0, 10, 20, 30}) {
    SCOPED_TRACE(tilt_deg);
    navigator_.forget();
    tilt_deg_ = tilt_deg;
    roll_deg_ = tilt_deg % 20 == 0 ? 5 : -5;
    const Frame frame = scan(map_of({kFloor, {{{1.5, 0.2, 0}}, {{1.6, 0.4, 0.15}}}}));
    ASSERT_EQ(frame.ground.state, Ground::State::Found);
    EXPECT_NEAR(frame.ground.height_m, height_m_, 0.005);
    EXPECT_NEAR(frame.ground.tilt_rad / kDegree, tilt_deg_, 0.3);
    EXPECT_NEAR(frame.ground.roll_rad / kDegree, roll_deg_, 0.3);
    EXPECT_NEAR(range_at(frame, 11), 1.5 / std::cos(11 * kDegree), 0.02);
    for (int angle_deg = -15; angle_deg <= 6; ++angle_deg) {
      EXPECT_EQ(range_at(frame, angle_deg), HUGE_VALF) << angle_deg;
    }
  }
}

TEST_F(ScanOfMap, AGivenPoseServesWithLittleGroundInView) {
  roll_deg_ = 4;
  const Image<Disparity> map = map_of({kFloor, {{{0.8, -9, 0}}, {{1, 9, 3}}}});
  EXPECT_EQ(scan(map).ground.state, Ground::State::Missing);
  options_.camera_height_m = height_m_;
  options_.camera_tilt_deg = tilt_deg_;
  options_.camera_roll_deg = roll_deg_;
  const Frame frame = scan(map);
  EXPECT_EQ(frame.ground.state, Ground::State::Given);
  EXPECT_NEAR(frame.ground.roll_rad / kDegree, roll_deg_, 1e-4);
  EXPECT_NEAR(range_at(frame, 0), 0.8, 0.01);
}

TEST_F(ScanOfMap, WithoutAGroundItMarksAndSaysOnceThatNothingIsClear) {
  tilt_deg_ = 0;
  const Image<Disparity> wall = map_of({{{{0.8, -9, -9}}, {{1, 9, 9}}}});
  const Frame frame = scan(wall);
  EXPECT_FALSE(frame.ground.known());
  EXPECT_NEAR(range_at(frame, 0), 0.8, 0.01);
  for (const float clear_m : frame.scan.clear_m) EXPECT_EQ(clear_m, 0);
  EXPECT_TRUE(contains(frame.notices.at(0).text, "no ground"));
  EXPECT_TRUE(scan(wall).notices.empty());
  EXPECT_TRUE(scan(map_of({kFloor})).ground.known());
}

TEST_F(ScanOfMap, KeepsWhatIsBetweenTheHeights) {
  const Box rug = {{{1.2, -0.2, 0}}, {{1.4, 0.2, 0.03}}}, bar = across(1.6, 0.4, 0.6);
  EXPECT_EQ(ahead({kFloor, rug}), HUGE_VALF);
  EXPECT_NEAR(ahead({kFloor, rug, bar}), 1.6, 0.02);
  options_.scan_max_height_m = 0.3;
  EXPECT_EQ(ahead({kFloor, rug, bar}), HUGE_VALF);
  EXPECT_NEAR(ahead({kFloor, bar, across(2, 0, 0.2)}), 2, 0.03);
  options_.scan_min_height_m = 0.25;
  EXPECT_EQ(ahead({kFloor, across(2, 0, 0.2)}), HUGE_VALF);
}

TEST_F(ScanOfMap, AnUnsureValueEndsTheClearWayAndMarksOnlyWithTexture) {
  const Image<Disparity> map = map_of({kFloor, across(1.6, 0.6, 0.8)});
  fill(confidence_, {0, 0, kWidth, 35}, rules::kLeastMeasuredConfidence - 1);
  const Frame frame = scan(map);
  EXPECT_TRUE(std::isnan(range_at(frame, 0)));
  EXPECT_LE(clear_at(frame, 0), 1.6);
  texture(left_, {70, 0, 60, 35});
  EXPECT_NEAR(range_at(scan(map), 0), 1.6, 0.02);
}

TEST_F(ScanOfMap, AFloorWhoseValuesWereOnlyCarriedIsNotClear) {
  fill(confidence_, {0, 0, kWidth, 120}, rules::kLeastMeasuredConfidence - 1);
  const Frame frame = scan(map_of({kFloor}));
  EXPECT_TRUE(std::isnan(range_at(frame, 0)));
  EXPECT_LT(clear_at(frame, 0), 1.25);
}

TEST_F(ScanOfMap, ABlankPatchWithANearOutlineIsAnObstacleButTheSkyBesideAPoleIsNot) {
  const Box wall = {{{3, -9, 0}}, {{4, 9, 9}}};
  Image<Disparity> map = map_of({kFloor, wall, {{{1.5, -0.4, 0.55}}, {{1.6, 0.4, 2}}}});
  fill(map, {50, 0, 100, 33}, kInvalidDisparity);
  EXPECT_NEAR(range_at(scan(map), 0), 1.5, 0.05);
  const Frame frame = scan(map_of({kFloor, {{{1.5, 0.3, 0}}, {{1.55, 0.35, 2}}}}));
  EXPECT_EQ(range_at(frame, 0), HUGE_VALF);
}

TEST_F(ScanOfMap, ABlankBarIsNotClearThoughItHasTheBackgroundsValues) {
  const Image<Disparity> map = map_of({kFloor, {{{3, -9, 0}}, {{4, 9, 9}}}});
  EXPECT_NEAR(clear_at(scan(map), 0), std::min(3.0, scan(map).scan.range_max_m), 0.1);
  for (Image<std::uint8_t>* image : {&left_, &right_}) fill(*image, {0, 36, kWidth, 7}, 30);
  const Frame frame = scan(map);
  EXPECT_NEAR(range_at(frame, 0), 3, 0.1);
  EXPECT_LT(clear_at(frame, 0), 0.5);
}

TEST_F(ScanOfMap, AFleckOfOneGreyIsNoBar) {
  const Image<Disparity> map = map_of({kFloor, {{{3, -9, 0}}, {{4, 9, 9}}}});
  const float clear_m = clear_at(scan(map), 0);
  fill(left_, {88, 36, 24, 7}, 30);
  EXPECT_EQ(clear_at(scan(map), 0), clear_m);
}

TEST_F(ScanOfMap, ReachesAsFarAsItIsTold) {
  options_.scan_range_m = 1.8;
  EXPECT_EQ(ahead({kFloor, across(2, 0, 0.3)}), HUGE_VALF);
  const Frame frame = scan(map_of({kFloor, across(1.6, 0, 0.3)}));
  EXPECT_NEAR(range_at(frame, 0), 1.6, 0.02);
  EXPECT_NEAR(frame.scan.range_max_m, 1.8, 1e-6);
  EXPECT_NEAR(frame.scan.blind_range_m, 0.5 / std::tan(10 * kDegree + std::atan(74.5 / 200)), 0.01);
}

TEST_F(ScanOfMap, IsClearOnlyAsFarAsTheLeastHeightIsResolved) {
  height_m_ = 1.2;
  tilt_deg_ = 20;
  const Frame frame = scan(map_of({kFloor, across(2.8, 0, 1)}));
  const double range_m = frame.scan.range_max_m;
  const double error_m =
      0.5 * range_m / (kFocalPx * kBaselineM) * (height_m_ + range_m * std::tan(10 * kDegree));
  EXPECT_NEAR(error_m, 1.5 * options_.scan_min_height_m, 0.002);
  EXPECT_NEAR(range_at(frame, 0), 2.8, 0.06);
  EXPECT_EQ(range_at(frame, -10), HUGE_VALF);
}

TEST_F(ScanOfMap, AHoleEndsTheClearWayButNotTheRange) {
  Image<Disparity> map = map_of({kFloor, across(2.5, 0, 0.3)});
  fill(map, {70, 100, 60, 25}, kInvalidDisparity);
  const Frame frame = scan(map);
  EXPECT_NEAR(range_at(frame, 0), 2.5, 0.04);
  EXPECT_NEAR(clear_at(frame, 0), 1.12, 0.05);
  EXPECT_TRUE(std::isnan(range_at(frame, -6.5)));
  EXPECT_EQ(range_at(frame, -15), HUGE_VALF);
}

TEST_F(ScanOfMap, WhatTheRightCameraCannotSeeIsUnknown) {
  EXPECT_TRUE(std::isnan(range_at(scan(map_of({kFloor})), 25)));
}

TEST_F(ScanOfMap, AStepUpOrDownIsAnObstacleEvenAfterItsEdgeHasLeftTheImage) {
  for (const double height_m : {0.15, -0.17, -1.0}) {
    SCOPED_TRACE(height_m);
    navigator_.forget();
    const Frame far = scan(map_of(step_at(1.8, height_m)));
    EXPECT_NEAR(range_at(far, 0), 1.8, 0.05);
    EXPECT_LE(clear_at(far, 0), range_at(far, 0));
    const Image<Disparity> near = map_of(step_at(0.4, height_m));
    for (int i = 0; i < 4; ++i) {
      if (i == 2) stages_ = make_host_navigation(nullptr, {});  // As when an option changes.
      const Frame frame = scan(near);
      EXPECT_EQ(frame.ground.state, Ground::State::Remembered);
      EXPECT_NEAR(frame.ground.height_m, height_m_, 0.005);
      EXPECT_LT(range_at(frame, 0), frame.scan.blind_range_m);
      EXPECT_EQ(clear_at(frame, 0), 0);
    }
  }
}

TEST_F(ScanOfMap, ARampIsGroundUpToTheGreatestSlope) {
  for (const double slope_deg : {5, -5}) {
    for (const double range_m : {1.6, 0.9, 0.5}) {
      const Frame frame = scan(map_of(ramp_at(range_m, slope_deg)));
      EXPECT_EQ(range_at(frame, 0), HUGE_VALF) << slope_deg << " degrees at " << range_m;
      EXPECT_NEAR(frame.ground.tilt_rad / kDegree, tilt_deg_, 0.5);
    }
  }
  EXPECT_NEAR(ahead(ramp_at(1.6, 25)), 1.75, 0.1);
  options_.scan_max_slope_deg = 2;
  EXPECT_LT(ahead(ramp_at(1.2, 5)), 2.6);
}

TEST_F(ScanOfMap, AReflectionIsNoDrop) {
  options_.camera_height_m = height_m_;
  options_.camera_tilt_deg = tilt_deg_;
  const Frame frame = scan(map_of({step_at(1.2, 0).front(), {{{2.5, -9, -9}}, {{3, 9, 2}}}}));
  EXPECT_NEAR(range_at(frame, 0), 2.5, 0.06);
  EXPECT_NEAR(clear_at(frame, 0), 1.2, 0.03);
}

TEST_F(ScanOfMap, WithNoGroundHeightsCountFromTheCamera) {
  options_.ground = GroundMode::None;
  options_.camera_tilt_deg = tilt_deg_;
  options_.scan_min_height_m = -0.2;
  options_.scan_max_height_m = 0.2;
  const Frame frame = scan(map_of(
      {kFloor, across(1.2, 0, 0.25), across(1.5, 0.75, 1), {{{30, -99, 0}}, {{31, 99, 99}}}}));
  EXPECT_EQ(frame.ground.state, Ground::State::NotAsked);
  EXPECT_EQ(range_at(frame, 0), HUGE_VALF);
  EXPECT_NEAR(ahead({across(2, 0.32, 0.45)}), 2, 0.04);
  options_.ground = GroundMode::Auto;
  EXPECT_TRUE(contains(error_of([&] { validate(options_); }), "unless ground is none"));
}

TEST_F(ScanOfMap, StrayPixelsAreNoObstacle) {
  Image<Disparity> map = map_of({kFloor});
  for (int i = 0; i < 20; ++i)
    fill(map, {60 + 5 * i, 70 + i * 13 % 70, 2, 2}, 40 * kDisparityScale);
  const Frame frame = scan(map);
  for (int angle_deg = -15; angle_deg <= 10; ++angle_deg) {
    EXPECT_EQ(range_at(frame, angle_deg), HUGE_VALF) << angle_deg;
  }
}

TEST_F(ScanOfMap, AnUnsurePatchEndsTheClearWayButMarksOnlyIfItIsTallerThanTheWindow) {
  const auto with_patch = [&](int rows, int confidence) {
    Image<Disparity> map = map_of({kFloor});
    const Rect patch(97, 80, 6, rows);
    fill(map, patch, 25 * kDisparityScale);
    fill(confidence_, patch, confidence);
    return scan(map);
  };
  const Frame frame = with_patch(9, rules::kLeastMeasuredConfidence);
  EXPECT_TRUE(std::isnan(range_at(frame, 0)));
  EXPECT_LT(clear_at(frame, 0), 1.2);
  EXPECT_NEAR(range_at(with_patch(14, rules::kLeastMeasuredConfidence), 0), 1.17, 0.02);
  EXPECT_NEAR(range_at(with_patch(4, 200), 0), 1.17, 0.02);
}

TEST_F(ScanOfMap, WhatIsTooNearIsMinusInfinity) {
  options_.auto_range = false;
  options_.disparities = 64;
  options_.min_depth_m = 0.7;
  EXPECT_EQ(ahead({kFloor, across(0.6, 0.52, 0.7)}), -HUGE_VALF);

  // Nearer than the search, it has texture but no match. The sky has neither.
  const Image<Disparity> map = map_of({kFloor});
  EXPECT_EQ(range_at(scan(map), 0), HUGE_VALF);
  texture(left_, {60, 0, 80, 40});
  EXPECT_EQ(range_at(scan(map), 0), -HUGE_VALF);

  // A far, repeated pattern has none either, but both cameras see it alike.
  texture(right_, {60, 0, 80, 40});
  const Frame frame = scan(map);
  EXPECT_TRUE(std::isnan(range_at(frame, 0)));
  EXPECT_LT(clear_at(frame, 0), 0.5);
}

TEST_F(ScanOfMap, TheMaskHidesTheRobotsBody) {
  Image<Disparity> map = map_of({kFloor});
  const Rect body(60, 135, 80, 15);
  fill(map, body, 55 * kDisparityScale);
  EXPECT_LT(range_at(scan(map), 0), 0.6);
  setup_.mask = {kWidth, kHeight, 255};
  fill(setup_.mask, body, 0);
  EXPECT_TRUE(std::isnan(range_at(scan(map), 0)));
  options_.scan_blind_range_m = 1.05;
  EXPECT_EQ(range_at(scan(map), 0), HUGE_VALF);
}

TEST_F(ScanOfMap, TheGroundIsSteadiedAndAJoltLeavesTheWayClear) {
  const auto wavering = [&](bool forgetting) {
    double sum = 0, last = scan(map_of({kFloor})).ground.tilt_rad;
    for (int i = 0; i < 6; ++i) {
      if (forgetting) navigator_.forget();
      const double tilt = scan(map_of({kFloor})).ground.tilt_rad;
      sum += std::fabs(tilt - last);
      last = tilt;
    }
    return sum;
  };
  EXPECT_LT(2 * wavering(false), wavering(true));
  tilt_deg_ = 13;
  const Image<Disparity> jolted = map_of({kFloor});
  const Frame frame = scan(jolted);
  EXPECT_LT(frame.ground.tilt_rad / kDegree, 11);
  EXPECT_EQ(range_at(frame, 0), HUGE_VALF);
  for (int i = 0; i < 10; ++i) scan(jolted);
  EXPECT_NEAR(scan(jolted).ground.tilt_rad / kDegree, 13, 0.2);
}

TEST(ScanFile, HasARowForEachBeam) {
  Scan scan;
  EXPECT_EQ(encode_scan(scan), "angle_rad,range_m,clear_m\n");
  scan.angle_min_rad = -0.25;
  scan.angle_step_rad = 0.25;
  scan.ranges_m = {NAN, 1.5F, HUGE_VALF, -HUGE_VALF};
  EXPECT_TRUE(contains(error_of([&] { encode_scan(scan); }), "a clear_m for each"));
  scan.clear_m = {0.5F, 1.5F, 4, 0};
  EXPECT_EQ(encode_scan(scan),
            "angle_rad,range_m,clear_m\n-0.250000,nan,0.5000\n0.000000,1.5000,1.5000\n"
            "0.250000,inf,4.0000\n0.500000,-inf,0.0000\n");
}

}  // namespace
}  // namespace test
}  // namespace cstereo
