// Scans of rendered and real pairs, through the library and the command.
#include "tests/navigation/scenes.h"

#include <algorithm>
#include <cmath>

#include "cstereo/calibration.h"
#include "cstereo/io.h"
#include "cstereo/opencv.h"
#include "tests/apps/command.h"

namespace cstereo {
namespace test {
namespace {

using Strings = std::vector<std::string>;

// A drive to each hazard. scan_figures plays as many as it is told.
TEST(RenderedDrives, AreNotClearThroughAnObstacleAndAreClearOverOpenFloor) {
  ScanScore score;
  for (unsigned seed = 0; seed < static_cast<unsigned>(Hazard::kCount); ++seed) {
    const Drive drive(seed);
    std::vector<cv::Mat> pairs;
    pairs.reserve(Drive::kFrames);
    for (int frame = 0; frame < Drive::kFrames; ++frame) pairs.push_back(drive.photograph(frame));
    const std::vector<Frame> frames = play(drive, pairs);
    for (int frame = 0; frame < Drive::kFrames; ++frame) score.add(drive, frame, frames[frame]);
  }
  SCOPED_TRACE(score.text());
  EXPECT_GT(score.clear_through.whole, 1000);
  EXPECT_LT(score.clear_through.percent(), 1);
  EXPECT_GE(score.ranged.percent(), 95);
  EXPECT_GE(score.floor_clear.percent(), 90);
  EXPECT_LT(score.phantoms.percent(), 1);
  EXPECT_EQ(score.grounded.part, score.grounded.whole);
}

// A panel of nearly the sky's grey, a bar that slants across the rows, and a low kerb and a shallow
// drop far off.
TEST(RenderedDrives, AreNotClearThroughAFaintOrLowObstacle) {
  for (const unsigned seed : {2035, 2064, 2006, 3068}) {
    const Drive drive(seed);
    ScanScore score;
    score.add(drive, 0, play(drive, {drive.photograph(0)}).front());
    EXPECT_GT(score.clear_through.whole, 50) << to_string(drive.hazard);
    EXPECT_LT(score.clear_through.percent(), 3) << to_string(drive.hazard);
  }
}

// In the last frame, the nearest thing in view is a strip of the first tread, below the next riser.
TEST(RenderedDrives, DoNotTakeAStairsTreadForARamp) {
  const Drive drive(3077);
  const Frame last = play(drive, {drive.photograph(0), drive.photograph(2)}).back();
  EXPECT_EQ(last.ground.state, Ground::State::Remembered);
  EXPECT_NEAR(last.ground.tilt_rad, drive.camera.pitch_rad, 0.3 * kDegree);
  EXPECT_EQ(*std::max_element(last.scan.clear_m.begin(), last.scan.clear_m.end()), 0);
}

// The camera rests. The mattress is ahead and the walls are to the left. To the right, the drone's
// own frame hides the nearest floor from one camera.
TEST(RealScan, EurocsMattressAndWallsAreMarked) {
  SKIP_WITHOUT_REAL_DATA();
  Pipeline pipeline;
  pipeline.set_rig(Calibration({real_data_path("calib/euroc/cam0/sensor.yaml"),
                                real_data_path("calib/euroc/cam1/sensor.yaml")}));
  for (const PairFiles& files :
       list_pairs(real_data_path("raw/euroc/cam0"), real_data_path("raw/euroc/cam1")).pairs) {
    SCOPED_TRACE(files.left);
    const ImagePair pair = read_pair(files);
    const Frame frame =
        pipeline.process({input_of(pair.left), input_of(pair.right), 0, true}, Frame::kScan);
    EXPECT_NEAR(frame.ground.height_m, 0.94, 0.02);
    const std::vector<float>& all = frame.scan.ranges_m;
    EXPECT_GE(std::count_if(all.begin(), all.end(), [](float range_m) { return range_m < 4; }),
              0.95 * all.size());
    const std::vector<float> seen = ranges_between(frame.scan, -15, 35);
    EXPECT_NEAR(nearest_of(seen), 2.26, 0.1);
    EXPECT_NEAR(nearest_of(ranges_between(frame.scan, 25, 29)), 3.38, 0.15);
    EXPECT_GT(nearest_of(frame.scan.ranges_m), 1.9);
    for (const float range_m : frame.scan.ranges_m) EXPECT_FALSE(std::isinf(range_m));
  }
}

class ScanCommand : public ::testing::Test {
 protected:
  Outcome match(const Strings& more, bool calibrated = true) const {
    Strings words = {"match", source_path("data/sample/left.png"),
                     source_path("data/sample/right.png"), "-o", folder_ / "map.pfm"};
    if (calibrated)
      words.insert(words.end(), {"--calibration", source_path("data/sample/rig.yaml")});
    words.insert(words.end(), more.begin(), more.end());
    return run_cstereo(words);
  }

  TempFolder folder_;
};

TEST_F(ScanCommand, WritesTheLibrarysScanAndDrawsIt) {
  const std::string csv = folder_ / "scan.csv", plain = folder_ / "a.png",
                    drawn = folder_ / "b.png";
  ASSERT_EQ(match({"--min-depth", "1.4", "--scan", csv, "--overlay", plain}).status, 0);
  ASSERT_EQ(match({"--min-depth", "1.4", "--show-scan", "--overlay", drawn}).status, 0);
  Options options;
  options.min_depth_m = 1.4;
  Pipeline pipeline(options);
  pipeline.set_rig(Calibration({source_path("data/sample/rig.yaml")}));
  const ImagePair pair =
      read_pair({source_path("data/sample/left.png"), source_path("data/sample/right.png")});
  const Scan scan =
      pipeline.process({input_of(pair.left), input_of(pair.right)}, Frame::kScan).scan;
  EXPECT_NEAR(nearest_of(ranges_between(scan, -1, 3)), 2.03, 0.06);  // The blue ball.
  EXPECT_EQ(contents_of(csv), encode_scan(scan));

  const cv::Mat picture = read_image(drawn), panel = picture(cv::Rect(400, 0, 240, 200));
  const auto pixels_of = [&](const cv::Scalar& colour) {
    cv::Mat same;
    cv::inRange(panel, colour, colour, same);
    return cv::countNonZero(same);
  };
  EXPECT_GT(pixels_of({70, 160, 50}), 500);  // Clear.
  EXPECT_GT(pixels_of({70, 70, 255}), 50);   // Obstacles.
  EXPECT_EQ(cv::norm(picture.rowRange(200, 400), read_image(plain).rowRange(200, 400)), 0);
}

TEST_F(ScanCommand, SavesAMaskAndLimitsAndAppliesThemAgain) {
  cv::Mat mask(400, 640, CV_8UC3, cv::Scalar::all(250));
  mask.colRange(320, 640) = cv::Scalar::all(9);
  const std::string name = folder_ / "robot's #1: body.png", settings = folder_ / "robot.yaml";
  write_image(name, mask);
  ASSERT_EQ(match({"--mask", name, "--min-depth", "2", "--max-depth", "3", "--decimate", "4",
                   "--save-config", settings})
                .status,
            0);
  ASSERT_EQ(match({"--config", settings, "--depth", folder_ / "depth.png"}).status, 0);
  const cv::Mat depth_mm = read_image(folder_ / "depth.png");
  ASSERT_EQ(depth_mm.size(), cv::Size(160, 100));
  EXPECT_EQ(cv::countNonZero(depth_mm.colRange(80, 160)), 0);
  double least = 0, most = 0;
  cv::minMaxLoc(depth_mm, &least, &most, nullptr, nullptr, depth_mm > 0);
  EXPECT_NEAR(least, 2010, 10);
  EXPECT_LE(most, 3000);

  // A square keeps its nearest pixel, so only the whole image reaches the far limit.
  ASSERT_EQ(
      match({"--config", settings, "--decimate", "1", "--depth", folder_ / "whole.png"}).status, 0);
  cv::minMaxLoc(read_image(folder_ / "whole.png"), nullptr, &most);
  EXPECT_NEAR(most, 2985, 15);
}

TEST_F(ScanCommand, NamesWhatIsMissingAndWritesNothing) {
  const auto expect_refusal = [&](const Outcome& outcome, const std::string& cause) {
    EXPECT_NE(outcome.status, 0);
    EXPECT_TRUE(contains(outcome.err, cause));
    EXPECT_TRUE(support::list_folder(folder_.path()).empty());
  };
  expect_refusal(match({"--scan", folder_ / "scan.csv"}, false), "--calibration");
  expect_refusal(match({"--max-depth", "4"}, false), "--calibration");
  expect_refusal(match({"--scan", folder_ / "scan.txt"}), "must end in .csv");
  expect_refusal(match({"--mask", folder_ / "absent.png"}), "absent.png");
  expect_refusal(match({"--scan-min-height", "2"}), "below scan_max_height_m");
}

}  // namespace
}  // namespace test
}  // namespace cstereo
