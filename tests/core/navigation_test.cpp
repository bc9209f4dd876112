// The depth limits, the mask, decimation and the scan through a Pipeline, on each engine.
#include <cmath>
#include <cstring>
#include <deque>
#include <random>

#include "apps/cstereo/bench/scene.h"
#include "cstereo/pipeline.h"
#include "tests/core/backends.h"

namespace cstereo {
namespace test {
namespace {

constexpr int kWidth = 161, kHeight = 98;
constexpr double kFocalBaseline = 16;

Rectification rig_of(int width, int height, double focal_px, double offset_px = 0) {
  Rectification rig;
  RectifiedGeometry& geometry = rig.view.geometry;
  geometry.width = width;
  geometry.height = height;
  geometry.focal_px = geometry.focal_y_px = focal_px;
  geometry.left_cx_px = width / 2.0;
  geometry.right_cx_px = geometry.left_cx_px + offset_px;
  geometry.cy_px = height / 10.0;
  geometry.baseline_m = 0.1;
  return rig;
}

// Hides the middle of the bottom rows.
Image<std::uint8_t> body_mask(int width, int height) {
  Image<std::uint8_t> mask(width, height, 255);
  for (int y = height - height / 8; y < height; ++y) std::fill_n(&mask(width / 3, y), width / 3, 0);
  return mask;
}

// A level camera, 0.5 m above a floor, sees a pole at 1 m before a wall at 2 m.
const Pair& room() {
  static const Pair pair =
      render(kWidth, kHeight,
             {wall(8), {Rect(-99, 50, 999, 99), -0.2 * 9.8, 0, 0.2}, {Rect(100, 20, 12, 70), 16}});
  return pair;
}

class Navigating : public MatcherTest {
 protected:
  Frame process(unsigned outputs, const Rectification& rig = rig_of(kWidth, kHeight, 160)) {
    options_.health_check = false;
    Pipeline pipeline(options_, Pipeline::Mode::Offline, [](const std::string& name) {
      return name == "black" ? Image<std::uint8_t>(kWidth, kHeight, 0)
                             : body_mask(name == "small" ? 40 : kWidth, kHeight);
    });
    pipeline.set_rig(rig);
    return pipeline.process({room().left, room().right}, outputs);
  }

  std::string refusal() {
    return error_of([&] { process(Frame::kDisparity); });
  }
};

TEST_P(Navigating, TheLimitsAndTheMaskDropPixelsFromEveryOutput) {
  const unsigned outputs = Frame::kDisparity | Frame::kConfidence | Frame::kDepthM;
  options_.fill_holes = true;
  const Frame all = process(outputs);
  options_.min_depth_m = 0.9;
  options_.max_depth_m = 1.7;
  options_.mask = "body";
  const Frame frame = process(outputs);
  const Image<std::uint8_t> mask = body_mask(kWidth, kHeight);
  int kept = 0, wrong = 0;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      const bool stays = mask(x, y) != 0 && all.depth_m(x, y) >= 0.9 && all.depth_m(x, y) <= 1.7;
      kept += stays;
      wrong += frame.disparity(x, y) != (stays ? all.disparity(x, y) : kInvalidDisparity) ||
               frame.confidence(x, y) != (stays ? all.confidence(x, y) : 0) ||
               std::isnan(frame.depth_m(x, y)) == stays;
    }
  }
  EXPECT_GT(kept, 2000);
  EXPECT_LT(kept, kWidth * kHeight / 2);
  EXPECT_EQ(wrong, 0);
}

TEST_P(Navigating, TheLimitsChooseTheSearchUnlessItIsGiven) {
  options_.min_depth_m = kFocalBaseline / 40;
  const Frame given = process(0);
  EXPECT_EQ(given.options.disparities, 32);
  EXPECT_TRUE(contains(given.notices.at(0).text, "reaches only to 0.516 m"));
  options_.disparities = Options().disparities;
  EXPECT_EQ(process(0).options.disparities, 48);
  options_.max_depth_m = 10;
  const Options verged = process(0, rig_of(kWidth, kHeight, 160, 20)).options;
  EXPECT_EQ(verged.min_disparity, -20);
  EXPECT_EQ(verged.disparities, 48);
  options_.auto_range = false;
  EXPECT_EQ(process(0).options.disparities, kLeastAutoDisparities);
}

TEST_P(Navigating, NamesWhatItCannotServe) {
  options_.mask = "small";
  EXPECT_TRUE(contains(refusal(), "mask small is 40x98, but the rectified left image is 161x98"));
  options_.mask = "black";
  EXPECT_TRUE(contains(refusal(), "all black"));
  EXPECT_TRUE(contains(error_of([&] { Pipeline{options_}; }), "nothing to read it with"));
  options_.mask = "";
  EXPECT_TRUE(contains(error_of([&] { process(Frame::kScan, {}); }), "baseline in metres"));
  options_.max_depth_m = 0.3;
  EXPECT_TRUE(contains(refusal(), "max_depth_m is 0.3, but the search"));
  EXPECT_TRUE(contains(error_of([&] { process(0, {}); }), "max_depth_m needs a calibration"));
  options_.min_depth_m = 0.4;
  EXPECT_TRUE(contains(refusal(), "below max_depth_m"));
  options_.disparities = Options().disparities;
  options_.max_depth_m = 0;
  options_.min_depth_m = 0.01;
  EXPECT_TRUE(contains(refusal(), "512 disparities reach only to 0.0314 m"));
}

TEST_P(Navigating, DecimationKeepsTheNearestPointOfEachSquare) {
  const unsigned outputs = Frame::kDepthM | Frame::kDepthMm | Frame::kPoints;
  const Frame all = process(outputs);
  for (const int side : {3, 32}) {
    options_.decimate = side;
    const Frame frame = process(outputs);
    ASSERT_EQ(frame.points.width, (kWidth + side - 1) / side);
    ASSERT_EQ(frame.points.height, (kHeight + side - 1) / side);
    EXPECT_EQ(frame.depth_geometry.focal_px, 160.0 / side);
    Image<CloudPoint> nearest(frame.points.width, frame.points.height, {NAN, NAN, NAN, 0, 0, 0, 0});
    for (int y = 0; y < kHeight; ++y) {
      for (int x = 0; x < kWidth; ++x) {
        CloudPoint& point = nearest(x / side, y / side);
        if (std::isfinite(all.points(x, y).z) && !(point.z <= all.points(x, y).z))
          point = all.points(x, y);
      }
    }
    int wrong = 0;
    for (int y = 0; y < nearest.height(); ++y) {
      for (int x = 0; x < nearest.width(); ++x) {
        const CloudPoint &wanted = nearest(x, y), &got = frame.points(x, y);
        wrong += std::isnan(wanted.z)
                     ? !std::isnan(got.z)
                     : got.x != wanted.x || got.y != wanted.y || got.z != wanted.z ||
                           frame.depth_m(x, y) != wanted.z ||
                           std::fabs(frame.depth_mm(x, y) - 1000.0 * wanted.z) > 0.51;
      }
    }
    EXPECT_EQ(wrong, 0);
    EXPECT_NEAR(frame.depth_m(106 / side, 40 / side), 1, 0.05);  // The pole.
  }
}

TEST_P(Navigating, TheScanIsOfTheMapBeforeItsHolesAreFilled) {
  const Frame frame = process(Frame::kScan);
  EXPECT_NEAR(frame.ground.height_m, 0.5, 0.02);
  const Scan& scan = frame.scan;
  const std::size_t middle = scan.ranges_m.size() / 2;
  EXPECT_NEAR(scan.ranges_m.at(middle - 18), 1 / std::cos(scan.angle_rad(middle - 18)), 0.03);
  EXPECT_NEAR(scan.ranges_m.at(middle + 10), 2 / std::cos(scan.angle_rad(middle + 10)), 0.06);
  options_.fill_holes = true;
  EXPECT_EQ(encode_scan(process(Frame::kScan).scan), encode_scan(scan));
  const Frame ground = process(Frame::kGround);
  EXPECT_EQ(ground.ground.height_m, frame.ground.height_m);
  EXPECT_TRUE(ground.scan.empty());
  EXPECT_EQ(process(Frame::kDisparity).ground.state, Ground::State::NotAsked);
}

INSTANTIATE_TEST_SUITE_P(On, Navigating, MatcherTest::flavours({Preset::Balanced}),
                         MatcherTest::name_of);

template <typename Pixel>
bool same_bytes(const ImageView<const Pixel>& a, const ImageView<const Pixel>& b) {
  return a.width == b.width && a.height == b.height &&
         (a.empty() || std::memcmp(a.data, b.data, a.pitch_bytes * a.height) == 0);
}

bool same_bytes(const std::vector<float>& a, const std::vector<float>& b) {
  const auto row = [](const std::vector<float>& values) {
    return ImageView<const float>(values.data(), static_cast<int>(values.size()), 1);
  };
  return same_bytes(row(a), row(b));
}

void expect_same(const Frame& a, const Frame& b) {
  EXPECT_EQ(a.ground.state, b.ground.state);
  EXPECT_EQ(a.ground.height_m, b.ground.height_m);
  EXPECT_EQ(a.ground.up, b.ground.up);
  EXPECT_EQ(a.scan.blind_range_m, b.scan.blind_range_m);
  EXPECT_EQ(a.scan.range_min_m, b.scan.range_min_m);
  EXPECT_EQ(a.scan.range_max_m, b.scan.range_max_m);
  EXPECT_TRUE(same_bytes(a.scan.ranges_m, b.scan.ranges_m));
  EXPECT_TRUE(same_bytes(a.scan.clear_m, b.scan.clear_m));
  EXPECT_TRUE(same_bytes(a.disparity, b.disparity));
  EXPECT_TRUE(same_bytes(a.confidence, b.confidence));
  EXPECT_TRUE(same_bytes(a.depth_m, b.depth_m));
  EXPECT_TRUE(same_bytes(a.depth_mm, b.depth_mm));
  EXPECT_TRUE(same_bytes(a.points, b.points));
}

void vary_navigation(Options& options, std::mt19937& random) {
  const auto sometimes = [&](double value) { return random() % 3 == 0 ? value : 0; };
  options.min_depth_m = sometimes(0.6);
  options.max_depth_m = sometimes(5);
  options.mask = random() % 2 == 0 ? "body" : "";
  options.decimate = 1 + static_cast<int>(random() % 4);
  options.camera_height_m = sometimes(0.5);
  options.camera_tilt_deg = sometimes(4);
  options.scan_step_deg = 0.3 + sometimes(2);
  options.scan_range_m = sometimes(4);
  options.scan_blind_range_m = sometimes(1.5);
  options.scan_max_slope_deg = 5 + sometimes(10);
  options.ground = random() % 6 == 0 ? GroundMode::None : GroundMode::Auto;
}

// The sky, a blank bar that ends, a blank panel, and texture that has no match.
bench::Scene with_holes(bench::Scene scene) {
  const int width = scene.left.width(), height = scene.left.height(), shift = width / 12;
  const auto paint = [&](const Rect& area, int grey) {
    for (int y = area.y; y < area.y + area.height; ++y) {
      std::fill_n(&scene.left(area.x, y), area.width, grey);
      std::fill_n(&scene.right(std::max(area.x - shift, 0), y), area.width, grey);
    }
  };
  paint({0, 0, width, height / 10}, 200);
  paint({0, height / 5, width / 2, 7}, 20);
  paint({width * 3 / 5, 0, width / 8, height / 4}, 240);
  for (int y = 0; y < height / 2; ++y) {
    for (int x = width * 4 / 5; x < width; ++x) scene.left(x, y) = x % 5 * 50;
  }
  return scene;
}

// A video whose settings and outputs change, with two pairs in flight on the other engine. Returns
// the number of beams that hit something.
int compare_with_cpu(Backend backend, Engine engine, int width, int height, unsigned seed) {
  SCOPED_TRACE("seed " + std::to_string(seed));
  std::mt19937 random(seed);
  Options options;
  options.backend = Backend::Cpu;
  options.health_check = false;
  options.disparities = width / 8;
  options.fill_holes = seed % 2 == 0;
  options.temporal = seed % 3 == 0;
  if (seed % 4 == 3) options.roi = {9, 5, width - 20, height - 8};
  const auto read_mask = [&](const std::string&) { return body_mask(width, height); };
  Pipeline cpu(options, Pipeline::Mode::Offline, read_mask),
      other(options, Pipeline::Mode::Offline, read_mask);
  for (Pipeline* pipeline : {&cpu, &other})
    pipeline->set_rig(rig_of(width, height, 0.7 * width, seed % 2 * 0.75));

  const bench::Scene scenes[] = {
      bench::make_scene(width, height, 0, options.disparities, seed),
      with_holes(bench::make_scene(width, height, 0, options.disparities, seed + 99))};
  const unsigned images =
      Frame::kDisparity | Frame::kConfidence | Frame::kDepthM | Frame::kDepthMm | Frame::kPoints;
  const unsigned outputs[] = {Frame::kScan, Frame::kScan | images, Frame::kGround,
                              Frame::kScan | Frame::kPoints, images};
  std::deque<Frame> expected;
  int hits = 0;
  for (int i = 0; i < 5; ++i) {
    if (i % 3 == 0) {
      vary_navigation(options, random);
      cpu.set_options(options);
      Options others = options;
      others.backend = backend;
      others.engine = engine;
      other.set_options(others);
    }
    const TimedPair pair(scenes[i % 2].left, scenes[i % 2].right, i * std::int64_t{50000000});
    expected.push_back(cpu.process(pair, outputs[i]));
    for (const float range_m : expected.back().scan.ranges_m) hits += std::isfinite(range_m);
    other.submit(pair, outputs[i]);
    for (; other.in_flight() > (i < 4 ? 1 : 0); expected.pop_front())
      expect_same(expected.front(), other.receive());
  }
  return hits;
}

TEST(NavigationEngines, TheReferenceAgreesWithTheCpu) {
  EXPECT_GT(compare_with_cpu(Backend::Cpu, Engine::Staged, 163, 77, 2), 20);
}

TEST(NavigationEngines, TheGpuAgreesWithTheCpu) {
  SKIP_WITHOUT_GPU();
  for (unsigned seed = 0; seed < 12; ++seed) {
    const int width = 163 + 97 * static_cast<int>(seed);
    const Engine engine = seed % 5 == 4 ? Engine::Staged : Engine::Auto;
    EXPECT_GT(compare_with_cpu(Backend::Cuda, engine, width, width * 9 / 20, seed), 20);
  }
}

}  // namespace
}  // namespace test
}  // namespace cstereo
