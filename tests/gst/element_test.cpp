// The `cstereo` element in real pipelines, against the command.
#include <gst/app/gstappsink.h>

#include "apps/gst/latency.h"
#include "cstereo/opencv.h"
#include "cstereo/option_table.h"
#include "cstereo/recorder.h"
#include "lib/capture/media_pipeline.h"
#include "lib/capture/video_frame.h"
#include "tests/apps/live_scene.h"
#include "tests/common/matrices.h"

namespace cstereo {
namespace test {
namespace {

using capture::Owned;

constexpr const char* kElement = " ! cstereo name=stereo backend=cpu disparities=16 ";
constexpr const char* kLens = ", lens: radial-tangential, distortion: [-0.2, 0, 0, 0, 0]";

// A pipeline that ends in the element, or in what follows it.
class Flow {
 public:
  explicit Flow(const std::string& text) : pipeline_(text + " ! appsink name=sink sync=false") {
    gst_bus_set_sync_handler(Owned<GstBus>(gst_element_get_bus(pipeline_.get())).get(), listen,
                             this, nullptr);
    pipeline_.set_state(GST_STATE_PLAYING);
  }

  GstElement* element(const char* name) const { return pipeline_.element(name); }

  // Sends a frame from "appsrc name=source", and waits for its map.
  cv::Mat feed(const cv::Mat& frame, GstClockTime time) {
    Owned<GstBuffer> buffer = capture::new_buffer(frame.total() * frame.elemSize());
    gst_buffer_fill(buffer.get(), 0, frame.data, gst_buffer_get_size(buffer.get()));
    GST_BUFFER_PTS(buffer.get()) = time;
    gst_app_src_push_buffer(GST_APP_SRC(element("source")), buffer.release());
    return pull();
  }

  // Throws the pipeline's error, if it has one.
  std::vector<cv::Mat> finish() {
    std::vector<cv::Mat> frames;
    g_object_set(element("sink"), "wait-on-eos", FALSE, nullptr);
    while (!pipeline_.wait_for_end(std::chrono::seconds(1))) {
    }
    for (cv::Mat frame; !(frame = pull()).empty();) frames.push_back(frame.clone());
    return frames;
  }

  std::string warnings;
  Strings stamps;  // The start, length and rate of each frame.

 private:
  cv::Mat pull() {
    const Owned<GstSample> sample(gst_app_sink_pull_sample(GST_APP_SINK(element("sink"))));
    if (!sample) return {};
    const capture::VideoFrame frame = capture::map_frame(sample.get());
    const GstBuffer* buffer = gst_sample_get_buffer(sample.get());
    stamps.push_back(std::to_string(GST_BUFFER_PTS(buffer) / GST_MSECOND) + "+" +
                     std::to_string(GST_BUFFER_DURATION(buffer) / GST_MSECOND) + "/" +
                     std::to_string(frame.period_ns / GST_MSECOND));
    const InputImage& image = frame.image;
    return cv::Mat(image.height, image.width,
                   image.format == PixelFormat::Bgr8 ? CV_8UC3 : CV_16UC1,
                   const_cast<void*>(image.data), image.pitch_bytes)
        .clone();
  }

  static GstBusSyncReply listen(GstBus*, GstMessage* message, gpointer self) {
    if (GST_MESSAGE_TYPE(message) != GST_MESSAGE_WARNING) return GST_BUS_PASS;
    GError* warning = nullptr;
    gst_message_parse_warning(message, &warning, nullptr);
    static_cast<Flow*>(self)->warnings += Owned<GError>(warning)->message;
    return GST_BUS_PASS;
  }

  capture::MediaPipeline pipeline_;
};

std::string pattern(const std::string& caps, const std::string& properties = "") {
  return "videotestsrc num-buffers=2 " + properties + " ! video/x-raw," + caps;
}

cv::Size size_from(const std::string& text) {
  return Flow(text).finish().at(1).size();
}

class Element : public LiveScene {
 protected:
  void SetUp() override {
    gst_init(nullptr, nullptr);
    GstPlugin* plugin = gst_plugin_load_file(CSTEREO_PLUGIN, nullptr);
    ASSERT_NE(plugin, nullptr);
    gst_object_unref(plugin);
  }

  cv::Mat image(const std::string& side, int number) const {
    return read_image(folder_ / side + "/" + std::to_string(number) + ".png");
  }

  cv::Mat frame(int number, const std::string& layout = "side-by-side") const {
    const std::vector<cv::Mat> pair = {image("left", number), image("right", number)};
    cv::Mat both;
    if (layout == "side-by-side") cv::hconcat(pair, both);
    if (layout == "top-bottom") cv::vconcat(pair, both);
    if (layout == "interleaved") cv::merge(pair, both);
    return both;
  }

  // Plays the pairs from a file whose rows are padded, which only a GstVideoMeta can tell.
  std::string video(const std::string& format, const std::string& layout = "side-by-side") const {
    const cv::Mat first = frame(0, layout);
    const std::size_t row_bytes = first.cols * first.elemSize(), pitch = row_bytes + 22;
    std::string bytes;
    for (int i = 0; i < kPairs; ++i) {
      const cv::Mat both = frame(i, layout);
      for (int y = 0; y < both.rows; ++y)
        bytes.append(both.ptr<char>(y), row_bytes).append(22, 'x');
    }
    return "filesrc location=" + folder_.write("video", bytes) +
           " ! rawvideoparse format=" + format + " width=" + std::to_string(first.cols) +
           " height=" + std::to_string(first.rows) +
           " frame-size=" + std::to_string(pitch * first.rows) + " plane-strides=<" +
           std::to_string(pitch) + "> plane-offsets=<0>";
  }

  // The maps go to the folder "maps".
  void match(const Strings& flags) const {
    const Outcome outcome = run_cstereo(Strings{"match", folder_ / "left", folder_ / "right", "-o",
                                                folder_ / "maps", "--disparities", "16"} +
                                        flags);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  void expect_files(const std::string& text, const std::string& folder) const {
    const std::vector<cv::Mat> frames = Flow(text).finish();
    ASSERT_EQ(frames.size(), kPairs) << text;
    for (int i = 0; i < kPairs; ++i) EXPECT_TRUE(same_matrix(frames[i], image(folder, i))) << text;
  }

  const std::string feeder_ =
      "appsrc name=source format=time "
      "caps=video/x-raw,format=GRAY16_LE,width=150,height=40,framerate=30/1";
};

TEST_F(Element, GivesTheCommandsMapsInEveryLayout) {
  play_noise(CV_8UC1);
  match({});
  EXPECT_NEAR(image("maps", 0).at<std::uint16_t>(20, 40), kShift * 256, 128);
  for (const std::string layout : {"side-by-side", "top-bottom", "interleaved"}) {
    const char* format = layout == "interleaved" ? "yuy2" : "gray8";
    expect_files(video(format, layout) + kElement + "layout=" + layout, "maps");
  }
  const cv::Size size = image("maps", 0).size();
  const std::string backwards =
      cv::format("views=%d,0,%d,%d,0,0", size.width, size.width, size.height);
  expect_files(video("gray8") + kElement + backwards + " swap=true", "maps");
}

TEST_F(Element, GivesTheCommandsMapsDepthAndOverlayWithACalibration) {
  play_noise(CV_8UC3);
  const Strings rig = calibration(kLens);
  match(rig + Strings{"--depth", folder_ / "depth", "--colour", folder_ / "colour"});
  const std::string text = video("bgr") + kElement + "calibration=" + rig[1];
  expect_files(text, "maps");
  expect_files(text + " output=depth", "depth");
  expect_files(text + " output=colour", "colour");

  // A folder's overlays share a scale of their own, so these are compared with a video's.
  Recorder recorder(folder_ / "clip.pnm");
  for (int i = 0; i < kPairs; ++i) {
    const cv::Mat left = image("left", i), right = image("right", i);
    CapturedPair pair = {};
    pair.left = input_of(left);
    pair.right = input_of(right);
    pair.time_ns = i;
    recorder.write(pair);
  }
  recorder.finish();
  const Outcome outcome =
      run_cstereo(Strings{"match", folder_ / "clip.pnm", "-o", folder_ / "clip", "--overlay",
                          folder_ / "overlay", "--disparities", "16"} +
                  rig);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::vector<cv::Mat> overlays = Flow(text + " output=overlay").finish();
  ASSERT_EQ(overlays.size(), kPairs);
  for (int i = 0; i < kPairs; ++i) {
    EXPECT_TRUE(same_matrix(overlays[i], read_image(folder_ / cv::format("overlay/%06d.png", i))));
  }
}

TEST_F(Element, GivesTheColoursOfEveryYuvFormat) {
  const std::string source =
      pattern("format=RGB,width=96,height=32", "pattern=solid-color foreground-color=0xffc86428");
  Strings forms = {"format=I420,colorimetry=1:4:0:0 ! jpegenc ! jpegdec",
                   "format=NV12,colorimetry=bt709"};
  for (const std::string format :
       {"YUY2", "YVYU", "UYVY", "YV12", "NV21", "NV16", "Y41B", "Y42B", "Y444"}) {
    forms.push_back("format=" + format);
  }
  for (const std::string& form : forms) {
    std::string text = source + " ! videoconvert ! video/x-raw,";
    text.append(form).append(kElement).append("output=colour swap=true");
    const cv::Mat colour = Flow(text).finish().at(0);
    EXPECT_LE(cv::norm(colour, cv::Mat(32, 48, CV_8UC3, cv::Scalar(40, 100, 200)), cv::NORM_INF), 3)
        << form;
  }
}

TEST_F(Element, AddsItsOwnTimeToTheLatency) {
  play_noise(CV_16UC1);
  Flow flow(feeder_ + " is-live=true min-latency=7 max-latency=9" + kElement);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));  // So a frame of time 0 is late.
  ASSERT_FALSE(flow.feed(frame(0), 0).empty());
  GstQuery* const query = gst_query_new_latency();
  GstClockTime least = 0, most = 0;
  EXPECT_TRUE(gst_element_query(flow.element("stereo"), query));
  gst_query_parse_latency(query, nullptr, &least, &most);
  gst_query_unref(query);
  EXPECT_GT(least, 7u);
  EXPECT_EQ(most, least + 2);
}

// A paused sink holds on to its first frame, as one that synchronises does until that is due.
TEST_F(Element, MatchesOnWhileItsSinkWaitsAndGoesOnAfterASeek) {
  const capture::MediaPipeline pipeline(
      "videotestsrc num-buffers=9 ! video/x-raw,format=GRAY8,width=96,height=32,framerate=10/1" +
      std::string(kElement) + " ! appsink name=sink sync=false");
  const Owned<GstPad> input = capture::pad_of(pipeline.element("stereo"), "sink");
  const auto reaches = [&](gint64 time) {
    for (int tries = 0; tries < 60000; ++tries) {
      gint64 position = -1;
      if (gst_pad_query_position(input.get(), GST_FORMAT_TIME, &position) && position == time) {
        return true;
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return false;
  };
  gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);
  gst_element_get_state(pipeline.get(), nullptr, nullptr, 60 * GST_SECOND);
  ASSERT_TRUE(reaches(200 * GST_MSECOND));

  // The sink's latency now spans three frames, and a fourth waits to be sent.
  gst_element_send_event(pipeline.get(), gst_event_new_latency(250 * GST_MSECOND));
  ASSERT_TRUE(
      gst_element_seek_simple(pipeline.get(), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SECOND));
  ASSERT_TRUE(reaches(1400 * GST_MSECOND));
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  for (GstClockTime time = GST_SECOND; time < 1300 * GST_MSECOND; time += 100 * GST_MSECOND) {
    const Owned<GstSample> sample(gst_app_sink_pull_sample(GST_APP_SINK(pipeline.element("sink"))));
    ASSERT_NE(sample, nullptr);
    GstBuffer* const buffer = gst_sample_get_buffer(sample.get());
    EXPECT_EQ(GST_BUFFER_PTS(buffer), time);
    EXPECT_EQ(GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_DISCONT) != 0, time == GST_SECOND);
  }
}

TEST_F(Element, TellsOfARefusalOfItsLastFrame) {
  capture::MediaPipeline unlinked(
      "videotestsrc num-buffers=1 ! video/x-raw,format=GRAY8,width=96,height=32" +
      std::string(kElement));
  unlinked.set_state(GST_STATE_PLAYING);
  const auto read_messages = [&] {
    for (int i = 0; i < 60; ++i) unlinked.wait_for_end(std::chrono::seconds(1));
  };
  EXPECT_TRUE(contains(error_of(read_messages), "not-linked"));
}

TEST(Latency, RisesAtOnceAndSettlesJustAboveTheUsualSlowFrame) {
  constexpr GstClockTime kMs = GST_MSECOND;
  gst::Latency latency;
  EXPECT_TRUE(latency.follow(320 * kMs));
  EXPECT_EQ(latency.declared(), 360 * kMs);
  int changes = 0;
  for (int i = 1; i < 600; ++i)
    changes += latency.follow((i % 50 == 0 ? 90 : 16 - i % 3 / 2) * kMs);
  EXPECT_EQ(changes, 1);
  EXPECT_EQ(latency.declared(), 18 * kMs);
}

TEST_F(Element, TakesAFocalLengthAndABaselineForACalibration) {
  play_noise(CV_8UC3);
  match({"--focal", "150", "--baseline", "0.12", "--depth", folder_ / "depth"});
  expect_files(video("bgr") + kElement + "focal=150 baseline=0.12 output=depth", "depth");
  EXPECT_TRUE(contains(error_of([&] { Flow(video("bgr") + kElement + "focal=150").finish(); }),
                       "focal needs baseline"));
}

TEST_F(Element, CalibratesItselfUnlessToldNotTo) {
  const ImagePair sample =
      read_pair({source_path("data/sample/left.png"), source_path("data/sample/right.png")});
  cv::Mat both;
  cv::hconcat(sample.left.rowRange(2, 202), sample.right.rowRange(0, 200), both);
  const std::string format = both.channels() == 1 ? "GRAY8" : "BGR";
  for (const bool on : {true, false}) {
    Flow flow("appsrc name=source format=time caps=video/x-raw,format=" + format +
              ",width=1280,height=200,framerate=30/1" + kElement +
              "disparities=64 roi=300,100,32,16 health-check=false" +
              (on ? "" : " self-calibrate=false"));
    const cv::Mat first = flow.feed(both, 0);
    for (int i = 1; i < 36; ++i) flow.feed(both, i * GST_MSECOND);
    EXPECT_EQ(same_matrix(flow.feed(both, 36 * GST_MSECOND), first), !on);
    EXPECT_EQ(flow.warnings.find("self-calibration: the rows were") != std::string::npos, on);
    gboolean property = on ? FALSE : TRUE;
    g_object_get(flow.element("stereo"), "self-calibrate", &property, nullptr);
    EXPECT_EQ(property != FALSE, on);
  }
}

TEST_F(Element, LimitsMasksAndDecimatesDepthAsTheCommandDoes) {
  play_noise(CV_8UC3);
  const std::string mask = folder_ / "mask.png";
  write_image(mask, cv::Mat(noise_matrix(kWidth, kHeight, CV_8UC1) > 200));
  const Strings rig = calibration();
  match(rig + Strings{"--mask", mask, "--decimate", "2", "--max-depth", "2", "--depth",
                      folder_ / "depth"});
  EXPECT_EQ(image("depth", 0).size(), cv::Size(38, 20));
  expect_files(video("bgr") + kElement + "output=depth decimate=2 max-depth=2 mask=" + mask +
                   " calibration=" + rig[1],
               "depth");
}

TEST_F(Element, GivesTheCommandsMapsOnTheGpu) {
  SKIP_WITHOUT_GPU();
  play_noise(CV_8UC3);
  const Strings rig = calibration(kLens);
  match(rig + Strings{"--backend", "cpu", "--depth", folder_ / "depth"});
  const std::string text =
      video("bgr") + " ! cstereo backend=cuda disparities=16 calibration=" + rig[1];
  expect_files(text, "maps");
  expect_files(text + " output=depth", "depth");
}

TEST_F(Element, TakesASettingsFileUnderItsProperties) {
  play_noise(CV_16UC1);
  const std::string config = folder_.write(
      "settings.yaml", "preset: accurate\nmedian: false\nroi: [4, 4, 60, 30]\ndisparities: 99\n");
  match({"--config", config, "--median", "--temporal", "--p2", "40", "--uniqueness", "3"});
  expect_files(video("gray16-le") + kElement +
                   "median=true temporal=true p2=40 uniqueness=3 config=" + config,
               "maps");
}

TEST_F(Element, GivesNegativeDisparitiesAsRaw) {
  play_noise(CV_8UC1);
  Options options;
  options.min_disparity = -4;
  options.disparities = 16;
  Image<Disparity> map =
      Matcher(options).compute(input_of(image("left", 0)), input_of(image("right", 0)));
  EXPECT_TRUE(
      same_matrix(Flow(video("gray8") + kElement + "min-disparity=-4 output=raw").finish().at(0),
                  cv::Mat(kHeight, kWidth, CV_16UC1, map.view().data)));
}

TEST_F(Element, RunsUnderGstLaunch) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "gst-launch-1.0 cannot load a sanitized plug-in";
#endif
  play_noise(CV_8UC1);
  match({});
  write_image(folder_ / "pair.png", frame(0));
  const Outcome outcome =
      Process({"gst-launch-1.0", "--gst-plugin-load", CSTEREO_PLUGIN, "filesrc",
               "location=" + folder_ / "pair.png", "!", "pngdec", "!", "cstereo", "disparities=16",
               "!", "filesink", "location=" + folder_ / "map"})
          .wait();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  std::string bytes = contents_of(folder_ / "map");
  const std::size_t pitch = GST_ROUND_UP_4(2 * kWidth);
  ASSERT_EQ(bytes.size(), pitch * kHeight);
  EXPECT_TRUE(same_matrix(cv::Mat(kHeight, kWidth, CV_16UC1, &bytes[0], pitch), image("maps", 0)));
}

TEST_F(Element, KeepsTimesAndFollowsAChangeOfSize) {
  const std::string caps = "format=NV12,framerate=25/1,height=20,width=";
  const auto clips = pattern(caps + "80", "timestamp-offset=7000000") + " ! c. " +
                     pattern(caps + "122") + " ! c. concat name=c";
  Flow stream(clips + kElement + "output=overlay");
  const std::vector<cv::Mat> frames = stream.finish();
  EXPECT_EQ(stream.stamps, (Strings{"7+40/40", "47+40/40", "0+40/40", "40+40/40"}));
  EXPECT_EQ(frames.at(1).size(), cv::Size(40, 20));
  EXPECT_EQ(frames.at(2).size(), cv::Size(61, 20));
}

TEST_F(Element, NegotiatesSizesBothWays) {
  const std::string any = pattern("format=GRAY8") + kElement,
                    wanted = " ! video/x-raw,width=50,height=30";
  EXPECT_EQ(size_from(any + wanted), cv::Size(50, 30));
  EXPECT_EQ(size_from(any + "layout=top-bottom" + wanted), cv::Size(50, 30));
  EXPECT_EQ(size_from(any + " ! video/x-raw,width=[8,20],height=9"), cv::Size(20, 9));
  const std::string large = pattern("format=GRAY8,width=300,height=80") + kElement;
  EXPECT_TRUE(contains(error_of([&] { size_from(large + wanted); }), "could not link"));

  const std::string calibrated = large + "calibration=" + calibration(kLens)[1];
  Flow resized(calibrated);
  EXPECT_EQ(resized.finish().at(0).size(), cv::Size(150, 80));
  EXPECT_TRUE(contains(resized.warnings, "150x80"));
  EXPECT_TRUE(contains(error_of([&] { size_from(calibrated + wanted); }), "not-negotiated"));
}

TEST_F(Element, TakesNewSettingsWhilePlayingAndOutlastsWrongOnes) {
  play_noise(CV_16UC1);
  match({"--no-subpixel"});
  Flow stream(feeder_ + kElement);
  EXPECT_FALSE(same_matrix(stream.feed(frame(0), 0), image("maps", 0)));
  g_object_set(stream.element("stereo"), "subpixel", FALSE, nullptr);
  EXPECT_TRUE(same_matrix(stream.feed(frame(1), 1), image("maps", 1)));
  g_object_set(stream.element("stereo"), "disparities", 900, "layout", 1, nullptr);
  EXPECT_TRUE(same_matrix(stream.feed(frame(2), 2), image("maps", 2)));
  EXPECT_TRUE(contains(stream.warnings, "layout cannot change"));
  EXPECT_TRUE(contains(stream.warnings, "disparities is 900"));
  gboolean subpixel = TRUE;
  int layout = -1;
  g_object_get(stream.element("stereo"), "subpixel", &subpixel, "layout", &layout, nullptr);
  EXPECT_FALSE(subpixel);
  EXPECT_EQ(layout, 0);
}

TEST_F(Element, ForgetsEarlierFramesAfterAJumpInTime) {
  play_noise(CV_16UC1);
  match({});
  // The left image never changes, as a frozen camera's would not.
  Flow stream(feeder_ + kElement + "temporal=true health-check=false");
  // The same scene, half a pixel nearer: close enough for the filter to blend with.
  cv::Mat nearer = frame(0);
  const cv::Mat right = image("right", 0);
  cv::addWeighted(right.colRange(0, kWidth - 1), 0.5, right.colRange(1, kWidth), 0.5, 0,
                  nearer.colRange(kWidth, 2 * kWidth - 1));
  const auto forgets = [&](GstClockTime before, GstClockTime after) {
    stream.feed(nearer, before);
    return same_matrix(stream.feed(frame(0), after), image("maps", 0));
  };
  EXPECT_FALSE(forgets(0, GST_SECOND / 30));
  EXPECT_TRUE(forgets(GST_SECOND / 15, 5 * GST_SECOND));
  EXPECT_TRUE(forgets(5 * GST_SECOND + 1, GST_SECOND));
}

TEST_F(Element, HasAPropertyForEachOption) {
  Flow stream(feeder_ + kElement + "roi=1,2,30,20 engine=staged opacity=0.25");
  GObject* element = G_OBJECT(stream.element("stereo"));
  for (const OptionRow& row : option_table()) {
    EXPECT_NE(g_object_class_find_property(G_OBJECT_GET_CLASS(element), row.flag.c_str()), nullptr)
        << row.flag;
  }
  int engine = 0, p1 = 0, backend = 0;
  double opacity = 0;
  g_object_get(element, "engine", &engine, "p1", &p1, "backend", &backend, "opacity", &opacity,
               nullptr);
  EXPECT_EQ((std::vector<int>{engine, p1, backend}), (std::vector<int>{1, kFromPreset, 1}));
  EXPECT_EQ(opacity, 0.25);
  play_noise(CV_16UC1);
  match({"--roi", "1,2,30,20"});
  EXPECT_TRUE(same_matrix(stream.feed(frame(0), 0), image("maps", 0)));
}

TEST_F(Element, WarnsOfMisalignedRows) {
  const cv::Mat scene = noise_matrix(200, 100, CV_8UC1);
  cv::Mat both;
  cv::hconcat(scene({10, 10, 160, 80}), scene({15, 7, 160, 80}), both);
  const std::string source =
      "appsrc name=source format=time "
      "caps=video/x-raw,format=GRAY8,width=320,height=80,framerate=30/1";
  const auto warnings_with = [&](const char* properties) {
    Flow stream(source + kElement + properties);
    stream.feed(both, 0);
    gst_app_src_end_of_stream(GST_APP_SRC(stream.element("source")));
    stream.finish();
    return stream.warnings;
  };
  EXPECT_TRUE(contains(warnings_with(""), "px lower than the left"));
  EXPECT_EQ(warnings_with("health-check=false"), "");
}

TEST_F(Element, PutsWhatIsWrongOnTheBus) {
  const std::string good = pattern("format=GRAY8,width=96,height=32") + kElement;
  const std::pair<std::string, const char*> cases[] = {
      {good + "p1=900", "p1 is 900"},
      {good + "min-disparity=-4", "use output=raw"},
      {good + "output=depth", "needs a calibration"},
      {good + "config=" + folder_.write("s.yaml", "presett: fast\n"), "the settings are preset"},
      {good + "calibration=" + folder_ / "absent.yaml", "absent.yaml"},
      {good + "calibration=" + calibration()[1], "48x32"},
      {pattern("format=GRAY8,width=33,height=9") + kElement, "33x9, and an odd width"},
      {pattern("format=BGR") + kElement + "layout=interleaved", "labelled YUY2"},
      {"fakesrc sizetype=fixed sizemax=99 ! video/x-raw,format=GRAY8,width=96,height=32,"
       "framerate=1/1" +
           std::string(kElement),
       "does not hold the image"},
  };
  for (const auto& wrong : cases) {
    EXPECT_TRUE(contains(error_of([&] { size_from(wrong.first); }), wrong.second));
  }
}

}  // namespace
}  // namespace test
}  // namespace cstereo
