// A compressed stream that loses packets.
#include <gst/app/gstappsink.h>

#include <algorithm>
#include <map>

#include "lib/capture/media_pipeline.h"
#include "tests/capture/sources.h"

namespace cstereo {
namespace test {
namespace {

constexpr int kFrames = 40, kKeyInterval = 10;
constexpr char kCaps[] = "application/x-rtp-stream,media=video,encoding-name=H264,clock-rate=90000";

const std::string kClip =
    "videotestsrc pattern=zone-plate kx2=20 ky2=20 kt=9 num-buffers=40 ! "
    "video/x-raw,format=I420,width=192,height=64,framerate=30/1 ! "
    "openh264enc gop-size=10 rate-control=off scene-change-detection=false";

// The RTP packets of each frame of the moving H.264 clip.
std::vector<std::vector<std::string>> encode_clip() {
  capture::MediaPipeline pipeline(
      kClip + " ! rtph264pay mtu=200 config-interval=-1 ! appsink name=packets sync=false");
  pipeline.set_state(GST_STATE_PLAYING);
  std::map<GstClockTime, std::vector<std::string>> by_time;
  GstAppSink* sink = GST_APP_SINK(pipeline.element("packets"));
  while (const capture::Owned<GstSample> sample{gst_app_sink_pull_sample(sink)}) {
    GstBuffer* buffer = gst_sample_get_buffer(sample.get());
    std::string bytes(gst_buffer_get_size(buffer), '\0');
    gst_buffer_extract(buffer, 0, &bytes[0], bytes.size());
    by_time[GST_BUFFER_PTS(buffer)].push_back(bytes);
  }
  std::vector<std::vector<std::string>> frames;
  frames.reserve(by_time.size());
  for (const auto& frame : by_time) frames.push_back(frame.second);
  return frames;
}

class Damage : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!capture::has_element("openh264enc")) GTEST_SKIP() << "openh264enc is not installed";
    frames_ = encode_clip();
    ASSERT_EQ(frames_.size(), kFrames);
  }

  // Plays the clip without the packets `first` to `last` of one frame, and returns the left images.
  std::vector<std::vector<std::uint8_t>> play(int frame, std::size_t first, std::size_t last,
                                              const std::string& decoder = "") {
    std::string stream;
    for (int i = 0; i < kFrames; ++i) {
      for (std::size_t k = 0; k < frames_[i].size(); ++k) {
        if (i == frame && k >= first && k <= last) continue;
        const std::string& packet = frames_[i][k];
        stream += {static_cast<char>(packet.size() >> 8), static_cast<char>(packet.size())};
        stream += packet;
      }
    }
    Listener listener(from({"filesrc location=" + folder_.write("rtp", stream) + " ! " + kCaps +
                            " ! rtpstreamdepay" + decoder}));
    std::vector<std::vector<std::uint8_t>> images;
    for (CapturedPair pair; listener.capture.read(pair);) images.push_back(grey_of(pair.left));
    damaged_ = listener.capture.counts().damaged;
    notices_ = listener.notices;
    return images;
  }

  TempFolder folder_;
  std::vector<std::vector<std::string>> frames_;
  std::string notices_;
  std::uint64_t damaged_ = 0;
};

TEST_F(Damage, FramesFromALossToTheNextKeyFrameAreDroppedAndCounted) {
  const auto whole = play(-1, 0, 0);
  ASSERT_EQ(whole.size(), kFrames);
  EXPECT_EQ(damaged_, 0u);
  for (const std::string decoder : {"", " ! rtph264depay ! avdec_h264"}) {
    for (const int frame : {10, 13, 19}) {
      const std::size_t end = frames_[frame].size() - 1;
      ASSERT_GE(end, 2u);
      using Range = std::pair<std::size_t, std::size_t>;
      for (const Range& lost : {Range(end - 1, end - 1), Range(end, end), Range(0, end)}) {
        SCOPED_TRACE(std::to_string(frame) + ", " + std::to_string(lost.first) + decoder);
        const auto images = play(frame, lost.first, lost.second, decoder);
        for (const auto& image : images)
          ASSERT_EQ(std::count(whole.begin(), whole.end(), image), 1);
        // The frame that was cut may not even reach the decoder.
        EXPECT_LT(images.size(), kFrames);
        EXPECT_GE(images.size() + damaged_, kFrames - 1);
        EXPECT_GE(images.size(), kFrames - kKeyInterval - 1);
        EXPECT_EQ(damaged_ > 0,
                  static_cast<bool>(contains(notices_, "damaged frames are dropped")));
      }
    }
  }
}

TEST_F(Damage, ALiveTransportStreamsLossesAreFoundToo) {
  run_pipeline(kClip + " ! h264parse ! mpegtsmux ! filesink location=" + folder_ / "whole.ts");
  std::vector<std::vector<std::uint8_t>> whole;
  for (const CapturedPair& pair : Listener(from({folder_ / "whole.ts"})).read_all())
    whole.push_back(grey_of(pair.left));
  ASSERT_EQ(whole.size(), kFrames);
  const std::string bytes = contents_of(folder_ / "whole.ts");
  for (const int lost : {0, 1, 3}) {
    // The second branch makes the pipeline live.
    const std::string path = folder_.write(
        "cut.ts", std::string(bytes).erase(bytes.size() / 188 * 3 / 5 * 188, lost * 188));
    Listener listener(
        from({"filesrc blocksize=188 location=" + path +
              " ! queue ! video/mpegts,systemstream=true ! identity sleep-time=1000 ! appsink "
              "videotestsrc is-live=true num-buffers=1 ! fakesink"}));
    for (CapturedPair pair; listener.capture.read(pair);) {
      ASSERT_EQ(std::count(whole.begin(), whole.end(), grey_of(pair.left)), 1) << lost;
    }
    EXPECT_EQ(listener.capture.counts().damaged > 0, lost > 0);
  }
}

}  // namespace
}  // namespace test
}  // namespace cstereo
