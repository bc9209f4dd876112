// The forms in which a Matcher takes and returns images, its life, and its refusals.
#include <cmath>
#include <thread>

#include "cstereo/option_table.h"
#include "tests/core/backends.h"
#include "tests/core/buffer.h"

namespace cstereo {
namespace test {
namespace {

constexpr int kWidth = 91, kHeight = 37;

Pair boxed(int width = kWidth, int height = kHeight) {
  return render(width, height, {wall(3.3), {Rect(40, 6, 30, 24), 12.6}});
}

// Where a format keeps its channels, counted in samples. A grey format has one.
struct Layout {
  PixelFormat format;
  int samples, red, green, blue;
};

// An image whose BT.601 luma is `image`. Its other bits, samples and padding are noise.
template <typename Sample>
Image<Sample> encode(const Image<std::uint8_t>& image, const Layout& layout, int bits) {
  const Image<std::uint8_t> junk = noise(kWidth * layout.samples + 5, kHeight, 3);
  Image<Sample> raw(junk.width(), kHeight);
  std::copy(junk.pixels().begin(), junk.pixels().end(), &raw(0, 0));
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      const auto set = [&](int channel, int value) {
        Sample& sample = raw(x * layout.samples + channel, y);
        sample = value << (bits - 8) | sample >> (16 - bits);
      };
      // These tints change the luma by under 0.05 of a level, unless the channels are mixed up.
      const int grey = image(x, y), tint = x % 3 - 1;
      set(layout.green, grey);
      if (layout.red == layout.green) continue;
      set(layout.red, grey + 8 * tint);
      set(layout.blue, grey - 21 * tint);
    }
  }
  return raw;
}

class Inputs : public MatcherTest {
 protected:
  template <typename Sample>
  void expect_grey_result(const Layout& layout, int bits) const {
    SCOPED_TRACE(::testing::Message()
                 << "format " << static_cast<int>(layout.format) << ", " << bits << " bits");
    const Pair pair = boxed();
    const Image<Sample> left = encode<Sample>(pair.left, layout, bits);
    const Image<Sample> right = encode<Sample>(pair.right, layout, bits);
    const Image<Disparity> wanted = match(pair);
    for (const Memory memory : memories()) {
      const PaddedImage<Sample> raw_left(left, memory), raw_right(right, memory, 2, 1);
      const auto input = [&](const ImageView<Sample>& view) {
        return InputImage(view.data, layout.format, kWidth, kHeight, view.pitch_bytes, memory);
      };
      const Result got = match_fully(input(raw_left.view()), input(raw_right.view()));
      EXPECT_TRUE(same(got.left.pixels(), pair.left.pixels()));
      EXPECT_TRUE(same(got.right.pixels(), pair.right.pixels()));
      EXPECT_TRUE(same(got.map.pixels(), wanted.pixels()));
    }
  }

  std::vector<Memory> memories() const {
    if (on_gpu()) return {Memory::Host, Memory::Device};
    return {Memory::Host};
  }
};

TEST_P(Inputs, EveryFormatGivesTheGreyResult) {
  for (const Layout& layout : {Layout{PixelFormat::Grey8, 1, 0, 0, 0},
                               {PixelFormat::Bgr8, 3, 2, 1, 0},
                               {PixelFormat::Rgb8, 3, 0, 1, 2},
                               {PixelFormat::Bgra8, 4, 2, 1, 0},
                               {PixelFormat::Rgba8, 4, 0, 1, 2},
                               {PixelFormat::Yuyv, 2, 0, 0, 0},
                               {PixelFormat::Uyvy, 2, 1, 1, 1}}) {
    expect_grey_result<std::uint8_t>(layout, 8);
  }
  for (const int bits : {8, 10, 12, 14, 16})
    expect_grey_result<std::uint16_t>({PixelFormat::Grey16, 1, 0, 0, 0}, bits);
  expect_grey_result<std::uint16_t>({PixelFormat::Bgr16, 3, 2, 1, 0}, 12);
  expect_grey_result<std::uint16_t>({PixelFormat::Rgb16, 3, 0, 1, 2}, 16);
  options_.input_bits = 11;
  expect_grey_result<std::uint16_t>({PixelFormat::Grey16, 1, 0, 0, 0}, 11);
}

TEST_P(Inputs, BothViewsMayLieInOneFrame) {
  const Pair pair = boxed();
  Image<std::uint8_t> beside(2 * kWidth, kHeight), interleaved(2 * kWidth, kHeight),
      stacked(kWidth, 2 * kHeight);
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      beside(x, y) = interleaved(2 * x, y) = stacked(x, y) = pair.left(x, y);
      beside(kWidth + x, y) = interleaved(2 * x + 1, y) = stacked(x, kHeight + y) =
          pair.right(x, y);
    }
  }
  const auto part = [](const InputImage& frame, int x, int y) {
    return frame.crop({x, y, kWidth, kHeight});
  };
  const auto bytes = [&](PixelFormat format) {
    return InputImage(&interleaved(0, 0), format, kWidth, kHeight);
  };
  const std::vector<Disparity> wanted = match(pair).pixels();
  Matcher matcher(options_);
  EXPECT_TRUE(same(matcher.compute(part(beside, 0, 0), part(beside, kWidth, 0)).pixels(), wanted));
  EXPECT_TRUE(
      same(matcher.compute(part(stacked, 0, 0), part(stacked, 0, kHeight)).pixels(), wanted));
  EXPECT_TRUE(
      same(matcher.compute(bytes(PixelFormat::Yuyv), bytes(PixelFormat::Uyvy)).pixels(), wanted));
  EXPECT_TRUE(same(matcher.compute(part(beside, kWidth, 0), part(beside, 0, 0)).pixels(),
                   match({pair.right, pair.left}).pixels()));
}

// The outputs start out poisoned, and the narrow image is narrower than the range.
TEST_P(Inputs, EveryOutputPixelIsWrittenAtAnyPitchAndNothingElse) {
  for (const int width : {kWidth, 19}) {
    const Pair pair = boxed(width);
    const Result wanted = match_fully(pair.left, pair.right);
    for (const Memory memory : memories()) {
      const PaddedImage<Disparity> map(width, kHeight, memory, 3, 1);
      const PaddedImage<std::uint8_t> confidence(width, kHeight, memory, 1, 3),
          left(width, kHeight, memory, 7), right(width, kHeight, Memory::Host, 2, 1);
      Outputs outputs(map.view());
      outputs.confidence = confidence.view();
      outputs.left = left.view();
      outputs.right = right.view();
      Matcher(options_).compute(pair.left, pair.right, outputs);
      EXPECT_TRUE(same(map.pixels(), wanted.map.pixels()));
      EXPECT_TRUE(same(confidence.pixels(), wanted.confidence.pixels()));
      EXPECT_TRUE(same(left.pixels(), pair.left.pixels()));
      EXPECT_TRUE(same(right.pixels(), pair.right.pixels()));
    }
  }
}

template <typename Position>
Image<SourcePoint> map_of(int width, int height, const Position& position) {
  Image<SourcePoint> map(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x)
      map(x, y) = position(static_cast<float>(x), static_cast<float>(y));
  }
  return map;
}

TEST_P(Inputs, MapsRectifyAndWhatTheyLackHasNoDepth) {
  const Pair raw = render(140, 70, {wall(4)});
  RectifyMaps maps = {140, 70,
                      map_of(120, 56,
                             [](float x, float y) {
                               return SourcePoint{x + 5.5F, y + 3};
                             }),
                      map_of(120, 56, [](float x, float y) {
                        return SourcePoint{x + 8, y + 3};
                      })};
  const SourcePoint nowhere[] = {{NAN, 9},    {9, NAN}, {INFINITY, 9}, {-0.6F, 9},
                                 {139.6F, 9}, {9, 70},  {9, -1e30F}};
  for (int y = 0; y < 56; ++y) {
    for (int x = 100; x < 120; ++x) maps.left(x, y) = nowhere[(x + y) % 7];
  }
  options_.rectification = std::make_shared<RectifyMaps>(maps);
  options_.fill_holes = true;
  const Result got = match_fully(raw.left, raw.right);
  for (int y = 0; y < 56; ++y) {
    for (int x = 0; x < 120; ++x) {
      ASSERT_EQ(got.left(x, y),
                x < 100 ? (raw.left(x + 5, y + 3) + raw.left(x + 6, y + 3) + 1) / 2 : 0);
      ASSERT_EQ(got.right(x, y), raw.right(x + 8, y + 3));
    }
  }
  EXPECT_GT(share_near(got.map, Rect(14, 0, 78, 56), 6.5), 0.97);
  EXPECT_EQ(valid_share(got.map, Rect(100, 0, 20, 56)), 0);
  EXPECT_EQ(error_of([&] { match(boxed()); }),
            "the images are 91x37, but the rectification is for 140x70");
}

TEST_P(Inputs, SizesMayChangeBetweenFrames) {
  options_.temporal = true;
  Matcher matcher(options_);
  for (const Pair& pair : {boxed(), boxed(130, 50), boxed(1, 1), boxed(kHeight, kWidth), boxed()}) {
    EXPECT_TRUE(same(matcher.compute(pair.left, pair.right).pixels(), match(pair).pixels()));
  }
}

TEST_P(Inputs, AMovedMatcherKeepsItsOptionsAndItsHistory) {
  options_.temporal = true;
  const Pair first = boxed(), second = render(kWidth, kHeight, {wall(3.6)});
  Matcher kept(options_), moved(options_), target;
  kept.compute(first.left, first.right);
  moved.compute(first.left, first.right);
  Matcher between(std::move(moved));
  target = std::move(between);
  const Image<Disparity> wanted = kept.compute(second.left, second.right);
  EXPECT_NE(wanted.pixels(), match(second).pixels());
  EXPECT_TRUE(same(target.compute(second.left, second.right).pixels(), wanted.pixels()));
}

TEST_P(Inputs, AnyCountOfThreadsAndASecondMatcherChangeNothing) {
  const Pair pair = boxed();
  const Image<Disparity> wanted = match(pair);
  for (const int threads : {1, 2, 3, 7, 64}) {
    options_.threads = threads;
    std::thread other([&] { EXPECT_TRUE(same(match(pair).pixels(), wanted.pixels())) << threads; });
    EXPECT_TRUE(same(match(pair).pixels(), wanted.pixels())) << threads;
    other.join();
  }
}

TEST_P(Inputs, BadViewsAreNamedAndTheMatcherStillWorks) {
  const Pair pair = boxed();
  const InputImage good = pair.left;
  Matcher matcher(options_);
  const auto refusal = [&](const InputImage& left, const InputImage& right,
                           const Outputs& outputs = {}) {
    return error_of([&] { matcher.compute(left, right, outputs); });
  };
  const Image<std::uint16_t> deep(kWidth + 1, kHeight);
  const auto deep_view = [&](std::size_t pitch) {
    return InputImage(deep.view().data, PixelFormat::Grey16, kWidth, kHeight, pitch);
  };
  const auto grey = [](const void* data, int width, std::size_t pitch) {
    return InputImage(data, PixelFormat::Grey8, width, kHeight, pitch);
  };
  EXPECT_EQ(refusal({}, good), "the left image is 0x0, but each side must be 1 to 16384");
  EXPECT_EQ(refusal(good, grey(good.data, 16385, 0)),
            "the right image is 16385x37, but each side must be 1 to 16384");
  EXPECT_EQ(refusal(grey(nullptr, kWidth, 0), good),
            "the left image has no pixels: its pointer is null");
  EXPECT_TRUE(contains(refusal(good, grey(good.data, kWidth, 90)),
                       "the right image has a pitch of 90 bytes, but needs 91 to "));
  EXPECT_TRUE(contains(refusal(good, grey(good.data, kWidth, 1U << 30)),
                       "has a pitch of 1073741824 bytes"));
  EXPECT_EQ(refusal(good, grey(good.data, 90, 0)),
            "the left image is 91x37, but the right is 90x37");
  EXPECT_EQ(refusal(good, deep_view(0)), "the left image is 8-bit, but the right is 16-bit");
  EXPECT_EQ(refusal(deep_view(183), deep_view(0)),
            "the left image needs an address and a pitch that are multiples of 2 bytes");
  EXPECT_EQ(refusal({good.data, static_cast<PixelFormat>(15), kWidth, kHeight, kWidth}, good),
            "pixel format 15 does not exist");

  Image<Disparity> small(9, 9);
  EXPECT_EQ(refusal(good, good, small), "the disparity output is 9x9, but must be 91x37");
  Image<std::uint8_t> narrow(90, kHeight);
  for (const auto& output :
       {std::make_pair("confidence", &Outputs::confidence), std::make_pair("left", &Outputs::left),
        std::make_pair("right", &Outputs::right)}) {
    Outputs outputs;
    outputs.*output.second = narrow;
    EXPECT_EQ(refusal(good, good, outputs),
              "the " + std::string(output.first) + " output is 90x37, but must be 91x37");
  }
  if (!on_gpu()) {
    EXPECT_EQ(error_of([&] { matcher.enqueue(good, good, {}, nullptr); }),
              "enqueue needs the cuda backend; with the cpu backend, call compute");
  }
  EXPECT_TRUE(same(matcher.compute(pair.left, pair.right).pixels(), match(pair).pixels()));
}

INSTANTIATE_TEST_SUITE_P(On, Inputs,
                         MatcherTest::flavours({Preset::Fast, Preset::Balanced, Preset::Accurate}),
                         MatcherTest::name_of);

TEST(RectificationOnGpu, GivesTheCpusPairBitForBit) {
  SKIP_WITHOUT_GPU();
  const auto twisted = [](float turn) {
    return map_of(103, 45, [turn](float x, float y) {
      return SourcePoint{0.97F * x + turn * y - 2.3F, 0.91F * y - turn * x + 1e-3F * x * x};
    });
  };
  Options options;
  options.rectification =
      std::make_shared<RectifyMaps>(RectifyMaps{kWidth, kHeight, twisted(0.07F), twisted(-0.03F)});
  const Image<std::uint8_t> colour = noise(3 * kWidth, 2 * kHeight, 8);
  const auto rectified = [&](Backend backend) {
    options.backend = backend;
    Image<std::uint8_t> both(103, 90);
    Outputs outputs;
    outputs.left = both.view().crop({0, 0, 103, 45});
    outputs.right = both.view().crop({0, 45, 103, 45});
    Matcher(options).compute({&colour(0, 0), PixelFormat::Bgr8, kWidth, kHeight},
                             {&colour(0, kHeight), PixelFormat::Bgr8, kWidth, kHeight}, outputs);
    return both.pixels();
  };
  EXPECT_TRUE(same(rectified(Backend::Cuda), rectified(Backend::Cpu)));
}

TEST(Refusals, NameTheFieldItsValueAndItsRange) {
  const struct {
    int Options::*field;
    int value;
    const char* message;
  } cases[] = {
      {&Options::disparities, -1, "disparities is -1, but must be 1 to 512"},
      {&Options::disparities, 513, "disparities is 513, but must be 1 to 512"},
      {&Options::min_disparity, -2048, "min_disparity is -2048, but must be -2047 to 1920"},
      {&Options::min_disparity, 1921, "min_disparity is 1921, but must be -2047 to 1920"},
      {&Options::input_bits, 7, "input_bits is 7, but must be 8 to 16"},
      {&Options::threads, -1, "threads is -1, but must be 0 to 1024"},
      {&Options::paths, 5, "paths is 5, but must be 4 or 8"},
      {&Options::p1, -2, "p1 is -2, but must be 0 to 255"},
      {&Options::p1, 51, "p1 is 51, but must be at most p2, which is 50"},
      {&Options::p2, 256, "p2 is 256, but must be 0 to 255"},
      {&Options::uniqueness_percent, 101, "uniqueness_percent is 101, but must be 0 to 100"},
      {&Options::speckle_size, -2, "speckle_size is -2, but must be 0 to 268435456"},
      {&Options::min_confidence, 256, "min_confidence is 256, but must be 0 to 255"}};
  for (const auto& bad : cases) {
    Options options;
    options.p2 = 50;
    options.disparities = 128;
    options.*bad.field = bad.value;
    EXPECT_EQ(error_of([&] { validate(options); }), bad.message);
    EXPECT_THROW(Matcher{options}, OptionError);
  }
  Options options;
  EXPECT_EQ(error_of([&] { option_row("preset").set(options, "best"); }),
            "preset is 'best', but must be fast, balanced or accurate");
  EXPECT_EQ(error_of([&] { option_row("backend").set(options, "gpu"); }),
            "backend is 'gpu', but must be auto, cpu or cuda");
}

TEST(Refusals, CoverChoicesTheRoiTheMapsAndDeviceViewsOnTheCpu) {
  const Pair pair = boxed();
  InputImage right = pair.right;
  const auto refusal = [&](const std::function<void(Options&)>& change) {
    Options options;
    options.backend = Backend::Cpu;
    change(options);
    return error_of([&] { Matcher(options).compute(pair.left, right); });
  };
  EXPECT_EQ(refusal([](Options& o) { o.preset = static_cast<Preset>(3); }),
            "preset is 3, but must be 0 to 2");
  EXPECT_EQ(refusal([](Options& o) { o.backend = static_cast<Backend>(3); }),
            "backend is 3, but must be 0 to 2");
  const auto fast = [&](int Options::*field, int value) {
    return refusal([&](Options& o) {
      o.preset = Preset::Fast;
      o.*field = value;
    });
  };
  EXPECT_EQ(fast(&Options::paths, 8), "paths is 8, but must be 4 with the fast preset");
  EXPECT_EQ(fast(&Options::p1, 86), "p1 is 86, but must be at most 85 with the fast preset");
  EXPECT_EQ(fast(&Options::p2, 86), "p2 is 86, but must be at most 85 with the fast preset");
  const auto roi = [&](const Rect& area) { return refusal([&](Options& o) { o.roi = area; }); };
  EXPECT_EQ(roi({-1, 0, 9, 9}), "roi.x is -1, but must be 0 to 16383");
  EXPECT_EQ(roi({0, -1, 9, 9}), "roi.y is -1, but must be 0 to 16383");
  EXPECT_EQ(roi({1, 1, 0, 9}), "roi.width is 0, but must be 1 to 16384");
  EXPECT_EQ(roi({1, 1, 9, 0}), "roi.height is 0, but must be 1 to 16384");
  EXPECT_EQ(roi({83, 0, 9, 9}), "roi reaches 92x9, but the image is only 91x37");
  const auto maps = [&](const RectifyMaps& given) {
    return refusal([&](Options& o) { o.rectification = std::make_shared<RectifyMaps>(given); });
  };
  EXPECT_EQ(maps({0, 9, {}, {}}), "rectification.source_width is 0, but must be 1 to 16384");
  EXPECT_EQ(maps({9, 0, {}, {}}), "rectification.source_height is 0, but must be 1 to 16384");
  EXPECT_EQ(maps({9, 9, {0, 4}, {}}), "rectification.left's width is 0, but must be 1 to 16384");
  EXPECT_EQ(maps({9, 9, {4, 0}, {}}), "rectification.left's height is 0, but must be 1 to 16384");
  EXPECT_EQ(maps({9, 9, {4, 4}, {4, 5}}),
            "rectification.left is 4x4, but rectification.right is 4x5");
  right.memory = Memory::Device;
  EXPECT_EQ(refusal([](Options&) {}), "the right image is on the device, but the backend is cpu");
}

}  // namespace
}  // namespace test
}  // namespace cstereo
