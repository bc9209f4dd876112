// The health warnings and settings files of `match`, `live` and `bench`.
#include "cstereo/health.h"

#include <opencv2/imgproc/imgproc.hpp>

#include "cstereo/config.h"
#include "cstereo/opencv.h"
#include "cstereo/pipeline.h"
#include "tests/apps/live_scene.h"
#include "tests/common/matrices.h"

namespace cstereo {
namespace test {
namespace {

constexpr int kColumns = 160, kRows = 80;

int count_of(const std::string& part, const std::string& text) {
  int count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}

class Pairs : public ::testing::Test {
 protected:
  // Three pairs, in the folders l and r.
  void write_pairs(int disparity, int row_offset) const {
    const cv::Mat scene = noise_matrix(kColumns + 80, kRows + 20, CV_8UC1);
    for (const char* name : {"/0.png", "/1.png", "/2.png"}) {
      write_image(folder_.write(std::string("l") + name, ""), scene({40, 10, kColumns, kRows}));
      write_image(folder_.write(std::string("r") + name, ""),
                  scene({40 + disparity, 10 - row_offset, kColumns, kRows}));
    }
  }

  Outcome match(const Strings& more) const {
    return run_cstereo(Strings{"match", folder_ / "l/0.png", folder_ / "r/0.png", "-o",
                               folder_ / "map.pfm", "--backend", "cpu"} +
                       more);
  }

  Outcome play(const Strings& more) const {
    const auto source = [this](const char* side) {
      return "multifilesrc location=" + folder_ / side + "/%d.png caps=image/png,framerate=30/1";
    };
    return run_cstereo(live({"--headless", "--source", source("l"), "--source", source("r")}) +
                       more);
  }

  float centre_of(const std::string& name) const {
    return read_disparity(folder_ / name)(kColumns / 2, kRows / 2);
  }

  TempFolder folder_;
};

using Warnings = Pairs;
using Settings = Pairs;

TEST_F(Warnings, AGoodPairHasNone) {
  write_pairs(5, 0);
  const Outcome outcome = match({"--disparities", "16", "--self-calibrate"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Warnings, NameTheFaultAndTheFlagsThatHelp) {
  write_pairs(-9, 0);
  EXPECT_TRUE(contains(match({"--disparities", "16"}).err, "left and right look swapped"));
  write_pairs(30, 0);
  const Outcome outcome = match({"--disparities", "16"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err,
            "cstereo: warning: " + folder_ / "l/0.png" +
                ": the range is too small: the scene's disparities are 30 to 30, and 100 % of it "
                "is outside the search, 0 to 15; try --min-disparity 0 --disparities 48\n");
  EXPECT_EQ(match({"--disparities", "48"}).err, "");
  EXPECT_EQ(match({"--disparities", "16", "--no-health-check"}).err, "");
}

TEST_F(Warnings, ComeOnceForAFolderOrAVideo) {
  write_pairs(5, 3);
  const Outcome folders = run_cstereo(
      {"match", folder_ / "l", folder_ / "r", "-o", folder_ / "maps", "--disparities", "16"});
  for (const Outcome& outcome : {folders, play({})}) {
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(count_of("px lower than the left", outcome.err), 1) << outcome.err;
  }
  EXPECT_EQ(count_of("warning", play({"--no-health-check"}).err), 0);
}

TEST_F(Warnings, CorrectedRowsHaveNone) {
  write_pairs(5, -3);
  const Outcome outcome = match({"--disparities", "16", "--self-calibrate"});
  EXPECT_EQ(count_of("the rows were 3.0", outcome.err), 1) << outcome.err;
  EXPECT_EQ(count_of("warning", outcome.err), 0) << outcome.err;
  EXPECT_NEAR(centre_of("map.pfm"), 5, 0.25);
}

TEST_F(Settings, FlagsOverrideTheFileInEitherOrder) {
  write_pairs(20, 0);
  const Strings file = {"--config",
                        folder_.write("in.yaml", "disparities: 8\np1: 9\nfill_holes: true\n")};
  const Strings flags = {"--disparities", "32", "--no-fill-holes", "--save-config",
                         folder_ / "out.yaml"};
  const auto expect_saved = [this](const Outcome& outcome) {
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const Options saved = load_options(folder_ / "out.yaml");
    EXPECT_EQ(saved.disparities, 32);
    EXPECT_EQ(saved.p1, 9);
    EXPECT_EQ(saved.p2, kFromPreset);
    EXPECT_FALSE(saved.fill_holes);
    folder_.write("out.yaml", "p1: 1\n");
  };
  expect_saved(match(file + flags));
  expect_saved(match(flags + file));
  EXPECT_NEAR(centre_of("map.pfm"), 20, 0.25);
  expect_saved(play(flags + file));
  expect_saved(run_cstereo(Strings{"bench", "--size", "40x20", "--repeats", "1"} + flags + file));
}

TEST_F(Settings, ASavedFileGivesTheSameMap) {
  write_pairs(5, 0);
  match({"--disparities", "12", "--min-disparity", "-3", "--roi", "8,4,90,60", "--no-median",
         "--save-config", folder_ / "s.yaml"});
  const std::string map = contents_of(folder_ / "map.pfm");
  folder_.write("map.pfm", "");
  EXPECT_EQ(match({"--config", folder_ / "s.yaml"}).status, 0);
  EXPECT_TRUE(contents_of(folder_ / "map.pfm") == map);
}

TEST_F(Settings, ABadFileStopsTheRunAndOtherFilesAreNeverReplaced) {
  write_pairs(5, 0);
  const Outcome misspelt = match({"--config", folder_.write("s.yaml", "\nmedain: no\n")});
  EXPECT_EQ(misspelt.status, 1);
  EXPECT_TRUE(contains(misspelt.err, "line 2: 'medain' is not a setting; the settings are"));
  for (const std::string& path :
       {folder_ / "l/0.png", folder_.write("rig.yaml", "cstereo_rig: 1\n")}) {
    const std::string before = contents_of(path);
    EXPECT_EQ(match({"--save-config", path}).status, 2);
    EXPECT_TRUE(contents_of(path) == before);
  }
  EXPECT_FALSE(support::exists(folder_ / "map.pfm"));
}

// The image, `down` pixels lower.
cv::Mat lowered(const cv::Mat& image, double down) {
  cv::Mat moved;
  const cv::Matx23d shift(1, 0, 0, 0, 1, down);
  cv::warpAffine(image, moved, shift, image.size(), cv::INTER_CUBIC);
  return moved;
}

void expect_diagnoses(const ImagePair& pair, int disparities, double row_offset_px) {
  using Kind = HealthWarning::Kind;
  const auto check = [](const cv::Mat& left, const cv::Mat& right, int count) {
    Options options;
    options.disparities = count;
    return check_health(view_of<const std::uint8_t>(left), view_of<const std::uint8_t>(right),
                        options);
  };
  const Health good = check(pair.left, pair.right, disparities);
  EXPECT_EQ(good.evidence, Health::Evidence::Enough);
  for (const HealthWarning& warning : good.warnings) ADD_FAILURE() << warning.text;
  EXPECT_TRUE(check(pair.right, pair.left, disparities).has(Kind::Swapped));
  EXPECT_TRUE(check(pair.left, pair.right, good.greatest_disparity / 4).has(Kind::Range));
  const Health off = check(pair.left, lowered(pair.right, row_offset_px), disparities);
  EXPECT_TRUE(off.has(Kind::RowOffset));
  EXPECT_NEAR(off.row_offset_px, good.row_offset_px + row_offset_px, 0.25);
}

TEST(RealPairs, RaiseNoFalseAlarmAndShowEachFault) {
  SKIP_WITHOUT_REAL_DATA();
  const double offsets[] = {1, -1.5, 2.25, -3.75, 5.5, -6.4, 8, -8};
  int count = 0;
  for (const std::string set : {"eth3d", "kitti2015", "middeval3q"}) {
    for (const std::string& name : support::list_folder(real_data_path(set))) {
      const std::string scene = support::join(real_data_path(set), name);
      SCOPED_TRACE(scene);
      expect_diagnoses(read_pair({scene + "/left.png", scene + "/right.png"}),
                       set == "eth3d" ? 64 : 128, offsets[count++ % 8]);
    }
  }
  EXPECT_GT(count, 0);
}

TEST(RealPairs, TellACoveredLensFromANightScene) {
  SKIP_WITHOUT_REAL_DATA();
  cv::RNG random(1);
  const auto exposed = [&](const cv::Mat& grey, double gain, double black, double noise) {
    cv::Mat sum(grey.size(), CV_32F), image;
    random.fill(sum, cv::RNG::NORMAL, black, noise);
    cv::addWeighted(grey, gain, sum, 1, 0, image, CV_8U);
    return image;
  };
  const auto fault_of = [](const cv::Mat& left, const cv::Mat& right) {
    Options options;
    options.preset = Preset::Fast;
    return Pipeline(options).process({input_of(left), input_of(right)}, 0).camera_fault;
  };
  int count = 0;
  for (const std::string set : {"eth3d", "kitti2015", "middeval3q"}) {
    for (const std::string& name : support::list_folder(real_data_path(set))) {
      const std::string scene = support::join(real_data_path(set), name);
      SCOPED_TRACE(scene);
      const cv::Mat left = read_image(scene + "/left.png"),
                    right = read_image(scene + "/right.png");
      const bool amplified = count++ % 2 == 1;
      EXPECT_EQ(fault_of(left, right), "");
      EXPECT_EQ(fault_of(exposed(left, 1.0 / 16, 4, 1), exposed(right, 1.0 / 16, 4, 1)), "");
      EXPECT_EQ(fault_of(exposed(left, 0, amplified ? 40 : 6, amplified ? 10 : 2), right),
                "the left camera is dark or covered");
    }
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace test
}  // namespace cstereo
