// Self-calibration in `live` and `match`, on the sample with its right image turned.
#include <opencv2/imgproc/imgproc.hpp>

#include "tests/apps/live_scene.h"

namespace cstereo {
namespace test {
namespace {

constexpr const char* kTold = "self-calibration: the rows were ";

class Knocked : public ::testing::Test {
 protected:
  void SetUp() override {
    write_pair(0, 0.6, 1.5);
    rig_ = folder_.write("rig.yaml", contents_of(source_path("data/sample/rig.yaml")));
  }

  void write_pair(int number, double roll_deg, double down_px) {
    ImagePair pair =
        read_pair({source_path("data/sample/left.png"), source_path("data/sample/right.png")});
    cv::Mat_<double> turn = cv::getRotationMatrix2D({319.5F, 199.5F}, roll_deg, 1);
    turn(1, 2) += down_px;
    cv::warpAffine(pair.right.clone(), pair.right, turn, pair.right.size(), cv::INTER_LINEAR,
                   cv::BORDER_REPLICATE);
    for (const std::string side : {"left", "right"}) {
      support::make_folders(folder_ / side);
      write_image(path_of(side, number), side == "left" ? pair.left : pair.right);
    }
  }

  std::string path_of(const std::string& subfolder, int number) const {
    return folder_ / subfolder + "/" + std::to_string(number) + ".png";
  }

  Outcome play(const Strings& words) const {
    const auto source = [this](const char* side) {
      return "filesrc location=" + path_of(side, 0) + " ! pngdec ! imagefreeze num-buffers=36";
    };
    return run_cstereo(
        Strings{"live", "--headless", "--source", source("left"), "--source", source("right")} +
        settings_ + words);
  }

  Outcome match(const std::string& output, const Strings& words) const {
    return run_cstereo(
        Strings{"match", folder_ / "left", folder_ / "right", "-o", folder_ / output} + settings_ +
        words);
  }

  TempFolder folder_;
  std::string rig_;
  const Strings settings_ = {"--backend", "cpu",           "--disparities",    "64",
                             "--roi",     "400,200,64,32", "--no-health-check"};
};

TEST_F(Knocked, LiveCorrectsTheRigAlikeInEveryReplayAndSavesIt) {
  const std::string saved = folder_ / "corrected.yaml";
  const Outcome first =
      play({"--calibration", rig_, "--maps", folder_ / "first", "--save-calibration", saved});
  ASSERT_EQ(first.status, 0) << first.err;
  EXPECT_TRUE(contains(first.err, kTold));
  EXPECT_TRUE(contains(first.err, "roll by 0.60 deg"));
  EXPECT_EQ(contents_of(rig_), contents_of(source_path("data/sample/rig.yaml")));
  const Strings maps = files_in(folder_ / "first");
  ASSERT_EQ(maps.size(), 36U);
  EXPECT_TRUE(maps.front() != maps.back());

  play({"--calibration", rig_, "--maps", folder_ / "second"});
  EXPECT_TRUE(files_in(folder_ / "second") == maps);
  play({"--calibration", rig_, "--maps", folder_ / "off", "--no-self-calibrate"});
  EXPECT_TRUE(files_in(folder_ / "off") == Strings(maps.size(), maps.front()));

  // The saved rig gives the corrected maps, and is sound.
  const Outcome again = match("saved", {"--calibration", saved, "--self-calibrate"});
  EXPECT_FALSE(contains(again.err, kTold));
  EXPECT_TRUE(contents_of(path_of("saved", 0)) == maps.back());
}

TEST_F(Knocked, LiveRefusesACalibrationThatItCouldNotSaveBeforeItStarts) {
  const std::string saved = folder_ / "corrected.yaml";
  const std::pair<Strings, const char*> cases[] = {
      {{rig_, "--calibration", rig_}, "live never replaces a file"},
      {{saved}, "needs --calibration, or --focal and --baseline"},
      {{saved, "--calibration", rig_, "--no-self-calibrate"}, "needs --self-calibrate"},
      {{folder_ / "rig.png", "--calibration", rig_}, "must end in .yaml or .yml"}};
  for (const auto& refused : cases) {
    const Outcome outcome = play(Strings{"--save-calibration"} + refused.first);
    EXPECT_NE(outcome.status, 0);
    EXPECT_TRUE(contains(outcome.err, refused.second));
    EXPECT_EQ(outcome.out, "");
  }
  EXPECT_FALSE(support::exists(saved));
}

TEST_F(Knocked, MatchCorrectsOnlyIfAskedAndItsShardsAgree) {
  write_pair(1, 0, 0);
  write_pair(2, -0.3, 0);
  EXPECT_FALSE(contains(match("plain", {}).err, kTold));
  EXPECT_TRUE(contains(match("whole", {"--self-calibrate"}).err, kTold));
  for (const char* shard : {"2/2", "1/2"}) match("shards", {"--self-calibrate", "--shard", shard});
  const Strings plain = files_in(folder_ / "plain"), whole = files_in(folder_ / "whole");
  ASSERT_EQ(whole.size(), 3U);
  EXPECT_TRUE(files_in(folder_ / "shards") == whole);
  for (std::size_t i = 0; i < whole.size(); ++i) EXPECT_EQ(whole[i] == plain.at(i), i == 1) << i;
}

}  // namespace
}  // namespace test
}  // namespace cstereo
