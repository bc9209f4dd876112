#include <csignal>

#include "tests/apps/live_scene.h"
#include "tests/calibration/rigs.h"

namespace cstereo {
namespace test {
namespace {

constexpr int kViews = 8;

const std::vector<ImagePair>& boards() {
  static const std::vector<ImagePair> pairs =
      render_boards(sample_rig(), Board(), board_poses(sample_rig(), Board(), kViews));
  return pairs;
}

cv::Mat side_by_side(const ImagePair& pair) {
  cv::Mat frame;
  cv::hconcat(pair.left, pair.right, frame);
  return frame;
}

void expect_failure(const Outcome& outcome, int status, const std::string& cause) {
  EXPECT_EQ(outcome.status, status) << outcome.err;
  EXPECT_TRUE(contains(outcome.err, cause));
}

class Calibrate : public ::testing::Test {
 protected:
  Strings solving(Strings words) const {
    words.insert(words.begin(), {"calibrate", "--square", "25mm", "-o", rig_});
    return words;
  }

  void expect_the_true_rig(const Outcome& outcome) const {
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const Rig rig = Calibration({rig_}).rigs()[0], truth = sample_rig();
    EXPECT_EQ(cv::Size(rig.width, rig.height), cv::Size(640, 480));
    EXPECT_LT(cv::norm(camera_matrix(rig.left), camera_matrix(truth.left)), 3);
    EXPECT_LT(cv::norm(camera_matrix(rig.right), camera_matrix(truth.right)), 3);
    EXPECT_NEAR(rig.translation_m[0], -0.1, 3e-4);
  }

  void write_pairs(const std::string& left_prefix, const std::string& right_prefix) const {
    for (const std::string& prefix : {left_prefix, right_prefix}) {
      support::make_folders(support::folder_of(folder_ / prefix + "x"));
    }
    for (int i = 0; i < kViews; ++i) {
      write_image(folder_ / left_prefix + std::to_string(i) + ".pgm", boards()[i].left);
      write_image(folder_ / right_prefix + std::to_string(i) + ".pgm", boards()[i].right);
    }
  }

  // A pipeline that shows each board for some frames.
  std::string pipeline(int frames_each, const std::string& source_options = "") const {
    for (int i = 0; i < kViews * frames_each; ++i) {
      const cv::Mat frame = side_by_side(boards()[i / frames_each]);
      folder_.write(std::to_string(i) + ".raw", std::string(frame.datastart, frame.dataend));
    }
    return "multifilesrc location=" + folder_ / "%d.raw " + source_options +
           " ! rawvideoparse format=gray8 width=1280 height=480 framerate=30/1";
  }

  TempFolder folder_;
  std::string rig_ = folder_ / "rig.yaml";
};

TEST_F(Calibrate, SolvesTwoFoldersAndNamesEveryPairItLeavesOut) {
  write_pairs("a/", "b/");
  const auto add = [&](const char* name, const cv::Mat& left, const cv::Mat& right) {
    write_image(folder_ / "a/" + name, left);
    if (!right.empty()) write_image(folder_ / "b/" + name, right);
  };
  const ImagePair& pair = boards()[0];
  add("mixed.pgm", pair.left, boards()[1].right);
  add("blank.pgm", pair.left, cv::Mat::zeros(480, 640, CV_8U));
  add("small.pgm", pair.left.rowRange(0, 99), pair.right.rowRange(0, 99));
  add("lonely.pgm", pair.left, cv::Mat());
  add("broken.pgm", pair.left, cv::Mat());
  folder_.write("b/broken.pgm", "P5 640");

  const Outcome outcome = run_cstereo(solving({folder_ / "a", folder_ / "b"}));
  expect_the_true_rig(outcome);
  for (const char* name : {"small.pgm", "lonely.pgm", "broken.pgm"}) {
    EXPECT_TRUE(contains(outcome.err, name));
  }
  const auto line_of = [&](const char* name) {
    const std::size_t start = outcome.out.find(name);
    return outcome.out.substr(start, outcome.out.find('\n', start) - start);
  };
  EXPECT_TRUE(contains(line_of("mixed.pgm"), "dropped: disagrees"));
  EXPECT_TRUE(contains(line_of("blank.pgm"), "dropped: no board in the right image"));
  EXPECT_TRUE(contains(line_of("overall"), " 0.0"));
  EXPECT_TRUE(contains(outcome.out, "8 of 10 pairs used"));
}

TEST_F(Calibrate, SolvesOneFolderInEachArrangement) {
  write_pairs("flat/left", "flat/right");
  write_pairs("nested/left/", "nested/right/");
  support::make_folders(folder_ / "wide");
  for (int i = 0; i < kViews; ++i) {
    write_image(folder_ / "wide/" + std::to_string(i) + ".pgm", side_by_side(boards()[i]));
  }
  const Outcome flat = run_cstereo(solving({folder_ / "flat"}));
  expect_the_true_rig(flat);
  const std::string first = contents_of(rig_);
  for (const Strings& words :
       {Strings{folder_ / "nested"}, Strings{folder_ / "wide", "--layout", "side-by-side"},
        Strings{folder_ / "wide"}}) {
    folder_.write("rig.yaml", "");
    EXPECT_EQ(run_cstereo(solving(words)).status, 0);
    EXPECT_EQ(contents_of(rig_), first);
  }
}

TEST_F(Calibrate, SolvesPaddedFramesWhoseViewsAreSwapped) {
  for (int i = 0; i < kViews; ++i) {
    cv::Mat frame;
    cv::copyMakeBorder(side_by_side({boards()[i].right, boards()[i].left}), frame, 0, 0, 48, 0,
                       cv::BORDER_CONSTANT);
    write_image(folder_ / std::to_string(i) + ".pgm", frame);
  }
  const Outcome outcome =
      run_cstereo(solving({folder_.path(), "--views", "48,0,640,480,688,0", "--swap"}));
  expect_the_true_rig(outcome);
  EXPECT_FALSE(contains(outcome.err, "swapped"));
}

TEST_F(Calibrate, ABoardToPrintReplacesNoOtherDocument) {
  const Strings words = {"calibrate", "--print-board", folder_ / "board.pdf"};
  for (int run = 0; run < 2; ++run) EXPECT_EQ(run_cstereo(words).status, 0);
  folder_.write("board.pdf", "%PDF-1.4 a thesis");
  expect_failure(run_cstereo(words), 2, "another kind of file");
}

TEST_F(Calibrate, NamesTheUsualSlipsAndWritesNothing) {
  write_image(folder_ / "left1.pgm", boards()[0].left);
  write_image(folder_ / "right1.pgm", boards()[0].right);
  const std::string& images = folder_.path();
  expect_failure(run_cstereo(solving({images})), 1, "at least 3");
  expect_failure(run_cstereo(solving({images, "--board", "10x7"})), 1, "--board 9x6 is there");
  expect_failure(run_cstereo(solving({images, "--pattern", "circles"})), 1,
                 "--pattern chessboard --board 9x6 is there");
  expect_failure(run_cstereo(solving({images, "--square", "25"})), 2, "as in 25mm");
  expect_failure(run_cstereo(solving({images, "--lens", "wide"})), 2, "lens is 'wide'");
  expect_failure(run_cstereo(solving({images, "--format", "ros"})), 2, "must be a folder");
  expect_failure(run_cstereo(solving({images, "-o", folder_ / "left1.pgm"})), 2, ".yaml");
  expect_failure(run_cstereo(solving({images, "-o", folder_ / "no/rig.yaml"})), 1, "no/rig.yaml");
  expect_failure(run_cstereo(solving({})), 2, "give one of");
  expect_failure(run_cstereo({"calibrate", images, "-o", rig_}), 2, "--square is needed");
  expect_failure(run_cstereo(solving({images, "--format", "ros", "-o", folder_ / "ros"})), 1,
                 "at least 3");
  EXPECT_EQ(support::list_folder(images), (Strings{"left1.pgm", "right1.pgm"}));
}

TEST_F(Calibrate, KeepsTheOldRigIfTheNewDoesNotFitAndWritesItIfOnlyTheReportIsLost) {
  write_pairs("views/left", "views/right");
  const std::string old = to_yaml(sample_rig(Lens::Rational));
  folder_.write("rig.yaml", old);
  const auto run = [&](const char* script) {
    return Process(Strings{"sh", "-c", script, folder_ / "pipe"} +
                   cstereo_argv(solving({folder_ / "views"})))
        .wait();
  };
  EXPECT_TRUE(contains(run(R"((ulimit -f 0; "$@") 2>&1 | cat)").out, "rig.yaml: File too large"));
  EXPECT_EQ(contents_of(rig_), old);
  EXPECT_FALSE(contains(Process({"ls", "-A", folder_.path()}).wait().out, ".part"));
  expect_failure(run(R"(mkfifo "$0" && exec 3<>"$0" 4>"$0" 3<&- && "$@" >&4)"), 1,
                 "cannot write to standard output");
  EXPECT_NEAR(Calibration({rig_}).rigs()[0].translation_m[0], -0.1, 3e-4);
}

TEST_F(Calibrate, ReplacesOnlyARigAndKeepsIt) {
  const auto convert = [&](Lens lens, const Strings& words) {
    const std::string input = folder_.write("input.yaml", to_yaml(sample_rig(lens)));
    return run_cstereo(Strings{"calibrate", "--calibration", input} + words);
  };
  for (const Lens lens : {Lens::Rational, Lens::Equidistant, Lens::RadialTangential})
    ASSERT_EQ(convert(lens, {"-o", rig_}).status, 0);
  EXPECT_EQ(contents_of(rig_ + ".old1"), to_yaml(sample_rig(Lens::Rational)));
  EXPECT_EQ(contents_of(rig_ + ".old2"), to_yaml(sample_rig(Lens::Equidistant)));

  const Strings for_ros = {"--format", "ros", "-o", folder_ / "ros"};
  ASSERT_EQ(convert(Lens::Rational, for_ros).status, 0);
  EXPECT_TRUE(contains(convert(Lens::Equidistant, for_ros).err, "right.yaml.old1"));
  EXPECT_EQ(Calibration({folder_ / "ros"}).rigs()[0].left.lens, Lens::Equidistant);
  expect_failure(convert(Lens::Rational, {"-o", folder_ / "ros/left.yaml"}), 1,
                 "not a cstereo rig");

  const std::string notes = folder_.write("ros/right.yaml", "buy: milk\n");
  expect_failure(convert(Lens::Rational, for_ros), 1, "not a camera_info");
  expect_failure(convert(Lens::Rational, {"-o", notes}), 1, "not a cstereo rig");
  EXPECT_EQ(contents_of(notes), "buy: milk\n");
}

TEST_F(Calibrate, CountsTheBoardAndRecordsThatThePicturesAreSwapped) {
  const Board board = {7, 5, 0.025};
  int number = 0;
  for (const ImagePair& pair :
       render_boards(sample_rig(), board, board_poses(sample_rig(), board, kViews))) {
    write_image(folder_ / (std::to_string(++number) + ".pgm"),
                side_by_side({pair.right, pair.left}));
  }
  const Outcome outcome = run_cstereo(solving({folder_.path()}));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(contains(outcome.err, "7x5 inner corners"));
  const Rig rig = Calibration({rig_}).rigs()[0];
  EXPECT_TRUE(rig.swapped);
  EXPECT_NEAR(rig.translation_m[0], -0.1, 3e-4);
}

TEST_F(Calibrate, ConvertsToRosAndBack) {
  const std::string ours = folder_.write("ours.yaml", to_yaml(sample_rig())), ros = folder_ / "ros";
  EXPECT_EQ(run_cstereo({"calibrate", "--calibration", ours, "--format", "ros", "-o", ros}).status,
            0);
  const Outcome back = run_cstereo({"calibrate", "--calibration", ros + "/right.yaml",
                                    "--calibration", ros + "/left.yaml", "-o", rig_});
  EXPECT_TRUE(contains(back.out, "ROS camera_info"));
  expect_same_rig(Calibration({rig_}).rigs()[0], sample_rig());
  expect_failure(run_cstereo({"calibrate", "--calibration", ours, "-o", ours}), 2,
                 "replace an input");
  expect_failure(run_cstereo({"calibrate", "--calibration", ros + "/left.yaml", "--calibration",
                              ros + "/right.yaml", "--format", "ros", "-o", ros + "/new/.."}),
                 2, "replace an input");
}

TEST_F(Calibrate, ConvertsOnlyOnceSizeAndUnitAreKnown) {
  Strings words = {
      "calibrate", "-o", rig_, "--calibration",
      folder_.write("cv.yml",
                    "M1: &k [500, 0, 320, 0, 500, 240, 0, 0, 1]\nM2: *k\nD1: []\nD2: []\n"
                    "R: [0, 0, 0]\nT: [-6, 0, 0]\n")};
  expect_failure(run_cstereo(words), 1, "give --calibration-size");
  words.insert(words.end(), {"--calibration-size", "640x480"});
  expect_failure(run_cstereo(words), 1, "needs the baseline in metres");
  words.insert(words.end(), {"--calibration-unit", "cm"});
  ASSERT_EQ(run_cstereo(words).status, 0);
  EXPECT_DOUBLE_EQ(Calibration({rig_}).rigs()[0].translation_m[0], -0.06);
  words.insert(words.end(), {"--baseline", "0.15"});
  ASSERT_EQ(run_cstereo(words).status, 0);
  EXPECT_DOUBLE_EQ(Calibration({rig_}).rigs()[0].translation_m[0], -0.15);
}

TEST_F(Calibrate, PrintsABoardAtItsTrueSize) {
  const std::string path = folder_ / "board.pdf";
  ASSERT_EQ(run_cstereo({"calibrate", "--print-board", path, "--square", "2.54cm"}).status, 0);
  const std::string pdf = contents_of(path);
  int squares = 0;
  for (std::size_t at = 0; (at = pdf.find(" 72.0000 72.0000 re", at + 1)) != std::string::npos;) {
    ++squares;
  }
  EXPECT_EQ(squares, 10 * 7 / 2);
  EXPECT_TRUE(contains(pdf, "/MediaBox [0 0 841.8898 595.2756]"));
  EXPECT_EQ(pdf.substr(std::stoul(pdf.substr(pdf.rfind("startxref") + 10)), 4), "xref");
}

TEST_F(Calibrate, CollectsStillViewsFromAPipelineAndSavesThem) {
  const std::string saved = folder_ / "saved";
  const Strings words = solving({"--headless", "--source", pipeline(3), "--save", saved});
  const Outcome outcome = run_cstereo(words);
  expect_the_true_rig(outcome);
  EXPECT_TRUE(contains(outcome.out, "8 of 8 pairs used"));
  EXPECT_FALSE(contains(outcome.err, "in motion"));
  expect_failure(run_cstereo(words), 1, "already holds images");

  const std::string live = contents_of(rig_);
  folder_.write("rig.yaml", "");
  EXPECT_EQ(run_cstereo(solving({saved})).status, 0);
  EXPECT_EQ(contents_of(rig_), live);
}

TEST_F(Calibrate, TakesAFileOfSingleFramesAndSaysSo) {
  const Outcome outcome = run_cstereo(solving({"--headless", "--source", pipeline(1)}));
  expect_the_true_rig(outcome);
  EXPECT_TRUE(contains(outcome.err, "in motion"));
}

TEST_F(Calibrate, AnEndlessSourceStopsAtEnoughViewsOrAtCtrlC) {
  const std::string endless = pipeline(2, "loop=true");
  const Outcome enough = run_cstereo(solving({"--headless", "--source", endless, "--views", "6"}));
  EXPECT_TRUE(contains(enough.out, "6 of 6 pairs used"));

  Process process(cstereo_argv(solving({"--headless", "--source", endless})));
  ASSERT_TRUE(says(process, "8 of 25"));
  folder_.write("rig.yaml", "");
  process.send(SIGINT);
  expect_the_true_rig(process.wait());
}

}  // namespace
}  // namespace test
}  // namespace cstereo
