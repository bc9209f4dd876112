// `cstereo live` on real pipelines, headless.
#include <csignal>

#include "tests/apps/live_scene.h"

namespace cstereo {
namespace test {
namespace {

bool appears(const std::string& path) {
  return eventually([&] { return support::exists(path); });
}

class Live : public LiveScene {
 protected:
  void expect_maps_of_match(int type, const Strings& settings) {
    const Strings source = play_noise(type);
    const Outcome played = headless(
        source + settings + Strings{"--maps", folder_ / "live", "--record", folder_ / "raw"});
    ASSERT_EQ(played.status, 0) << played.err;
    EXPECT_TRUE(contains(played.out, "4 pairs, "));
    EXPECT_TRUE(contains(played.out, "dropped 0, unpaired 0, worst skew 0.00 ms"));
    headless(settings + Strings{"--source", folder_ / "raw", "--maps", folder_ / "replay"});
    run_cstereo(Strings{"match", folder_ / "left", folder_ / "right", "-o", folder_ / "match",
                        "--disparities", "16"} +
                settings);
    const std::vector<std::string> maps = files_in(folder_ / "match");
    EXPECT_EQ(maps.size(), kPairs);
    EXPECT_TRUE(files_in(folder_ / "live") == maps);
    EXPECT_TRUE(files_in(folder_ / "replay") == maps);
  }

  // Interrupts a camera that is being saved in every way, and replays the recording.
  Outcome end_with(int signal) {
    Process process(cstereo_argv(
        live({"--source", kCamera, "--headless", "--temporal", "--record", folder_ / "raw",
              "--maps", folder_ / "live", "--overlay", folder_ / "a \"b\" ! c.mov"})));
    EXPECT_TRUE(appears(folder_ / "live/000003.png")) << process.err_so_far();
    process.send(signal);
    Outcome outcome = process.wait();
    const Outcome replay =
        headless({"--source", folder_ / "raw", "--temporal", "--maps", folder_ / "replay"});
    EXPECT_EQ(replay.status, 0) << replay.err;
    return outcome;
  }

  void expect_finished_by(int signal) {
    const Outcome outcome = end_with(signal);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    const std::vector<std::string> maps = files_in(folder_ / "live");
    EXPECT_EQ(outcome.out.rfind(std::to_string(maps.size()) + " pairs, ", 0), 0u) << outcome.out;
    EXPECT_TRUE(files_in(folder_ / "replay") == maps);
    // A QuickTime file cannot be played at all unless it was finished.
    EXPECT_GE(frames_of(folder_ / "a \"b\" ! c.mov").size(), maps.size());
  }
};

TEST_F(Live, GivesTheMapsOfMatchInColourAndAgainFromItsRecording) {
  expect_maps_of_match(CV_8UC3, {});
  EXPECT_NEAR(read_disparity(folder_ / "live/000002.png")(40, 20), kShift, 0.5);
}

TEST_F(Live, GivesTheMapsOfMatchIn16BitsWithRectification) {
  expect_maps_of_match(CV_16UC1,
                       calibration(", lens: radial-tangential, distortion: [-0.2, 0, 0, 0, 0]") +
                           Strings{"--format", "pfm"});
}

TEST_F(Live, SavesEveryOutputOfMatchWithTheCameraTimes) {
  const Strings kinds = {"depth", "cloud", "scan", "confidence", "rectified"};
  const auto into = [&](const std::string& top) {
    Strings words =
        calibration() + Strings{"--camera-height",     "0.3", "--cloud-format", "pcd", "--times",
                                folder_ / top + ".csv"};
    for (const std::string& kind : kinds)
      words = words + Strings{"--" + kind, folder_ / top + kind};
    return words;
  };
  const std::string camera =
      "videotestsrc is-live=true pattern=snow ! video/x-raw,format=GRAY8,width=150,height=40";
  const auto now_ns = [] { return std::chrono::system_clock::now().time_since_epoch().count(); };
  const std::int64_t start_ns = now_ns();
  const Outcome played = headless(
      into("live") + Strings{"--source", camera, "--frames", "3", "--record", folder_ / "raw"});
  ASSERT_EQ(played.status, 0) << played.err;
  const Outcome matched =
      run_cstereo(Strings{"match", folder_ / "raw", "-o", folder_ / "maps", "--disparities", "16"} +
                  into("match"));
  ASSERT_EQ(matched.status, 0) << matched.err;
  for (const std::string& kind : kinds) {
    EXPECT_EQ(files_in(folder_ / "live" + kind).size(), 3u) << kind;
    EXPECT_TRUE(files_in(folder_ / "live" + kind) == files_in(folder_ / "match" + kind)) << kind;
  }
  EXPECT_TRUE(
      contains(contents_of(folder_ / "livescan/000002.csv"), "angle_rad,range_m,clear_m\n-0."));
  EXPECT_TRUE(support::exists(folder_ / "livecloud/000002.pcd"));
  const std::string times = contents_of(folder_ / "live.csv");
  EXPECT_EQ(times, contents_of(folder_ / "match.csv"));
  EXPECT_TRUE(contains(times, "\n000002,"));
  const std::int64_t last_ns = std::stoll(times.substr(times.rfind(',') + 1));
  EXPECT_GT(last_ns, start_ns);
  EXPECT_LT(last_ns, now_ns());
}

TEST_F(Live, RefusesOutputsThatItCouldNotWriteOrWouldReplace) {
  const std::string old = folder_.write("old/000007.ply", "kept"), out = folder_ / "out";
  const std::pair<Strings, std::string> cases[] = {
      {{"--depth", out}, "--depth needs --calibration"},
      {{"--maps", out, "--rectified", out}, "two outputs would both be"},
      {{"--times", out}, "must end in .csv"},
      {{"--times", folder_.write("times.csv", "pair,time_ns\n")}, "live never replaces a file"},
      {calibration() + Strings{"--maps", out, "--cloud", folder_ / "old"}, old + " exists"},
  };
  for (const auto& refused : cases) {
    const Outcome outcome = headless(refused.first + Strings{"--source", kCamera, "--frames", "1"});
    EXPECT_NE(outcome.status, 0);
    EXPECT_TRUE(contains(outcome.err, refused.second));
    EXPECT_FALSE(support::exists(out)) << refused.second;
  }
}

TEST_F(Live, FinishesEveryFileOnCtrlC) {
  expect_finished_by(SIGINT);
}

TEST_F(Live, FinishesEveryFileWhenTerminated) {
  expect_finished_by(SIGTERM);
}

TEST_F(Live, LeavesARecordingThatReplaysWhenKilled) {
  EXPECT_EQ(end_with(SIGKILL).status, 128 + SIGKILL);
  const std::vector<std::string> maps = files_in(folder_ / "live");
  std::vector<std::string> replayed = files_in(folder_ / "replay");
  ASSERT_GE(replayed.size(), maps.size());
  replayed.resize(maps.size());
  EXPECT_TRUE(replayed == maps);
}

TEST_F(Live, PrintsStatisticsAndTheDistanceAtTheCentre) {
  Process process(cstereo_argv(live(play_noise(CV_8UC1) + calibration() +
                                    Strings{"--headless", "--loop", "--paced", "--no-subpixel"})));
  ASSERT_TRUE(says(process, "% valid, centre 2.00 m")) << process.err_so_far();
  EXPECT_TRUE(contains(process.err_so_far(), " fps, latency "));
  EXPECT_TRUE(contains(process.err_so_far(), "dropped 0, unpaired 0, skew 0.00 ms"));
}

TEST_F(Live, SendsTheOverlayToEachKindOfFileAndToASink) {
  const Strings source = play_noise(CV_8UC1) + Strings{"--frames", "3"};
  for (const char* name : {"o.mkv", "o.AVI", "o.webm"}) {
    EXPECT_EQ(headless(source + Strings{"--overlay", folder_ / name}).status, 0);
    EXPECT_EQ(frames_of(folder_ / name).size(), 3u) << name;
  }
  const std::string sink =
      "pngenc compression-level=1 ! multifilesink location=" + folder_ / "%d.png";
  ASSERT_EQ(headless(source + Strings{"--overlay", sink, "--opacity", "0"}).status, 0);
  // With no opacity, the middle of the enlarged pixel (20, 10) is that of the left image.
  const cv::Mat picture = read_image(folder_ / "2.png");
  const int scale = cvRound(1.0 * picture.cols / kWidth), bar = picture.rows - scale * kHeight;
  const cv::Vec3b colour =
      picture.at<cv::Vec3b>(bar + 10 * scale + scale / 2, 20 * scale + scale / 2);
  EXPECT_NEAR(colour[1], read_image(folder_ / "left/2.png").at<uchar>(10, 20), 16);
  EXPECT_EQ(colour[0], colour[2]);
}

TEST_F(Live, ShowsThatACameraIsSilentInsteadOfItsLastMap) {
  const std::string sink =
      "pngenc compression-level=1 ! multifilesink location=" + folder_ / "%d.png";
  Process process(cstereo_argv(live(
      {"--source",
       kCamera +
           std::string(",framerate=30/1 ! videorate drop-only=true ! video/x-raw,framerate=1/600 ! "
                       "capssetter caps=video/x-raw,framerate=30/1"),
       "--headless", "--stall", "600", "--overlay", sink})));
  ASSERT_TRUE(says(process, "no new frame for")) << process.err_so_far();
  ASSERT_TRUE(appears(folder_ / "1.png"));
  process.send(SIGINT);
  EXPECT_TRUE(contains(process.wait().out, "1 pair, "));
  const auto colourfulness = [this](const char* name) {
    const cv::Mat picture = read_image(folder_ / name);
    cv::Mat planes[3];
    cv::split(picture.rowRange(picture.rows / 2, picture.rows), planes);
    return cv::norm(planes[0], planes[2]);
  };
  EXPECT_GT(colourfulness("0.png"), 0);
  EXPECT_EQ(colourfulness("1.png"), 0);
}

TEST_F(Live, FollowsAChangeOfSize) {
  const std::string part =
      " videotestsrc num-buffers=2 ! video/x-raw,format=GRAY8,height=20,width=";
  const Outcome outcome =
      headless({"--source", "concat name=c ! appsink" + part + "80 ! c." + part + "120 ! c.",
                "--maps", folder_ / "maps", "--overlay", folder_ / "o.mkv"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(read_disparity(folder_ / "maps/000001.png").width(), 40);
  EXPECT_EQ(read_disparity(folder_ / "maps/000002.png").width(), 60);
  EXPECT_EQ(frames_of(folder_ / "o.mkv").size(), 4u);
}

TEST_F(Live, NamesWhatIsWrongAndReplacesNothing) {
  const std::string precious = folder_.write("000007.png", "precious");
  const std::string video = folder_.write("v.mkv", "precious");
  const struct {
    Strings words;
    int status;
    const char* message;
  } cases[] = {
      {{"--record", precious}, 1, "never replaces"},
      {{"--overlay", video}, 1, "never replaces"},
      {{"--maps", folder_.path()}, 1, "000007.png exists"},
      {{"--record", folder_ / "n.mkv", "--overlay", folder_ / "./n.mkv"}, 2, "the same file"},
      {{"--record", folder_ / "no/raw"}, 1, "cannot write"},
      {{"--overlay", "picture.gif"}, 2, "must end in .mkv"},
      {{"--overlay", "jpegenc ! nosuchsink"}, 1, "the element 'nosuchsink'"},
      {{"--overlay", "identity error-after=2 ! fakesink"}, 1, "cannot write to the sink"},
      {{"--maps", folder_ / "m", "--min-disparity", "-4"}, 2, ".pfm"},
      {{"--layout", "diagonal"}, 2, "side-by-side, top-bottom or interleaved"},
      {{"--source", kCamera, "--layout", "top-bottom"}, 2, "two were given"},
      {{"--frames", "0"}, 2, "1 or more"},
      {{"!", "fakesink"}, 2, "quote a pipeline"},
      {{"--sorce=user:s3cret"}, 2, "unknown option --sorce=...;"},
      {{"--overlay", "rtmp://user:s3cret@/a.mp4"}, 2, "or be a pipeline"},
  };
  for (const auto& wrong : cases) {
    const Outcome outcome = headless(Strings{"--source", kCamera} + wrong.words);
    EXPECT_EQ(outcome.status, wrong.status) << wrong.message;
    EXPECT_TRUE(contains(outcome.err, wrong.message));
    EXPECT_FALSE(contains(outcome.err, "s3cret"));
  }
  EXPECT_EQ(files_in(folder_.path()), Strings(2, "precious"));
}

TEST_F(Live, SaysWhenThereIsNoDisplay) {
  // The second names no display at all, so nothing is connected to.
  for (const char* display : {"DISPLAY=", "DISPLAY=:none"}) {
    const Strings argv =
        Strings{"env", "WAYLAND_DISPLAY=", display} + cstereo_argv(live({"--source", kCamera}));
    const Outcome outcome = Process(argv).wait();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(contains(outcome.err, "add --headless"));
  }
}

}  // namespace
}  // namespace test
}  // namespace cstereo
