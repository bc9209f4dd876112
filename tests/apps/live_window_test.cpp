// The real window of `cstereo live` and `cstereo calibrate`, on a private X server.
#include <csignal>

#include "tests/apps/live_scene.h"
#include "tests/calibration/rigs.h"

namespace cstereo {
namespace test {
namespace {

class LiveWindow : public LiveScene {
 protected:
  // The server picks a free display, and prints its number when it is ready.
  void SetUp() override {
    server_.reset(new Process(
        {"sh", "-c", "exec Xvfb -displayfd 3 -nolisten tcp -noreset -screen 0 1280x720x24 3>\"$0\"",
         folder_.write("display", "")}));
    ASSERT_TRUE(eventually([&] { return contains(contents_of(folder_ / "display"), "\n"); }))
        << server_->err_so_far();
    display_ = ":" + std::to_string(std::stoi(contents_of(folder_ / "display")));
  }

  void TearDown() override {
    app_.reset();
    server_->send(SIGTERM);
    server_->wait();
  }

  Strings on_display(const Strings& argv) const {
    return Strings{"env", "-u", "WAYLAND_DISPLAY", "-u", "QT_QPA_PLATFORM", "DISPLAY=" + display_} +
           argv;
  }
  Outcome xdotool(const Strings& words) const {
    return Process(on_display(Strings{"xdotool"} + words)).wait();
  }

  void open(const Strings& words) { start(live(words + Strings{"--snapshots", folder_.path()})); }

  // The window is named after the subcommand.
  void start(const Strings& command) {
    app_.reset(new Process(on_display(cstereo_argv(command))));
    ASSERT_TRUE(eventually([&] {
      window_ = xdotool({"search", "--onlyvisible", "--name", "^cstereo " + command[0] + "$"}).out;
      return !window_.empty();
    })) << app_->err_so_far();
    window_.erase(window_.find('\n'));
    xdotool({"windowfocus", "--sync", window_});
  }

  // Presses a key and waits for its answer, as highgui keeps only the last of several.
  void press(const std::string& key, const std::string& answer) {
    xdotool({"key", key});
    ASSERT_TRUE(says(*app_, answer)) << app_->err_so_far();
  }

  // The start of its files' paths.
  std::string snapshot() {
    std::string stem = folder_ / ("snapshot-" + std::to_string(1000 + ++snapshots_).substr(1));
    press("s", "saved " + stem);
    return stem;
  }

  // What the X server shows at a point of the window.
  cv::Vec3b colour_at(int x, int y) const {
    const std::vector<CapturedPair> frames = frames_of(
        "ximagesrc num-buffers=1 show-pointer=false use-damage=false display-name=" + display_ +
        " xid=" + window_ + " ! videoconvert ! video/x-raw,format=BGR");
    const InputImage& top = frames.at(0).left;
    if (x >= top.width || y >= 2 * top.height) return {};  // It has not been given its size yet.
    return *static_cast<const cv::Vec3b*>(top.crop({x, y, 1, 1}).data);
  }

  bool shows_colour_at(int x, int y) const {
    const cv::Vec3b colour = colour_at(x, y);
    return colour[0] != colour[1] || colour[1] != colour[2];
  }

  std::unique_ptr<Process> server_, app_;
  std::string display_, window_;
  int snapshots_ = 0;
};

TEST_F(LiveWindow, ShowsTheOverlayAndAnswersThePointerAndTheKeys) {
  ASSERT_NO_FATAL_FAILURE(
      open(play_noise(CV_8UC1) + calibration() + Strings{"--loop", "--opacity", "0.1"}));
  ASSERT_TRUE(eventually([&] { return shows_colour_at(600, 150); }));
  press("bracketleft", "opacity 0 %");
  EXPECT_TRUE(eventually([&] { return !shows_colour_at(600, 150); }));
  xdotool({"key", "v"});  // The map is in colour at any opacity.
  EXPECT_TRUE(eventually([&] { return shows_colour_at(600, 150); }));

  xdotool({"key", "Left"});  // The low byte of its code is a Q.

  // The distance is written on a dark patch up and to the right of the pointer.
  xdotool({"mousemove", "--window", window_, "585", "187"});
  EXPECT_TRUE(eventually([&] { return cv::norm(colour_at(600, 150), cv::NORM_INF) < 60; }));

  xdotool({"key", "v"});
  EXPECT_TRUE(eventually([&] { return colour_at(20, 187) == cv::Vec3b(70, 200, 255); }))
      << "the pair view marks the pointer's row";
  xdotool({"key", "q"});
  const Outcome outcome = app_->wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(contains(outcome.out, " fps, latency "));
}

TEST_F(LiveWindow, MatchesAPausedPairAgainWithNewSettings) {
  ASSERT_NO_FATAL_FAILURE(open({"--source", kCamera, "--maps", folder_ / "maps"}));
  // A window that has only just opened may miss a key. This one is refused, so it may be repeated.
  ASSERT_TRUE(eventually([&] {
    xdotool({"key", "minus"});
    return contains(app_->err_so_far(), "no fewer disparities");
  })) << app_->err_so_far();
  press("space", "paused");
  press("plus", "32 disparities, cpu");
  press("f", "32 disparities, filled");
  std::string stem;
  const auto is_what_match_gives = [&] {
    stem = snapshot();
    run_cstereo({"match", stem + "-left.png", stem + "-right.png", "-o", stem + "-match.pfm",
                 "--config", stem + "-settings.yaml"});
    return contents_of(stem + "-map.pfm") == contents_of(stem + "-match.pfm");
  };
  ASSERT_TRUE(eventually(is_what_match_gives));
  const std::string paused = contents_of(stem + "-left.png");
  EXPECT_TRUE(contents_of(snapshot() + "-left.png") == paused);
  EXPECT_EQ(read_image(stem + "-view.png").channels(), 3);

  press("space", "resumed");
  EXPECT_TRUE(eventually([&] { return contents_of(snapshot() + "-left.png") != paused; }));
  xdotool({"key", "Escape"});
  const std::string summary = app_->wait().out;
  EXPECT_EQ(std::stoul(summary), support::list_folder(folder_ / "maps").size());
}

TEST_F(LiveWindow, SavesNoSnapshotOfASilentCamera) {
  open({"--source",
        kCamera + std::string(",framerate=1/600 ! capssetter caps=video/x-raw,framerate=30/1"),
        "--stall", "600"});
  ASSERT_TRUE(eventually([&] {
    xdotool({"key", "s"});
    return contains(app_->err_so_far(), "nothing is saved: no new frame for");
  })) << app_->err_so_far();
}

TEST_F(LiveWindow, CalibrateMarksTheCornersAndSolvesAtEnter) {
  const std::vector<BoardPose> poses = {{cv::Matx33d::eye(), {0.05, -0.03, 0.45}}};
  const ImagePair board = render_boards(sample_rig(), Board(), poses)[0];
  cv::Mat frame;
  cv::hconcat(board.left, board.right, frame);
  write_image(folder_ / "board.png", frame);
  ASSERT_NO_FATAL_FAILURE(
      start({"calibrate", "--square", "25mm", "-o", folder_ / "rig.yaml", "--source",
             "filesrc location=" + folder_ / "board.png ! pngdec ! imagefreeze"}));
  const SourcePoint corner = true_view(sample_rig(), Board(), poses[0]).right[0];
  EXPECT_TRUE(eventually([&] { return shows_colour_at(640 + corner.x, 32 + corner.y); }));
  ASSERT_TRUE(says(*app_, "1 of 25 views"));
  xdotool({"key", "Return"});
  EXPECT_TRUE(contains(app_->wait().err, "only 1 of 1 pairs"));
}

}  // namespace
}  // namespace test
}  // namespace cstereo
