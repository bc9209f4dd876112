#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>

#include "cstereo/io.h"
#include "cstereo/matcher.h"
#include "cstereo/opencv.h"
#include "tests/apps/match_fixture.h"

namespace cstereo {
namespace test {
namespace {

TEST_F(Match, WarnsOfAnOrientationTagAndMatchesTheStoredPixels) {
  const std::string turned = source_path("tests/fuzz/seeds/image/progressive.jpg");
  const std::string plain = source_path("tests/fuzz/seeds/image/grey.jpg");
  const Outcome outcome = match({plain, turned, "-o", "map.pfm"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(contains(outcome.err, turned + " is tagged to be shown turned"));
  EXPECT_EQ(read_disparity("map.pfm").width(), 6);
  EXPECT_FALSE(contains(match({plain, plain, "-o", "map.pfm"}).err, "EXIF"));
}

TEST_F(Match, WritesWhatTheLibraryComputes) {
  const Outcome outcome = match({"l/1.png", "r/1.png", "-o", "map.png", "--overlay", "view.png",
                                 "--opacity", "0", "--confidence", "sure.png", "--no-median"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "");
  EXPECT_NEAR(centre_of("map.png"), 5, 0.5);

  Options options;
  options.disparities = 16;
  options.median = false;
  const ImagePair pair = read_pair({"l/1.png", "r/1.png"});
  Image<Disparity> map(96, 40);
  Image<std::uint8_t> confidence(96, 40);
  Outputs outputs(map);
  outputs.confidence = confidence;
  Matcher(options).compute(input_of(pair.left), input_of(pair.right), outputs);
  EXPECT_EQ(contents_of("map.png"), encode_disparity("map.png", map));
  EXPECT_TRUE(same_matrix(read_image("sure.png"), mat_of(confidence.view())));
  cv::Mat green;
  cv::extractChannel(read_image("view.png"), green, 1);
  EXPECT_TRUE(same_matrix(green, pair.left));
}

TEST_F(Match, OneImageGivenTwiceGetsAWarning) {
  const Outcome outcome = match({"l/1.png", "./l/1.png", "-o", "map.png"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(contains(outcome.err, "the same file"));
}

TEST_F(Match, NegativeDisparitiesGoToPfm) {
  write_pair("1.png", -4);
  expect_refusal({"l/1.png", "r/1.png", "--min-disparity", "-8", "-o", "map.png"}, 2, ".pfm");
  ASSERT_EQ(match({"l/1.png", "r/1.png", "--min-disparity", "-8", "-o", "map.pfm"}).status, 0);
  EXPECT_NEAR(centre_of("map.pfm"), -4, 0.5);
}

TEST_F(Match, OnePixelAndOneDisparityAreEnough) {
  write_pair("1.png", 0, 1, 1);
  const Outcome outcome =
      match({"l/1.png", "r/1.png", "-o", "m.png", "--overlay", "v.jpg", "--disparities", "1"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(read_image("v.jpg").size(), cv::Size(1, 1));
}

TEST_F(Match, BadImagesGetOneLineAndNoOutput) {
  write_pair("wide.png", 5, 100);
  folder.write("cut.png", contents_of("r/1.png").substr(0, 900));
  expect_refusal({"l/1.png", "none.png", "-o", "m.png"}, 1, "none.png: No such file");
  expect_refusal({"l/1.png", "cut.png", "-o", "m.png"}, 1, "cut.png: the file is truncated");
  expect_refusal({"l/1.png", "r/wide.png", "-o", "m.png"}, 1, "96x40, but r/wide.png is 100x40");
  expect_refusal({"l", "none", "-o", "maps"}, 1, "none: No such file");
}

TEST_F(Match, OutputsAreCheckedBeforeAnyImageIsRead) {
  expect_refusal({"a", "b", "-o", "m.jpg"}, 2, "must end in .png or .pfm");
  expect_refusal({"a", "b", "-o", "m.png", "--overlay", "v.gif"}, 2, "v.gif");
  expect_refusal({"a", "b", "-o", "m.png", "--confidence", "c.pfm"}, 2, "c.pfm");
  expect_refusal({"a", "b", "-o", "m.png", "--overlay", "no/v.png"}, 1, "cannot write no/v.png");
  expect_refusal({"a", "b", "-o", "m.png", "--overlay", "l/../m.png"}, 2, "two outputs");
}

TEST_F(Match, AnInputIsNeverReplaced) {
  ASSERT_EQ(::symlink("r", "alias"), 0);
  expect_refusal({"l/1.png", "r/1.png", "-o", "./l/1.png"}, 2, "it is an input");
  expect_refusal({"l/1.png", "r/1.png", "-o", "m.png", "--overlay", "alias/1.png"}, 2, "an input");
  expect_refusal({"l", "r", "-o", "alias/"}, 2, "holds the input images");
}

TEST_F(Match, WrongUsageIsNamed) {
  expect_refusal({"l/1.png", "-o", "m.png"}, 2, "LEFT and RIGHT");
  expect_refusal({"l/1.png", "r/1.png"}, 2, "-o OUT");
  expect_refusal({"l/1.png", "r", "-o", "m.png"}, 2, "two files or two folders");
  expect_refusal({"l", "r", "-o", "m.png"}, 2, "each output is a folder");
  expect_refusal({"l", "r", "-o", "maps", "--overlay", "maps/"}, 2, "two outputs");
  expect_refusal({"l", "r", "-o", "maps", "--format", "tif"}, 2, "png or pfm");
  expect_refusal({"l/1.png", "r/1.png", "-o", "m.png", "--format", "pfm"}, 2, "--format is pfm");
  expect_refusal({"l", "r", "-o", "maps", "--disparities", "900"}, 2, "1 to 512");
  expect_refusal({"l", "r", "-o", "maps", "--opacity", "60"}, 2, "0 to 1");
}

TEST_F(Match, FoldersOfMixedSizesGiveEachPairItsOwnMap) {
  for (int i = 2; i <= 12; ++i) write_pair(std::to_string(i) + ".pgm", i, 80 + i / 2, 30 + i % 3);
  const Outcome outcome = match(
      {"l", "r", "-o", "out/maps", "--format", "pfm", "--overlay", "out/views", "--threads", "3"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(contains(outcome.err, "matched 12 of 12 pairs"));
  EXPECT_EQ(outcome.err.find_first_of("\r\033"), std::string::npos);
  for (int i = 2; i <= 12; ++i) {
    EXPECT_NEAR(centre_of("out/maps/" + std::to_string(i) + ".pfm"), i, 0.5);
    EXPECT_EQ(read_image("out/views/" + std::to_string(i) + ".png").cols, 80 + i / 2);
  }
}

TEST_F(Match, BadPairsAreNamedInOrderAndTheRestFinish) {
  for (const char* name : {"2.png", "3.png", "10.png", "11.png"}) write_pair(name, 7);
  folder.write("r/2.png", "");
  folder.write("l/10.png", "text");
  const Outcome outcome = match({"l", "r", "-o", "maps", "--confidence", "sure"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(contains(outcome.err, "r/2.png: the file is empty\ncstereo: skipped l/10.png"));
  EXPECT_EQ(support::list_folder("maps"), (Strings{"1.png", "3.png", "11.png"}));
  EXPECT_EQ(support::list_folder("sure"), support::list_folder("maps"));
}

TEST_F(Match, AMissingPartnerFailsTheRunButNotTheOthers) {
  folder.write("r/0.png", contents_of("l/1.png"));
  const Outcome outcome = match({"l", "r", "-o", "maps"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(contains(outcome.err, "r/0.png: it has no partner"));
  EXPECT_NEAR(centre_of("maps/1.png"), 5, 0.5);
}

TEST_F(Match, IfOneOutputDoesNotFitTheOthersKeepTheirOldContents) {
  write_pair("1.png", 5, 200, 100);
  write_image("m.png", noise_matrix(8, 8, CV_16UC1));
  const std::string old = contents_of("m.png");
  const std::string before = tree();
  Strings argv =
      cstereo_argv(words_for({"l/1.png", "r/1.png", "-o", "m.png", "--overlay", "v.bmp"}));
  argv.insert(argv.begin(), {"bash", "-c", "trap '' XFSZ; ulimit -f 50; exec \"$@\"", "bash"});
  const Outcome outcome = Process(argv).wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(contains(outcome.err, "cannot write v.bmp: File too large"));
  EXPECT_EQ(contents_of("m.png"), old);
  EXPECT_EQ(tree(), before);
}

TEST_F(Match, AnInterruptedRunLeavesOnlyWholePairs) {
  // Nothing ever writes to the pipe, so the run cannot end before the signal comes.
  for (int i = 2; i < 40; ++i) write_pair(std::to_string(i) + ".png", 5);
  ASSERT_EQ(Process({"mkfifo", "l/40.png", "r/40.png"}).wait().status, 0);
  Process process(cstereo_argv(words_for({"l", "r", "-o", "maps", "--overlay", "views"})));
  for (int i = 0; i < 300000 && !support::exists("maps/1.png"); ++i) ::usleep(200);
  process.send(SIGTERM);
  EXPECT_EQ(process.wait().status, 128 + SIGTERM);
  EXPECT_EQ(support::list_folder("views"), support::list_folder("maps"));
  EXPECT_FALSE(contains(tree(), ".part"));
}

TEST_F(Match, ATerminalGetsABar) {
  const std::string command = "\"$CSTEREO\" match l r -o maps";
  const Outcome outcome = Process({"env", "TERM=xterm", "CSTEREO=" + cstereo_argv({})[0], "script",
                                   "-qec", command, "/dev/null"})
                              .wait();
  EXPECT_TRUE(contains(outcome.out, "####] 1/1 pairs"));
  EXPECT_TRUE(contains(outcome.out, "\r\033[Kcstereo: matched 1 of 1"));
}

TEST_F(Match, ACalibrationRectifiesEachSizeAndPutsMetresInTheLegend) {
  // The right camera's rows lie 4 px lower at the calibrated size, and 2 px at half of it.
  folder.write("rig.yaml",
               "cstereo_rig: 1\nlength_unit: m\nimage_size: [400, 240]\n"
               "left: {focal_px: [300, 300], principal_point_px: [199.5, 119.5]}\n"
               "right: {focal_px: [300, 300], principal_point_px: [199.5, 123.5]}\n"
               "translation: [-0.1, 0, 0]\n");
  for (const int n : {1, 2}) {
    const cv::Mat scene = noise_matrix(420, 260, CV_8UC1);
    const std::string name = std::to_string(n) + ".png";
    write_image("l/" + name, scene({0, 2 * n, 200 * n, 120 * n}));
    write_image("r/" + name, scene({6, 0, 200 * n, 120 * n}));
  }
  const auto overlay_with = [&](const char* baseline) {
    const Outcome outcome = match({"l", "r", "-o", "maps", "--overlay", "views", "--calibration",
                                   "rig.yaml", "--baseline", baseline});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return read_image("views/2.png");
  };
  const cv::Mat narrow = overlay_with("0.1"), wide = overlay_with("0.3");
  for (const char* path : {"maps/1.png", "maps/2.png"}) {
    const Image<float> map = read_disparity(path);
    const auto right = std::count_if(map.pixels().begin(), map.pixels().end(),
                                     [](float value) { return std::abs(value - 6) < 0.7; });
    EXPECT_GT(right, 0.75 * map.pixels().size()) << path;
  }
  EXPECT_TRUE(same_matrix(narrow.rowRange(0, 180), wide.rowRange(0, 180)));
  EXPECT_FALSE(same_matrix(narrow, wide));
}

}  // namespace
}  // namespace test
}  // namespace cstereo
