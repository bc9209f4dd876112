// `cstereo live` and `cstereo doctor` on mock cameras.
#include <cmath>
#include <csignal>

#include "tests/cameras/board.h"
#include "tests/cameras/mock_scene.h"

namespace cstereo {
namespace test {
namespace {

// As an ELP camera on USB 2, at an eighth of the size.
constexpr char kElp[] =
    "mode YUYV 320 120 2 mode YUYV 320 88 2 mode YUYV 160 60 15 mode YUYV 80 30 60 "
    "mode MJPG 320 120 30 mode MJPG 320 88 60 mode MJPG 160 60 60 mode MJPG 80 30 60 "
    "mode MJPG 320 240 60";
constexpr char kSmall[] = "mode YUYV 256 64 50 ";
constexpr char kImx219[] =
    "driver tegra-video mode RG10 328 246 21 mode RG10 192 108 30 mode RG10 128 72 60";

const Strings kVideo0 = {"--source", "/dev/video0"}, kTwoFrames = {"--frames", "2"};

double valid_share(const Image<float>& map) {
  const auto& values = map.pixels();
  return 1.0 *
         std::count_if(values.begin(), values.end(),
                       [](float value) { return std::isfinite(value); }) /
         values.size();
}

class Cameras : public Board {
 protected:
  void expect_mode(const Strings& words, const std::string& told, const std::string& streamed) {
    const Outcome outcome = run_live(kVideo0 + kTwoFrames + words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(contains(outcome.err, "/dev/video0: using " + told));
    EXPECT_TRUE(contains(outcome.err, "mock driver: " + streamed));
  }

  void expect_the_wall(const std::string& maps) {
    EXPECT_NEAR(read_disparity(folder_ / maps + "/000001.png")(60, 30), kMockDisparity, 0.5);
  }

  // Runs until all of `news` has been told, in order.
  std::string run_until(const Strings& words, const Strings& news) {
    Process process(live_argv(words));
    EXPECT_TRUE(eventually([&] {
      const std::string said = process.err_so_far();
      std::size_t at = 0;
      for (const std::string& part : news)
        at = at == std::string::npos ? at : said.find(part, at + 1);
      return at != std::string::npos;
    })) << process.err_so_far();
    process.send(SIGINT);
    const Outcome outcome = process.wait();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.err + outcome.out;
  }
};

TEST_F(Cameras, NvjpegdecIsNeverChosen) {
  const std::string sample = source_path("data/sample/moving.avi");
  const std::string own = "filesrc location=\"" + sample + "\" ! decodebin";
  EXPECT_EQ(Process(shell_argv("gst-launch-1.0 " + own + " ! fakesink")).wait().status, 134);
  plug_in(0, "mode MJPG 256 64 30");
  for (const std::string& source :
       Strings{sample, own, "uridecodebin uri=\"file://" + sample + "\"", "/dev/video0"}) {
    const Outcome outcome = run_live(Strings{"--source", source} + kTwoFrames);
    EXPECT_EQ(outcome.status, 0) << source << outcome.err;
  }
}

TEST_F(Cameras, TakeTheFastestModeThatFitsTheCalibration) {
  plug_in(0, kElp);
  expect_mode(calibration(160, 88), "MJPEG 320x88 at 60 fps", "MJPG 320x88");
  expect_mode(calibration(160, 120), "MJPEG 320x120 at 30 fps", "MJPG 320x120");
  expect_mode(calibration(40, 30), "YUY2 80x30 at 60 fps", "YUYV 80x30");
  expect_mode(calibration(320, 120) + Strings{"--layout", "top-bottom"}, "MJPEG 320x240",
              "MJPG 320x240");
}

TEST_F(Cameras, WithoutACalibrationTakeTheModeAskedForOrTheLargestSmoothOne) {
  plug_in(0, kElp);
  expect_mode({}, "MJPEG 320x120 at 30 fps", "MJPG 320x120");
  expect_mode({"--camera-size", "320x88"}, "MJPEG 320x88 at 60 fps", "MJPG 320x88");
  expect_mode({"--camera-fps", "15"}, "YUY2 160x60 at 15 fps", "YUYV 160x60");
  const Outcome none = run_live(kVideo0 + Strings{"--camera-size", "300x88", "--give-up", "600"});
  EXPECT_EQ(none.status, 1);
  EXPECT_TRUE(contains(none.err, "it offers MJPG 320x240 at 60 fps, 320x120 at 30 fps, "));
}

TEST_F(Cameras, ARescaledCalibrationIsWarnedOf) {
  plug_in(0, kElp);
  const std::string warning = "warning: the calibration is fitted to this camera's 160x120";
  EXPECT_TRUE(contains(run_live(kVideo0 + kTwoFrames + calibration(640, 480)).err, warning));
  EXPECT_FALSE(contains(run_live(kVideo0 + kTwoFrames + calibration(160, 120)).err, "is fitted"));
}

TEST_F(Cameras, CsiOnesGetTheCalibrationsSizeAndTheSameSettings) {
  const Outcome two = run_live(calibration(128, 72) + kTwoFrames +
                               Strings{"--source", "csi://0", "--source", "csi://1",
                                       "--sensor-mode", "2", "--flip", "rotate-180", "--exposure",
                                       "2.5", "--gain", "4", "--maps", folder_ / "maps"});
  ASSERT_EQ(two.status, 0) << two.err;
  for (const char* setting :
       {"128x72 at 30", "sensor-mode=2", "flip-method=2", " gainrange=\"4 4\"",
        "exposuretimerange=\"2500000 2500000\"", "ispdigitalgainrange=\"1 1\""}) {
    EXPECT_NE(two.err.find(setting), two.err.rfind(setting)) << setting << two.err;
  }
  expect_the_wall("maps");
  const Strings one = Strings{"--source", "csi://0"} + kTwoFrames;
  EXPECT_TRUE(contains(run_live(one + calibration(128, 72)).err, "mock sensor: 256x72 at 30"));
  EXPECT_TRUE(contains(run_live(one + Strings{"--camera-size", "200x60", "--camera-fps", "60"}).err,
                       "mock sensor: 200x60 at 60"));
  EXPECT_TRUE(contains(run_live(one + Strings{"--flip", "2"}).err, "must be rotate-180, "));
  EXPECT_TRUE(contains(run_live(kVideo0 + Strings{"--gain", "2"}).err, "only for csi://"));
}

TEST_F(Cameras, ACsiSensorIsAskedForNoMoreThanItsRate) {
  plug_in(0, kImx219);
  const Strings one = Strings{"--source", "csi://0"} + kTwoFrames;
  EXPECT_TRUE(contains(run_live(one + calibration(164, 246)).err, "mock sensor: 328x246 at 21"));
  EXPECT_TRUE(contains(run_live(one + calibration(64, 72)).err, "mock sensor: 128x72 at 30"));
  EXPECT_TRUE(contains(run_live(kVideo0).err, "60 fps): name it as in csi://0"));
}

TEST_F(Cameras, RawFormatsThatGStreamerDeliversAreRead) {
  for (const std::string format : {"GREY", "Y16", "RGGB"}) {
    SCOPED_TRACE(format);
    plug_in(0, "mode Y10 256 64 90 mode " + format + " 256 64 50");
    const Outcome outcome = run_live(kVideo0 + kTwoFrames + Strings{"--maps", folder_ / format});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    expect_the_wall(format);
  }
}

// A shell function stands in for v4l2-ctl, and writes the frames that the format would have.
TEST_F(Cameras, OtherFormatsAreNamedWithACommandThatReadsThem) {
  for (const std::string format : {"Y10 ", "Y12 ", "Y8I ", "RG10", "BA12"}) {
    SCOPED_TRACE(format);
    const bool interleaved = format == "Y8I ";
    const int width = interleaved ? 128 : 256;
    plug_in(0, "mode " + format + " " + std::to_string(width) + " 64 30");
    const Outcome refused = run_live(kVideo0 + kTwoFrames);
    if (refused.status == 0 && format[0] != 'Y') continue;  // GStreamer 1.24 delivers these.
    EXPECT_EQ(refused.status, 1);
    ASSERT_TRUE(contains(refused.err, "pixelformat='" + format + "' --stream-mmap"));

    std::string frame;
    for (int i = 0; i < width * 64; ++i) {
      const int x = i % 128, y = i / width, left = mock_pixel(false, x, y, 0),
                right = mock_pixel(true, x, y, 0);
      const int word = interleaved ? left | right << 8 : 4 * (i % 256 < 128 ? left : right);
      frame += {static_cast<char>(word), static_cast<char>(word >> 8)};
    }
    folder_.write("frame", frame);
    const std::string command = refused.err.substr(refused.err.find("v4l2-ctl"));
    const Outcome piped =
        Process(shell_argv("v4l2-ctl() { cat frame frame frame; }; " +
                           command.substr(0, command.find('\n')) + " --maps " + format))
            .wait();
    ASSERT_EQ(piped.status, 0) << piped.err;
    expect_the_wall(format.substr(0, format.find(' ')));
  }
  plug_in(0, "mode pRAA 256 64 30");
  EXPECT_TRUE(contains(run_live(kVideo0).err, "none of its formats can be read (pRAA 256x64"));
}

TEST_F(Cameras, ARealSensesPairIsTakenFromY8iAlone) {
  plug_in(0, "mode GREY 256 64 90 mode UYVY 256 64 90 mode Y16 256 128 30 mode Y8I 128 64 30");
  plug_in(1, "mode Z16 128 64 30");
  const std::string command = "-v width=128,height=64,pixelformat='Y8I ' --stream-mmap";
  for (const Strings& layout : {Strings{}, Strings{"--layout", "interleaved"}}) {
    const Outcome outcome = run_live(kVideo0 + kTwoFrames + layout);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(contains(outcome.err, command));
  }
  const Outcome doctor = Process(on_board(cstereo_argv({"doctor"}))).wait();
  EXPECT_EQ(doctor.status, 0) << doctor.out;
  EXPECT_TRUE(contains(doctor.out, command));
  EXPECT_FALSE(contains(doctor.out, "--source /dev/video"));
}

TEST_F(Cameras, ASensorThatArgusDoesNotKnowGetsAnotherCommand) {
  plug_in(0, "driver tegra-video mode BA10 256 64 30 mode GREY 256 64 50");
  const Outcome ended =
      Process(Strings{"env", "MOCK_NO_ARGUS=1"} + live_argv({"--source", "csi://0"})).wait();
  EXPECT_EQ(ended.status, 1);
  EXPECT_TRUE(contains(ended.err, "Argus may not know this sensor"));
  const std::string advice = Process(on_board(cstereo_argv({"doctor"}))).wait().out;
  for (const std::string source : {"csi://0", "/dev/video0"}) {
    EXPECT_TRUE(
        contains(advice, "try:     cstereo live --source " + source + " --camera-size 256x64"));
  }
}

TEST_F(Cameras, TheDriversTimeIsRecordedOnTheSystemsClock) {
  // v4l2src gives no time before its own start, so the first second's frames do not count.
  plug_in(0, kSmall + std::string("late 1000"));
  const auto now_ns = [] {
    return std::chrono::system_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
  };
  const std::int64_t start_ns = now_ns();
  ASSERT_EQ(run_live(kVideo0 + Strings{"--frames", "60", "--record", folder_ / "raw"}).status, 0);
  const std::int64_t end_ns = now_ns(),
                     taken_ns = frames_of(folder_ / "raw").at(59).capture_time_ns;
  EXPECT_GT(taken_ns, start_ns);
  EXPECT_LT(taken_ns, end_ns - 1000000000);
}

TEST_F(Cameras, FramesThatTheDriverMarksAsCorruptAreDroppedAndCounted) {
  for (const std::string format : {"YUYV", "MJPG"}) {
    plug_in(0, "mode " + format + " 256 64 50 corrupt 2 7");
    const Outcome outcome = run_live(kVideo0 + Strings{"--frames", "4"});
    EXPECT_TRUE(contains(outcome.out, ", damaged 5")) << outcome.err;
  }
}

TEST_F(Cameras, OneThatBootsLateIsAwaitedOnlyWithALimit) {
  EXPECT_EQ(run_live(kVideo0).status, 1);
  const Outcome never =
      run_live(Strings{"--source", "v4l2src device=/dev/video0", "--give-up", "3"});
  EXPECT_EQ(never.status, 1);
  EXPECT_TRUE(contains(never.err, "gave up: no pair for 3 s"));
  EXPECT_TRUE(
      contains(run_live({"--source", "v4l2src ! nosuch", "--give-up", "600"}).err, "'nosuch'"));

  Process process(live_argv(kVideo0 + kTwoFrames + Strings{"--give-up", "600"}));
  ASSERT_TRUE(says(process, "; waiting for it")) << process.err_so_far();
  plug_in(0, kSmall);
  const Outcome outcome = process.wait();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(contains(outcome.out, "2 pairs"));
  EXPECT_FALSE(contains(outcome.out, "reconnections"));
}

TEST_F(Cameras, OneThatRepeatsItsFrameHasStalled) {
  plug_in(0, kSmall + std::string("stalled 5 1000000"));
  const Outcome given_up =
      run_live(kVideo0 + Strings{"--give-up", "3", "--stall", "600", "--record", folder_ / "raw"});
  EXPECT_EQ(given_up.status, 1);
  EXPECT_TRUE(contains(given_up.err, "gave up"));
  EXPECT_LE(frames_of(folder_ / "raw").size(), 6u);
  EXPECT_EQ(run_live(kVideo0 + Strings{"--frames", "12", "--no-health-check"}).status, 0);

  plug_in(0, kSmall + std::string("stalled 5 100"));
  run_until(kVideo0 + Strings{"--stall", "0.5"},
            {"stalled, sending one frame for 0.5 s; reconnecting", "reconnected"});
}

TEST_F(Cameras, AStillTestSourceGoesOn) {
  const Outcome outcome = run_live(
      {"--source", "videotestsrc is-live=true pattern=circular ! video/x-raw,width=256,height=64",
       "--frames", "45", "--stall", "0.5", "--give-up", "60"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_FALSE(contains(outcome.err, "stalled"));
  EXPECT_FALSE(contains(outcome.err, "there is no depth"));
}

TEST_F(Cameras, SickOnesGiveNoDepthAndAreNamedAtEachEpisodeAndInTheReplay) {
  plug_in(0, kSmall + std::string("frozen 30 90 covered 150 210"));
  const Strings news = {"warning: the right camera is frozen", "the right camera works again",
                        "warning: the left camera is dark or covered",
                        "the left camera works again"};
  const std::string said = run_until(
      kVideo0 + Strings{"--fill-holes", "--maps", folder_ / "live", "--record", folder_ / "raw"},
      news);
  EXPECT_FALSE(contains(said, "--calibration"));
  EXPECT_FALSE(contains(said, "range"));
  int empty = 0, wrong = 0;
  for (const std::string& name : support::list_folder(folder_ / "live")) {
    const Image<float> map = read_disparity(folder_ / "live/" + name);
    empty += valid_share(map) == 0;
    wrong += valid_share(map) > 0 && std::abs(map(60, 30) - kMockDisparity) > 0.5;
  }
  EXPECT_GE(empty, 2);
  EXPECT_LE(wrong, 2);
  run_live({"--source", folder_ / "raw", "--fill-holes", "--maps", folder_ / "replay"});
  EXPECT_TRUE(files_in(folder_ / "replay") == files_in(folder_ / "live"));
}

#ifdef CSTEREO_HAS_ELEMENT
TEST_F(Cameras, TheElementFlagsTheirFramesAndTellsTheApplication) {
  plug_in(0, kSmall + std::string("still 0 8 covered 8 12 stalled 16 30"));
  const Outcome outcome = Process(shell_argv("gst-launch-1.0 -mv v4l2src num-buffers=32 ! cstereo "
                                             "backend=cpu disparities=16 ! fakesink silent=false"))
                              .wait();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  for (const char* states : {"dark, right=(string)working", "working, right=(string)working",
                             "stalled, right=(string)stalled"}) {
    EXPECT_TRUE(contains(outcome.out, std::string("cstereo-cameras, left=(string)") + states));
  }
  int flagged = 0;
  for (std::size_t at = 0; (at = outcome.out.find(" corrupted ", at + 1)) != std::string::npos;)
    ++flagged;
  EXPECT_EQ(flagged, 4 + 10);  // A stall begins with the fifth repeat.
}
#endif

TEST_F(Cameras, DoctorListsThemAndItsCommandsWork) {
  plug_in(0, kImx219);
  plug_in(1, kImx219);
  plug_in(2, kElp);
  folder_.write("status", "pmode:0001 fmode:quiet");
  folder_.write("nvpmodel.conf",
                "# < POWER_MODEL ID=n NAME=name >\n< POWER_MODEL ID=0 NAME=MAXN >\n< POWER_MODEL "
                "ID=1 NAME=5W >\n");
  plug_in(3, "");  // A UVC camera's second node gives only metadata.
  plug_in(4, "mode Y8I 128 64 30");
  const Outcome outcome = Process(on_board(cstereo_argv({"doctor"}))).wait();
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  for (const char* part :
       {"power:   mode 1 5W\n", "sudo nvpmodel -m 0 && sudo jetson_clocks",
        "\nkernels: ", "nvarguscamerasrc, nvvidconv", "/dev/video2 Mock camera\n",
        "YUYV 320x120 at 2 fps, 320x88 at 2 fps, ", "try:     v4l2-ctl -d '/dev/video4' "}) {
    EXPECT_TRUE(contains(outcome.out, part));
  }
  EXPECT_FALSE(contains(outcome.out, "video3"));
  for (const std::string command :
       {"cstereo live --source csi://0 --source csi://1 --camera-size 192x108",
        "cstereo live --source /dev/video2 --camera-size 320x120"}) {
    EXPECT_TRUE(contains(outcome.out, "try:     " + command + "\n"));
    EXPECT_EQ(Process(shell_argv(command)).wait().status, 0) << command;
  }
}

TEST_F(Cameras, DoctorNamesWhatIsMissing) {
  plug_in(0, "mode pRAA 256 64 30");
  const Outcome unreadable = Process(on_board(cstereo_argv({"doctor"}))).wait();
  EXPECT_EQ(unreadable.status, 1);
  EXPECT_TRUE(contains(unreadable.out, "PROBLEM: none of its formats can be read"));
  const Outcome bare = Process(on_board(Strings{"GST_PLUGIN_SYSTEM_PATH_1_0=",
                                                "GST_REGISTRY=" + folder_ / "registry"} +
                                        cstereo_argv({"doctor"})))
                           .wait();
  EXPECT_EQ(bare.status, 1);
  EXPECT_TRUE(contains(bare.out,
                       "PROBLEM: no jpegdec, for USB cameras and the sample; it comes with "
                       "gstreamer1.0-plugins-good"));
}

}  // namespace
}  // namespace test
}  // namespace cstereo
