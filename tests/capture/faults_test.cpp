// Time and trouble: drops, pairing, faults and what is said of them.
#include <sys/stat.h>

#include <thread>

#include "lib/base/passwords.h"
#include "lib/capture/media_pipeline.h"
#include "lib/capture/pair_queue.h"
#include "lib/capture/source.h"
#include "lib/capture/timeline.h"
#include "tests/capture/rtsp_server.h"
#include "tests/capture/sources.h"

namespace cstereo {
namespace test {
namespace {

using capture::Clock;
using std::chrono::milliseconds;

constexpr std::int64_t kMs = 1000000;

TEST(Drops, ALiveSourceKeepsOnlyItsNewestPair) {
  Listener camera(from({test_pattern("is-live=true num-buffers=8", ",framerate=200/1")}));
  while (camera.capture.counts().dropped < 7) std::this_thread::sleep_for(milliseconds(1));
  EXPECT_EQ(camera.read_all().size(), 1u);
  EXPECT_EQ(camera.capture.counts().dropped, 7u);
  EXPECT_TRUE(camera.capture.live());
  EXPECT_DOUBLE_EQ(camera.capture.frame_rate(), 200);
}

TEST(Drops, AFileWaitsForASlowReader) {
  CaptureOptions options = from({test_pattern("num-buffers=12", ",framerate=1000/1")});
  Listener file(options);
  int count = 0;
  for (CapturedPair pair; file.capture.read(pair); ++count) {
    EXPECT_EQ(pair.time_ns, count * kMs);
    std::this_thread::sleep_for(milliseconds(5));
  }
  EXPECT_EQ(count, 12);
  EXPECT_FALSE(file.capture.live());
}

TEST(Files, LoopWithRisingTimesAndNoFasterThanTheirRate) {
  CaptureOptions options = from({test_pattern("num-buffers=3", ",framerate=50/1")});
  options.loop = options.paced = true;
  const Clock::time_point start = Clock::now();
  Listener file(options);
  CapturedPair pair;
  for (int i = 0; i < 8; ++i) {
    ASSERT_TRUE(file.capture.read(pair));
    EXPECT_EQ(pair.time_ns, i * 20 * kMs);
    EXPECT_EQ(pair.after_cut, i % 3 == 0);
    EXPECT_GE(pair.arrival - start, milliseconds(20 * i));
  }
}

TEST(Pairing, FollowsTimestampsAndReportsSkew) {
  // The right source starts two frames and 4 ms late, and so it also ends late.
  Listener files(
      from({test_pattern("num-buffers=6", ",framerate=25/1"),
            test_pattern("num-buffers=6 timestamp-offset=84000000", ",framerate=25/1")}));
  const std::vector<CapturedPair> pairs = files.read_all();
  ASSERT_EQ(pairs.size(), 4u);
  for (const CapturedPair& pair : pairs) EXPECT_EQ(pair.skew_ns, 4 * kMs);
  EXPECT_EQ(files.capture.counts().unpaired, 3u);
  EXPECT_EQ(files.notices, "the left source ended first\n");
}

TEST(Pairing, SaysWhenNothingIsWithinTheLimit) {
  CaptureOptions options =
      from({test_pattern("num-buffers=4"), test_pattern("num-buffers=4 timestamp-offset=4000000")});
  options.max_skew_ms = 3;
  EXPECT_TRUE(contains(capture_error(options), "near enough in time"));
  EXPECT_EQ(capture_error(from({test_pattern("is-live=true"), test_pattern("")})),
            "a live source cannot be paired with a file");
}

TEST(Pairing, CamerasHalfAPeriodApartWithJitterAreAllPaired) {
  capture::PairQueue queue(from({"left", "right"}));
  for (int i = 0; i < 200; ++i) {
    capture::VideoFrame frame;
    frame.period_ns = 40 * kMs;
    frame.time_ns = i * 20 * kMs + (i * 7 % 5) * kMs / 4;
    queue.push(i % 2, frame, true);
  }
  EXPECT_EQ(queue.summary().counts.unpaired, 0u);
  EXPECT_EQ(queue.summary().counts.dropped, 99u);
}

TEST(Faults, OneOfTwoCamerasDiesAndIsReconnected) {
  const std::string camera = test_pattern("is-live=true", ",framerate=100/1");
  Listener cameras(from({camera, camera + " ! identity error-after=20"}));
  cameras.read_until_notice("(right): Failed after iterations as requested; reconnecting");
  cameras.read_until_notice("(right): reconnected");
  CapturedPair pair;
  ASSERT_TRUE(cameras.capture.read(pair));
  EXPECT_LE(std::abs(pair.skew_ns), 55 * kMs / 10);
  EXPECT_GE(cameras.capture.counts().reconnections, 1u);
  EXPECT_GE(cameras.capture.counts().unpaired, 1u);
}

TEST(Faults, AStalledCameraIsReopenedOrGivenUp) {
  CaptureOptions options = from({test_pattern("is-live=true", ",framerate=1/600")});
  options.stall_s = 0.1;
  Listener camera(options);
  camera.read_until_notice("no frame for 0.1 s; reconnecting");
  camera.read_until_notice("reconnected");

  options.stall_s = 600;
  options.give_up_s = 0.1;
  EXPECT_EQ(capture_error(options), "gave up: no pair for 0.1 s");
}

TEST(Faults, ASourceThatIsStuckInTheSystemDoesNotHangItsOwner) {
  const TempFolder folder;
  ASSERT_EQ(::mkfifo((folder / "pipe").c_str(), 0600), 0);
  CaptureOptions options = from({folder / "pipe"});  // Opening it blocks: nobody writes.
  options.give_up_s = 0.1;
  EXPECT_TRUE(contains(capture_error(options), "no pair for 0.1 s"));
}

TEST(Faults, AFileThatBreaksFirstGivesItsGoodPairs) {
  Listener file(from({test_pattern("", " ! identity error-after=6")}));
  int count = 0;
  EXPECT_TRUE(contains(error_of([&] {
                         for (CapturedPair pair; file.capture.read(pair);) ++count;
                       }),
                       "Failed after iterations"));
  EXPECT_EQ(count, 5);
}

TEST(Faults, AChangeOfSizeIsFollowed) {
  Listener file(from({"concat name=joined ! appsink " + test_pattern("num-buffers=2") +
                      " ! joined. videotestsrc num-buffers=2 ! "
                      "video/x-raw,format=GRAY8,width=50,height=7 ! joined."}));
  const std::vector<CapturedPair> pairs = file.read_all();
  ASSERT_EQ(pairs.size(), 4u);
  EXPECT_EQ(pairs[1].left.width, 19);
  EXPECT_EQ(pairs[2].left.width, 25);
  EXPECT_TRUE(pairs[2].after_cut);
  EXPECT_TRUE(contains(file.notices, "changed size to 50x7"));
}

TEST(Faults, TimestampsThatJumpAreMended) {
  const auto place = [](capture::Timeline& timeline, std::int64_t ms, std::int64_t now_ms) {
    capture::VideoFrame frame;
    frame.period_ns = 10 * kMs;
    frame.time_ns = ms * kMs;
    const std::string notice = timeline.place(frame, now_ms * kMs);
    return std::to_string(frame.time_ns / kMs) + (frame.after_cut ? " " + notice : "");
  };
  capture::Timeline file, camera;
  EXPECT_EQ(place(file, 500, -1), "500");
  EXPECT_EQ(place(file, 0, -1), "510 its timestamps jumped back");
  EXPECT_EQ(place(file, 10, -1), "520");
  EXPECT_EQ(place(file, -1, -1), "530");
  EXPECT_EQ(place(file, 60000, -1), "60510 its timestamps jumped forward");
  EXPECT_EQ(place(camera, 995, 1000), "995");
  EXPECT_TRUE(contains(place(camera, 90000, 1010), "1005 its timestamps jumped"));
  EXPECT_EQ(place(camera, 90010, 1020), "1015");
  EXPECT_EQ(place(camera, 1025, 1030), "1025");
  EXPECT_TRUE(contains(place(camera, 35, 1040), "1035 its timestamps jumped"));
  EXPECT_EQ(place(camera, 1045, 1050), "1045");
  EXPECT_TRUE(contains(place(camera, 2055, 1060), "1055 its timestamps jumped"));
  EXPECT_EQ(place(camera, 1065, 1070), "1065");
  // Late frames, and then the newest after some were dropped.
  EXPECT_EQ(place(camera, 1075, 3000), "1075");
  EXPECT_EQ(place(camera, 3005, 3010), "3005");
}

TEST(Names, WhatCannotBeOpenedIsNamed) {
  const TempFolder folder;
  const auto error_for = [](const std::string& source) { return capture_error(from({source})); };
  EXPECT_EQ(error_for("my clip.mkv"), "cannot read my clip.mkv: there is no such file");
  EXPECT_TRUE(contains(error_for(folder.path()), "is a folder"));
  EXPECT_TRUE(contains(error_for(folder.write("empty.mkv", "")), "empty.mkv: "));
  EXPECT_TRUE(contains(error_for("/dev/video-absent"), "/dev/video-absent: Cannot identify"));
  EXPECT_TRUE(contains(error_for("csi://0 ! fakesink"), "as in csi://0"));
  EXPECT_TRUE(contains(error_for("videotestsrc ! nosuchfilter"), "the element 'nosuchfilter'"));
  EXPECT_TRUE(contains(error_for("videotestsrc nosuch=1"), "no property \"nosuch\""));
  EXPECT_TRUE(contains(error_for("audiotestsrc num-buffers=1"), "it holds no video"));
  EXPECT_TRUE(contains(error_for("videotestsrc num-buffers=0"), "without a frame"));
  EXPECT_TRUE(contains(error_for(test_pattern("",
                                              " ! capssetter replace=true join=false "
                                              "caps=video/x-unheard-of")),
                       "plug-in is missing: video/x-unheard-of decoder"));
}

TEST(Names, NoMessageHoldsAPassword) {
  const RefusingServer server;
  const std::string url = "rtsp://admin:s3cret@" + server.host + "/left";
  EXPECT_TRUE(contains(capture_error(from({url})), "rtsp://" + server.host + ": "));
  for (const std::string& source :
       {url, "rtsp://" + server.host + "/user=admin&password=s3cret&channel=1",
        "rtspsrc location=" + url, "rtspsrc user-pw=\"s3cret\" location=rtsp://" + server.host,
        "rtspsrc latency=" + url, "rtsp:/admin:s3cret@" + server.host, " " + url,
        "rtps://admin:s3cret@" + server.host, "admin:s3cret@" + server.host,
        "rtsp://admin:s3%63ret@" + server.host, "rtsp://" + server.host + "/?PWD=s3cret",
        "rtspsrc user-pw = s3\\cret location=rtsp://" + server.host,
        std::string("rtspsrc user-pw=my s3cret"),
        std::string("rtspsrc user-pw=\"a\\\"b\" s3cret")}) {
    const std::string message = capture_error(from({source}));
    EXPECT_NE(message, "no error");
    EXPECT_FALSE(contains(message, "s3cret")) << message;
  }
}

TEST(Names, AShortPasswordIsNotSpeltOutByItsBlanks) {
  EXPECT_EQ(support::without_passwords("e: the server 401", "rtsp://u:e@h/?pw=1&x=the"),
            "***: the server 401");
}

TEST(Names, APasswordThatLooksLikeAUrlIsBlankedWhole) {
  EXPECT_EQ(support::without_passwords("at admin:s3cret x://y@h", "rtsp://admin:s3cret x://y@h"),
            "at admin:***@h");
}

TEST(Names, APasswordWithOddCharactersReachesTheCamera) {
  const std::pair<std::string, std::string> spellings[] = {{"p@ss", "p@ss"},
                                                           {"a/b?c#d", "a/b?c#d"},
                                                           {"100%", "100%"},
                                                           {"a:b ! \"c\"", "a:b ! \"c\""},
                                                           {"%40%2F", "@/"}};
  for (const auto& password : spellings) {
    RefusingServer server;
    const std::string url = "rtsp://admin:" + password.first + "@" + server.host + "/left";
    // No piece of the password may be taken for the host.
    ASSERT_EQ(capture::parse_source(url, {}).location, "rtsp://" + server.host + "/left");
    EXPECT_TRUE(contains(capture_error(from({url})), "rtsp://" + server.host + ": "));
    const std::string login = "admin:" + password.second;
    const capture::Owned<gchar> basic(
        g_base64_encode(reinterpret_cast<const guchar*>(login.data()), login.size()));
    EXPECT_TRUE(contains(server.heard(), std::string("Basic ") + basic.get()));
  }
}

}  // namespace
}  // namespace test
}  // namespace cstereo
