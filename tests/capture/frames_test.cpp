// Every layout and format through real pipelines, and through a recording.
#include <cstdio>
#include <cstring>

#include "cstereo/recorder.h"
#include "lib/capture/media_pipeline.h"
#include "lib/capture/video_frame.h"
#include "tests/capture/sources.h"

namespace cstereo {
namespace test {
namespace {

constexpr int kWidth = 37, kHeight = 11, kFrames = 3;

struct Format {
  const char* name;   // As rawvideoparse spells it.
  const char* pixel;  // A letter a byte: grey or the high byte of it, red, green, blue, or other.
  int planes;
  bool in_place;  // Read without conversion, so the pitch survives.
};

const Format kFormats[] = {
    {"gray8", "y", 1, true},   {"gray16-le", "-y", 1, true}, {"yuy2", "y-", 1, true},
    {"uyvy", "-y", 1, true},   {"nv12", "y", 2, true},       {"i420", "y", 3, true},
    {"bgr", "bgr", 1, true},   {"rgb", "rgb", 1, true},      {"bgrx", "bgr-", 1, true},
    {"rgba", "rgb-", 1, true}, {"xrgb", "-rgb", 1, false},   {"gray16-be", "y-", 1, false},
};

int sample(char channel, int camera, int frame, int x, int y) {
  return (channel * 29 + camera * 101 + frame * 17 + x * 5 + y * 11 + x * y) % 256;
}

std::vector<std::uint8_t> expected_grey(const Format& format, int camera, int frame) {
  std::vector<std::uint8_t> grey;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      const auto at = [&](char channel) { return sample(channel, camera, frame, x, y); };
      const int luma = (9798 * at('r') + 19235 * at('g') + 3735 * at('b') + 16384) >> 15;
      grey.push_back(std::strchr(format.pixel, 'y') ? at('y') : luma);
    }
  }
  return grey;
}

// Frames in a file, with rows padded past any alignment that GStreamer would choose.
class RawVideo {
 public:
  RawVideo(const Format& format, int width, int height)
      : format_(format),
        pixel_bytes_(std::strlen(format.pixel)),
        width_(width),
        height_(height),
        pitch_(width * pixel_bytes_ + 22),
        frame_bytes_(pitch_ * height * format.planes),
        bytes_(frame_bytes_ * kFrames, '\x55') {}

  // Draws one camera's images at (left, top), with `channels` as the bytes of each pixel.
  void draw(int camera, int left, int top, const std::string& channels) {
    for (int frame = 0; frame < kFrames; ++frame) {
      for (int y = 0; y < kHeight; ++y) {
        char* row = &bytes_[frame * frame_bytes_ + (top + y) * pitch_ + left * pixel_bytes_];
        for (std::size_t i = 0; i < kWidth * channels.size(); ++i) {
          const char channel = channels[i % channels.size()];
          if (channel != ' ') row[i] = sample(channel, camera, frame, i / channels.size(), y);
        }
      }
    }
  }

  std::string pipeline(const TempFolder& folder, const std::string& name) const {
    const auto number = [](int value) { return std::to_string(value); };
    std::string strides = number(pitch_), offsets = "0";
    for (int plane = 1; plane < format_.planes; ++plane) {
      strides += "," + number(pitch_);
      offsets += "," + number(plane * pitch_ * height_);
    }
    return "filesrc location=" + folder.write(name, bytes_) +
           " ! rawvideoparse format=" + format_.name + " width=" + number(width_) +
           " height=" + number(height_) + " frame-size=" + number(frame_bytes_) +
           " plane-strides=<" + strides + "> plane-offsets=<" + offsets + ">";
  }

  std::size_t pitch() const { return pitch_; }

 private:
  Format format_;
  int pixel_bytes_, width_, height_, pitch_, frame_bytes_;
  std::string bytes_;
};

void expect_pixels(const std::vector<CapturedPair>& pairs, const Format& left,
                   const Format& right) {
  ASSERT_EQ(pairs.size(), kFrames);
  for (int frame = 0; frame < kFrames; ++frame) {
    EXPECT_EQ(pairs[frame].left.width, kWidth);
    EXPECT_EQ(grey_of(pairs[frame].left), expected_grey(left, 0, frame));
    EXPECT_EQ(grey_of(pairs[frame].right), expected_grey(right, 1, frame));
    EXPECT_EQ(pairs[frame].time_ns, frame * 40000000);
    EXPECT_EQ(pairs[frame].after_cut, frame == 0);
  }
}

std::string record(const std::vector<CapturedPair>& pairs, const std::string& path) {
  Recorder recorder(path);
  for (const CapturedPair& pair : pairs) recorder.write(pair);
  recorder.finish();
  return path;
}

// The pairs are looked at after their Capture has gone, and again after a replay.
void expect_captured(const CaptureOptions& options, const Format& left, const Format& right,
                     std::size_t pitch) {
  const std::vector<CapturedPair> pairs = Listener(options).read_all();
  expect_pixels(pairs, left, right);
  if (left.in_place) {
    EXPECT_EQ(pairs.at(0).left.pitch_bytes, pitch);
  }
  const TempFolder folder;
  const std::string recording = record(pairs, folder / "pairs");
  expect_pixels(Listener(from({recording}, options.layout)).read_all(), left, right);
}

void expect_every_format_splits(FrameLayout layout, int right_x, int right_y) {
  const TempFolder folder;
  for (const Format& format : kFormats) {
    SCOPED_TRACE(format.name);
    RawVideo video(format, right_x + kWidth, right_y + kHeight);
    video.draw(0, 0, 0, format.pixel);
    video.draw(1, right_x, right_y, format.pixel);
    expect_captured(from({video.pipeline(folder, "raw")}, layout), format, format, video.pitch());
  }
}

void expect_two_sources(const Format& left_format, const Format& right_format) {
  SCOPED_TRACE(left_format.name);
  const TempFolder folder;
  RawVideo left(left_format, kWidth, kHeight), right(right_format, kWidth, kHeight);
  left.draw(0, 0, 0, left_format.pixel);
  right.draw(1, 0, 0, right_format.pixel);
  expect_captured(from({left.pipeline(folder, "left"), right.pipeline(folder, "right")}),
                  left_format, right_format, left.pitch());
}

TEST(Frames, SideBySideInEveryFormat) {
  expect_every_format_splits(FrameLayout::SideBySide, kWidth, 0);
}

TEST(Frames, TopAndBottomInEveryFormat) {
  expect_every_format_splits(FrameLayout::TopBottom, 0, kHeight);
}

TEST(Frames, TwoSourcesInEveryFormatAndInUnlikeOnes) {
  for (const Format& format : kFormats) expect_two_sources(format, format);
  expect_two_sources(kFormats[3], kFormats[6]);
}

TEST(Frames, InterleavedBytesUnderEveryLabel) {
  const TempFolder folder;
  for (const Format& label : {kFormats[0], kFormats[1], kFormats[2], kFormats[3]}) {
    SCOPED_TRACE(label.name);
    RawVideo video(label, kWidth * 2 / std::strlen(label.pixel), kHeight);
    video.draw(0, 0, 0, "y ");
    video.draw(1, 0, 0, " y");
    expect_captured(from({video.pipeline(folder, "raw")}, FrameLayout::Interleaved), label, label,
                    video.pitch());
  }
}

TEST(Frames, MotionJpegFromAPipelineAndFromAnOddlyNamedFile) {
  const TempFolder folder;
  const std::string jpeg =
      "videotestsrc num-buffers=3 pattern=solid-color foreground-color=0xffffffff ! "
      "video/x-raw,format=I420,width=42,height=16 ! videobox right=-32 ! jpegenc quality=100";
  run_pipeline(jpeg + " ! avimux ! filesink location=" + folder / "plain");
  const std::string odd_name = folder / "my \"clip\" ! fakesink a=b 'é'\\.AVI";
  ASSERT_EQ(std::rename((folder / "plain").c_str(), odd_name.c_str()), 0);
  for (const std::string& source : {jpeg, odd_name}) {
    const std::vector<CapturedPair> pairs = Listener(from({source})).read_all();
    ASSERT_EQ(pairs.size(), 3u);
    ASSERT_EQ(pairs[2].right.width, 37);
    EXPECT_NEAR(grey_of(pairs[2].left)[8 * 37 + 20], 235, 2);
    EXPECT_NEAR(grey_of(pairs[2].right)[8 * 37 + 1], 235, 2);
    EXPECT_NEAR(grey_of(pairs[2].right)[8 * 37 + 20], 16, 2);
  }
}

// A plane of one colour, whose brightness rises evenly to the right and downward.
void expect_bayer_read(const std::string& order, const std::string& depth) {
  SCOPED_TRACE(order + depth);
  constexpr int kColumns = 22, kRows = 6;
  const int scale = depth.empty() ? 1 : 4, bytes = depth.empty() ? 1 : 2, pitch = 64;
  std::string mosaic(pitch * kRows, '\xff');
  for (int y = 0; y < kRows; ++y) {
    for (int x = 0; x < kColumns; ++x) {
      const char colour = order[y % 2 * 2 + x % 2];
      const int value = scale * ((colour == 'r' ? 120 : colour == 'g' ? 60 : 0) + 2 * x + 4 * y);
      char* pixel = &mosaic[y * pitch + x * bytes];
      const bool big_endian = depth.find("be") != std::string::npos;
      pixel[big_endian] = static_cast<char>(value);
      if (bytes == 2) pixel[!big_endian] = static_cast<char>(value >> 8);
    }
  }
  const TempFolder folder;
  const std::string source =
      "filesrc blocksize=384 location=" + folder.write("raw", mosaic) +
      " ! queue ! video/x-bayer,width=22,height=6,framerate=30/1,format=" + order + depth;
  const CapturedPair pair = Listener(from({source})).read_all().at(0);
  ASSERT_EQ(pair.right.format, depth.empty() ? PixelFormat::Grey8 : PixelFormat::Grey16);
  ASSERT_EQ(pair.right.width, 11);
  for (int y = 1; y < kRows - 1; ++y) {
    for (int x = 0; x < 10; ++x) {
      const void* pixel = pair.right.crop({x, y, 1, 1}).data;
      const int grey = bytes == 1 ? *static_cast<const std::uint8_t*>(pixel)
                                  : *static_cast<const std::uint16_t*>(pixel);
      ASSERT_EQ(grey, scale * (60 + 2 * (x + 11) + 4 * y)) << x << ", " << y;
    }
  }
}

TEST(Frames, BayerMosaicsBecomeGreyWithNoPatternOrShift) {
  for (const char* order : {"rggb", "bggr", "grbg", "gbrg"}) {
    for (const char* depth : {"", "10le", "12be"}) expect_bayer_read(order, depth);
  }
}

TEST(Frames, ThoseThatAreTooLargeOrTooShortAreNamed) {
  EXPECT_TRUE(contains(
      capture_error(
          from({"videotestsrc is-live=true ! video/x-raw,format=GRAY8,width=40000,height=4"})),
      "its frames are 40000x4, but each side of an image must be at most 16384"));
  const std::string bayer =
      "fakesrc sizetype=fixed sizemax=64 num-buffers=1 ! queue ! "
      "video/x-bayer,width=16,height=8,framerate=1/1,format=";
  EXPECT_TRUE(contains(capture_error(from({bayer + "rggb"})), "does not hold the image"));
  EXPECT_TRUE(contains(capture_error(from({bayer + "rggb10p"})), "'rggb10p' cannot be read"));
}

TEST(Frames, APipelineMayBringItsOwnAppsink) {
  const std::string source =
      test_pattern("num-buffers=4", " ! appsink name=\"a ! appsink\" drop=1");
  EXPECT_EQ(Listener(from({source})).read_all().size(), 4u);
}

TEST(Frames, StridesThatOverrunTheirBufferAreRefused) {
  gst_init(nullptr, nullptr);
  GstVideoInfo info;
  gst_video_info_init(&info);
  gst_video_info_set_format(&info, GST_VIDEO_FORMAT_GRAY8, 8, 4);
  const capture::Owned<GstBuffer> buffer = capture::new_buffer(38);
  GstVideoMeta* meta = gst_buffer_add_video_meta(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE,
                                                 GST_VIDEO_FORMAT_GRAY8, 8, 4);
  for (const int stride : {-8, 7, 8, 10, 11}) {
    meta->stride[0] = stride;
    const std::string error =
        error_of([&] { capture::map_buffer(buffer.get(), info, GST_MAP_READ); });
    EXPECT_EQ(error == "no error", stride == 8 || stride == 10) << stride;
  }
}

TEST(Frames, ThoseThatFitNoLayoutAreNamed) {
  const std::string odd = "videotestsrc ! video/x-raw,format=I420,width=33,height=9";
  EXPECT_TRUE(contains(capture_error(from({odd})), "33x9, and an odd width"));
  EXPECT_TRUE(contains(capture_error(from({odd}, FrameLayout::TopBottom)), "an odd height"));
  EXPECT_TRUE(contains(capture_error(from({odd}, FrameLayout::Interleaved)), "labelled YUY2"));
  EXPECT_EQ(capture_error(from({odd, test_pattern("")})),
            "the left frames are 33x9, but the right are 38x10");
}

// Version 1 as it is documented, which every later release must read.
const std::string kStoredPair =
    "P5\n# cstereo-recording 1 time_ns=0 skew_ns=-5 cut=1\n2 1\n65535\n\x01\x02\x03\x04";

TEST(Recording, KeepsAllSixteenBitsInTheDocumentedForm) {
  const TempFolder folder;
  std::vector<CapturedPair> pairs = Listener(from({folder.write("old", kStoredPair)})).read_all();
  ASSERT_EQ(pairs.size(), 1u);
  EXPECT_EQ(*static_cast<const std::uint16_t*>(pairs[0].left.data), 0x0102);
  EXPECT_EQ(*static_cast<const std::uint16_t*>(pairs[0].right.data), 0x0304);
  pairs[0].skew_ns = -5;
  EXPECT_EQ(pairs[0].capture_time_ns, 0);
  pairs[0].capture_time_ns = 1800000000123456789;
  EXPECT_EQ(contents_of(record(pairs, folder / "new")),
            "P5\n# cstereo-recording 2 time_ns=0 skew_ns=-5 cut=1 "
            "capture_time_ns=1800000000123456789\n2 1\n65535\n\x01\x02\x03\x04");
  EXPECT_TRUE(contains(error_of([&] { record(pairs, folder / "new"); }), "never replaces"));
}

TEST(Recording, TakesTimesSince1970) {
  const TempFolder folder;
  auto pairs = Listener(from({folder.write("old", kStoredPair + kStoredPair)})).read_all();
  pairs.at(0).time_ns = 1800000000000000000;
  pairs.at(1).time_ns = pairs[0].time_ns + 40000000;
  EXPECT_EQ(Listener(from({record(pairs, folder / "new")})).read_all().at(1).time_ns, 40000000);
}

TEST(Recording, TwoRecordersNeverShareAFile) {
  const TempFolder folder;
  const CapturedPair pair = Listener(from({folder.write("old", kStoredPair)})).read_all().at(0);
  Recorder first(folder / "new"), second(folder / "new");
  first.write(pair);
  EXPECT_TRUE(contains(error_of([&] { second.write(pair); }), "being recorded already"));
  EXPECT_EQ(Listener(from({folder / "new"})).read_all().size(), 1u);
}

TEST(Recording, CutAnywhereReplaysItsWholePairs) {
  const TempFolder folder;
  std::vector<std::string> tails = {std::string(300, '\0')};
  for (std::size_t kept = 1; kept < kStoredPair.size(); kept += 4) {
    tails.push_back(kStoredPair.substr(0, kept));
  }
  tails.push_back(kStoredPair.substr(0, kStoredPair.size() - 1));
  const std::string two_pairs = kStoredPair + kStoredPair;
  for (const std::string& tail : tails) {
    Listener listener(from({folder.write("cut", two_pairs + tail)}));
    EXPECT_EQ(listener.read_all().size(), 2u);
    EXPECT_TRUE(contains(listener.notices, "cut short"));
  }
}

TEST(Recording, DamageAndNewerVersionsAreNamed) {
  const TempFolder folder;
  const auto error_for = [&](const std::string& bytes) {
    return capture_error(from({folder.write("bad", bytes)}));
  };
  EXPECT_TRUE(contains(error_for("P5\n# cstereo-recording 3 x\n1 1\n255\n"), "of version 3"));
  EXPECT_TRUE(
      contains(error_for("P5\n# cstereo-recording 2 time_ns=0 skew_ns=0 cut=1\n2 1\n255\nab"),
               "damaged after 0 pairs"));
  EXPECT_TRUE(contains(error_for(kStoredPair + std::string(300, 'x')), "damaged after 1 pairs"));
  EXPECT_TRUE(contains(
      error_for("P5\n# cstereo-recording 1 time_ns=0 skew_ns=0 cut=1\n999998 999999\n255\n"),
      "damaged after 0 pairs"));
}

}  // namespace
}  // namespace test
}  // namespace cstereo
