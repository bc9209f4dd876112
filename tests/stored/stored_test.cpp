// Each folder here holds files that one release wrote, and every later release must read them to
// the same values. Never change or remake one: a new version of a format gets a new folder.
// 3329fd5 is the last commit that called itself 0.1.0. Its recordings are those of recording-2.
#include <cmath>

#include "cstereo/calibration.h"
#include "cstereo/capture.h"
#include "cstereo/config.h"
#include "cstereo/io.h"
#include "tests/common/environment.h"

namespace cstereo {
namespace test {
namespace {

using Numbers = std::vector<double>;

std::string stored(const std::string& name, const std::string& folder = "0.1.0") {
  return source_path("tests/stored/" + folder + "/" + name);
}

template <typename Range>
void expect_near(const Range& found, const Numbers& expected) {
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) EXPECT_NEAR(found[i], expected[i], 1e-12) << i;
}

void expect_the_rig(const Rig& rig, int view_width, int view_height) {
  const Camera &left = rig.left, &right = rig.right;
  EXPECT_EQ((Numbers{left.fx_px, left.fy_px, left.cx_px, left.cy_px, right.fx_px, right.fy_px,
                     right.cx_px, right.cy_px}),
            (Numbers{520, 521, 319.5, 238.25, 522, 523, 321.5, 240.75}));
  EXPECT_EQ(left.lens, Lens::Rational);
  expect_near(left.distortion, {-0.28, 0.07, 0.001, -0.002, 0.01, 0.02, 0.03, 0.00001});
  EXPECT_EQ(right.lens, Lens::Equidistant);
  expect_near(right.distortion, {0.1, -0.02, 0.003, -0.004, 0, 0, 0, 0});

  const Numbers tilt = {1, 0, 0, 0, 0.96, -0.28, 0, 0.28, 0.96};
  expect_near(rig.rotation, tilt);
  expect_near(rig.translation_m, {-0.125, 0, 0});
  expect_near(rig.view.left_rotation, tilt);
  expect_near(rig.view.right_rotation, {1, 0, 0, 0, 1, 0, 0, 0, 1});
  const RectifiedGeometry& view = rig.view.geometry;
  EXPECT_EQ((std::vector<int>{rig.width, rig.height, view.width, view.height}),
            (std::vector<int>{640, 480, view_width, view_height}));
  EXPECT_EQ(
      (Numbers{view.focal_px, view.focal_y_px, view.left_cx_px, view.right_cx_px, view.cy_px}),
      (Numbers{500, 501, 299.5, 309.5, 199.5}));
}

TEST(Stored, RigFiles) {
  expect_the_rig(Calibration({stored("rig.yaml")}).rigs().at(0), 600, 400);
  expect_the_rig(Calibration({stored("left.yaml"), stored("right.yaml")}).rigs().at(0), 640, 480);
}

TEST(Stored, RigFilesWithSkewPrismAndTilt) {
  const std::vector<std::string> own = {stored("rig.yaml", "3329fd5")};
  const std::vector<std::string> ros = {stored("left.yaml", "3329fd5"),
                                        stored("right.yaml", "3329fd5")};
  for (const auto& files : {own, ros}) {
    SCOPED_TRACE(files[0]);
    const Rig rig = Calibration(files).rigs().at(0);
    const Camera &left = rig.left, &right = rig.right;
    EXPECT_EQ(cv::Size(rig.width, rig.height), cv::Size(640, 480));
    EXPECT_EQ((Numbers{left.fx_px, left.fy_px, left.cx_px, left.cy_px, left.skew_px, right.fx_px,
                       right.fy_px, right.cx_px, right.cy_px, right.skew_px}),
              (Numbers{520, 521, 319.5, 238.25, 0, 522, 523, 321.5, 240.75, 0.75}));
    EXPECT_EQ(left.lens, Lens::Rational);
    expect_near(left.distortion, {-0.28, 0.07, 0.001, -0.002, 0.01, 0.02, 0.03, 0.00001});
    expect_near(left.prism_and_tilt, {0.001, -0.002, 0.003, -0.004, 0.005, -0.006});
    EXPECT_EQ(right.lens, Lens::RadialTangential);
    expect_near(right.distortion, {-0.1, 0.02, 0.003, -0.004, 0.005, 0, 0, 0});
    expect_near(right.prism_and_tilt, Numbers(6, 0));
    expect_near(rig.rotation, {1, 0, 0, 0, 0.96, -0.28, 0, 0.28, 0.96});
    expect_near(rig.translation_m, {-0.125, 0.002, -0.001});
    EXPECT_TRUE(rig.metric);
    EXPECT_EQ(rig.view.geometry.focal_px, files == ros ? 797.8481190759151 : 0);
  }
}

TEST(Stored, RigFilesThatAreSwappedAndTrustedInPart) {
  const Rig rig = Calibration({stored("rig.yaml", "rig-2")}).rigs().at(0);
  EXPECT_TRUE(rig.swapped);
  EXPECT_EQ((Numbers{rig.left.trusted_angle_rad, rig.right.trusted_angle_rad}),
            (Numbers{0.5, 0.625}));
  EXPECT_EQ((Numbers{rig.left.fx_px, rig.right.fx_px}), (Numbers{520, 522}));
  expect_near(rig.translation_m, {-0.125, 0, 0});
}

TEST(Stored, Settings) {
  const Options o = load_options(stored("settings.yaml"));
  EXPECT_EQ(o.preset, Preset::Accurate);
  EXPECT_EQ(o.backend, Backend::Cpu);
  EXPECT_EQ((std::vector<int>{o.disparities, o.min_disparity, o.roi.x, o.roi.y, o.roi.width,
                              o.roi.height, o.input_bits, o.threads, o.paths, o.p1, o.p2,
                              o.uniqueness_percent, o.speckle_size, o.min_confidence}),
            (std::vector<int>{24, -4, 1, 2, 30, 10, 12, 2, 4, kFromPreset, 90, 7, 33, 5}));
  EXPECT_FALSE(o.subpixel || o.left_right_check || o.median);
  EXPECT_TRUE(o.fill_holes && o.temporal);
}

TEST(Stored, SettingsOfThePipeline) {
  const Options o = load_options(stored("settings.yaml", "3329fd5"));
  EXPECT_EQ(o.preset, Preset::Accurate);
  EXPECT_EQ(o.backend, Backend::Cpu);
  EXPECT_EQ(o.engine, Engine::Staged);
  EXPECT_EQ(o.self_calibrate, Switch::On) << "the file has correct_rows";
  EXPECT_EQ(o.mask, "robot's #1: body.png");
  EXPECT_EQ((std::vector<int>{o.disparities, o.min_disparity, o.roi.x, o.roi.y, o.roi.width,
                              o.roi.height, o.input_bits, o.threads, o.paths, o.p1, o.p2,
                              o.uniqueness_percent, o.speckle_size, o.min_confidence, o.decimate}),
            (std::vector<int>{24, -4, 1, 2, 30, 10, 12, 2, 8, 9, 90, 7, 33, 5, 2}));
  EXPECT_EQ((Numbers{o.opacity, o.min_depth_m, o.max_depth_m, o.camera_height_m, o.camera_tilt_deg,
                     o.camera_roll_deg, o.scan_min_height_m, o.scan_max_height_m, o.scan_step_deg,
                     o.scan_range_m, o.scan_blind_range_m}),
            (Numbers{0.25, 0.5, 12.5, 0.4, 10.5, -2.5, 0.1, 0.9, 1.5, 8, 0.75}));
  EXPECT_FALSE(o.subpixel || o.left_right_check || o.median || o.health_check || o.auto_range);
  EXPECT_TRUE(o.fill_holes && o.temporal && o.show_scan);
}

// Over other values, so that each word is seen to be read.
TEST(Stored, SettingsThatAreWords) {
  const Options o = load_options(stored("settings_default.yaml", "3329fd5"),
                                 load_options(stored("settings.yaml", "3329fd5")));
  EXPECT_EQ(o.preset, Preset::Balanced);
  EXPECT_EQ(o.backend, Backend::Auto);
  EXPECT_EQ((std::vector<int>{o.disparities, o.min_disparity, o.roi.width, o.input_bits, o.threads,
                              o.min_confidence}),
            (std::vector<int>{128, 0, 0, 0, 0, 0}));
  EXPECT_EQ((std::vector<int>{o.paths, o.p1, o.p2, o.uniqueness_percent, o.speckle_size}),
            std::vector<int>(5, kFromPreset));
  EXPECT_TRUE(o.subpixel && o.left_right_check && o.median && !o.fill_holes && !o.temporal);
}

Numbers count_and_sum(const Image<float>& map) {
  double count = 0, sum = 0;
  for (const float value : map.pixels()) {
    count += std::isfinite(value);
    sum += std::isfinite(value) ? value : 0;
  }
  return {count, sum};
}

// The figures are those that Pillow and NumPy read from the files.
TEST(Stored, Maps) {
  for (const char* name : {"map.png", "map.pfm"}) {
    SCOPED_TRACE(name);
    const Image<float> map = read_disparity(stored(name));
    ASSERT_EQ(cv::Size(map.width(), map.height()), cv::Size(48, 20));
    EXPECT_EQ((Numbers{map(0, 3), map(6, 4), map(6, 15), map(8, 15)}),
              (Numbers{INFINITY, 2.9375, INFINITY, 6.3125}));
    EXPECT_EQ(count_and_sum(map), (Numbers{866, 3920.5625}));

    const Image<float> later = read_disparity(stored(name, "3329fd5"));
    ASSERT_EQ(cv::Size(later.width(), later.height()), cv::Size(48, 20));
    EXPECT_EQ((Numbers{later(4, 3), later(6, 3), later(4, 15), later(7, 15)}),
              (Numbers{5.9375, 5.875, INFINITY, 6.0625}));
    EXPECT_EQ(count_and_sum(later), (Numbers{848, 5092.3125}));
  }
}

// The recorded frames were 32x10, and made of the bytes x + 10 y + 100 frame.
void expect_recorded(const InputImage& image, int type, int origin) {
  ASSERT_EQ(cv::Size(image.width, image.height), cv::Size(16, 10));
  const cv::Mat pixels(10, 16, type, const_cast<void*>(image.data), image.pitch_bytes);
  for (int y = 0; y < 10; ++y) {
    for (int x = 0; x < 16; ++x) {
      const int value = origin + x + 10 * y;
      if (type == CV_8UC1) {
        ASSERT_EQ(pixels.at<std::uint8_t>(y, x), value);
      } else if (type == CV_16UC1) {
        ASSERT_EQ(pixels.at<std::uint16_t>(y, x), 257 * value + 1);
      } else {
        ASSERT_EQ(pixels.at<cv::Vec3b>(y, x), cv::Vec3b(value, value + 1, value + 2));
      }
    }
  }
}

// A capture time of 0 is none.
void expect_recordings(const std::string& folder, std::int64_t capture_time_ns) {
  const struct {
    const char* name;
    PixelFormat format;
    int type;
  } recordings[] = {{"recording_grey.pnm", PixelFormat::Grey8, CV_8UC1},
                    {"recording_deep.pnm", PixelFormat::Grey16, CV_16UC1},
                    {"recording_colour.pnm", PixelFormat::Rgb8, CV_8UC3}};
  for (const auto& recording : recordings) {
    SCOPED_TRACE(recording.name);
    CaptureOptions options;
    options.sources = {stored(recording.name, folder)};
    Capture capture(options);
    CapturedPair pair;
    for (int frame = 0; frame < 2; ++frame) {
      ASSERT_TRUE(capture.read(pair));
      EXPECT_EQ(pair.time_ns, frame * 40000000);
      EXPECT_EQ(pair.capture_time_ns, capture_time_ns == 0 ? 0 : capture_time_ns + pair.time_ns);
      EXPECT_EQ(pair.after_cut, frame == 0);
      ASSERT_EQ(pair.left.format, recording.format);
      expect_recorded(pair.left, recording.type, 100 * frame);
      expect_recorded(pair.right, recording.type, 100 * frame + 16);
    }
    EXPECT_FALSE(capture.read(pair));
  }
}

TEST(Stored, Recordings) {
  expect_recordings("0.1.0", 0);
  expect_recordings("recording-2", 1798761600123456789);
}

}  // namespace
}  // namespace test
}  // namespace cstereo
