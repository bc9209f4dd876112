// A Frame's overlay, against the rule applied pixel by pixel.
#include <cmath>

#include "cstereo/pipeline.h"
#include "lib/pipeline/overlay/colour_scale.h"
#include "tests/core/backends.h"
#include "tests/core/buffer.h"

namespace cstereo {
namespace test {
namespace {

constexpr unsigned kWithSources = Frame::kOverlay | Frame::kDisparity | Frame::kColour;

OverlayStyle style_of(int width, int height, double far_px = 0, double near_px = 0,
                      double opacity = -1, bool map_only = false) {
  OverlayStyle style;
  style.width = width;
  style.height = height;
  style.far_px = far_px;
  style.near_px = near_px;
  style.opacity = opacity;
  style.map_only = map_only;
  return style;
}

std::vector<std::uint8_t> bytes_of(const ImageView<const BgrPixel>& picture) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(picture.data);
  return {first, first + picture.pitch_bytes * picture.height};
}

std::vector<std::uint8_t> plain_overlay(const Frame& frame) {
  const OverlayStyle& style = frame.overlay_style;
  const auto columns = rules::Scaling::between(frame.colour.width, style.width);
  const auto rows = rules::Scaling::between(frame.colour.height, style.height);
  const auto level_at = [&](int u, int v, std::uint8_t BgrPixel::*channel) {
    const auto along = [&](int y) {
      return frame.colour(u / 256, y).*channel * (256 - u % 256) +
             frame.colour((u + 255) / 256, y).*channel * (u % 256);
    };
    return (along(v / 256) * (256 - v % 256) + along((v + 255) / 256) * (v % 256) + 32768) / 65536;
  };
  const long cover = style.map_only ? 256 : std::lrint(256 * style.opacity);
  std::vector<std::uint8_t> bytes;
  for (int y = 0; y < style.height; ++y) {
    for (int x = 0; x < style.width; ++x) {
      const Disparity value = frame.disparity(columns.nearest(x), rows.nearest(y));
      const BgrPixel colour =
          paint::palette_colour((value / 16.0 - style.far_px) / (style.near_px - style.far_px));
      for (const auto channel : {&BgrPixel::blue, &BgrPixel::green, &BgrPixel::red}) {
        const int under =
            style.map_only ? 0 : level_at(columns.position(x), rows.position(y), channel);
        const long blended = (under * (256 - cover) + colour.*channel * cover + 128) / 256;
        bytes.push_back(value == kInvalidDisparity ? under : blended);
      }
    }
  }
  return bytes;
}

// With noise for its blue, which hardly changes its grey.
Image<BgrPixel> tinted(const Image<std::uint8_t>& grey) {
  const Image<std::uint8_t> blue = noise(grey.width(), grey.height(), 3);
  Image<BgrPixel> image(grey.width(), grey.height());
  for (int y = 0; y < grey.height(); ++y) {
    for (int x = 0; x < grey.width(); ++x) {
      image(x, y) = {blue(x, y), grey(x, y), static_cast<std::uint8_t>(grey(x, y) * 7 / 8)};
    }
  }
  return image;
}

Pair slanted_wall(int width, int height) {
  return render(width, height, {wall(2, 0.1, 0.05), {{width / 2, 2, 20, 16}, 20}});
}

class Overlays : public MatcherTest {};

TEST_P(Overlays, FollowTheRuleAtAnySizeAndInAnyStyle) {
  options_.health_check = false;
  Pipeline pipeline(options_);
  for (const Rect size : {Rect(0, 0, 96, 48), Rect(0, 0, 75, 33), Rect(0, 0, 1, 1)}) {
    const Pair pair = slanted_wall(size.width, size.height);
    const Image<BgrPixel> pixels = tinted(pair.left);
    const InputImage colour(&pixels(0, 0), PixelFormat::Bgr8, size.width, size.height);
    for (const OverlayStyle& style :
         {OverlayStyle(), style_of(0, 0, 4.3, 9.01, 1), style_of(0, 0, -2048, 2048, 0.25),
          style_of(0, 0, 0, 0, -1, true), style_of(203, 101, 3, 12), style_of(41, 19, 0, 0, 0),
          style_of(130, 7, 0, 0, 0.3, true), style_of(120, 61), style_of(1, 50), style_of(3, 3)}) {
      pipeline.set_overlay_style(style);
      for (const InputImage& left : {InputImage(pair.left), colour}) {
        const Frame frame = pipeline.process({left, pair.right}, kWithSources);
        SCOPED_TRACE(std::to_string(size.width) + " to " + std::to_string(style.width));
        ASSERT_EQ(frame.overlay.width, style.width != 0 ? style.width : size.width);
        ASSERT_EQ(frame.overlay.height, style.height != 0 ? style.height : size.height);
        EXPECT_TRUE(same(bytes_of(frame.overlay), plain_overlay(frame)));

        const Frame alone = pipeline.process({left, pair.right}, Frame::kOverlay);
        EXPECT_TRUE(same(bytes_of(alone.overlay), bytes_of(frame.overlay)));
        EXPECT_TRUE(alone.disparity.empty() && alone.left.empty() && alone.colour.empty());
      }
    }
  }
}

TEST_P(Overlays, SpanTheSceneAndFollowItInRareSteps) {
  options_.health_check = false;
  Pipeline pipeline(options_);
  const Pair far = render(96, 48, {wall(4.5)}), near = render(96, 48, {wall(20.5)});
  std::vector<std::string> steps;
  std::string last;
  const auto receive = [&] {
    const Frame frame = pipeline.receive();
    const OverlayStyle& style = frame.overlay_style;
    const std::string scale =
        std::string(style.far_px < 8 ? "far" : "") + (style.near_px > 18 ? "near" : "");
    if (scale != last) steps.push_back(std::to_string(frame.time_ns) + " " + scale);
    last = scale;
    EXPECT_LT(style.near_px, 26);
    if (frame.time_ns % 16 >= 2) return;
    EXPECT_TRUE(same(bytes_of(frame.overlay), plain_overlay(frame)));
  };
  for (int i = 0; i < 152; ++i) {
    const Pair& pair = i < 10 || i >= 150 ? far : near;
    pipeline.submit({pair.left, pair.right, i, i == 150}, kWithSources);
    if (i > 0) receive();
  }
  receive();
  EXPECT_EQ(steps, (std::vector<std::string>{"0 far", "17 farnear", "129 near", "150 far"}));
}

TEST_P(Overlays, ShowNoDepthForACoveredCamera) {
  const Pair pair = slanted_wall(96, 48);
  const Image<std::uint8_t> covered(96, 48, 5);
  options_.fill_holes = true;
  options_.left_right_check = false;
  options_.uniqueness_percent = options_.speckle_size = 0;
  const Frame frame = Pipeline(options_).process({pair.left, covered}, Frame::kOverlay);
  ASSERT_NE(frame.camera_fault, "");
  std::vector<std::uint8_t> grey;
  for (const std::uint8_t level : pair.left.pixels()) grey.insert(grey.end(), 3, level);
  EXPECT_TRUE(same(bytes_of(frame.overlay), grey));
}

INSTANTIATE_TEST_SUITE_P(On, Overlays, MatcherTest::flavours({Preset::Balanced}),
                         MatcherTest::name_of);

TEST(OverlayScaling, KeepsThePixelsCentresTogether) {
  for (const int source : {1, 7, 640, 1920, kMaxImageSide}) {
    for (const int picture : {1, 3, 640, 1600, kMaxImageSide}) {
      const auto scaling = rules::Scaling::between(source, picture);
      const double slack = picture / 65536.0 + 1 / 256.0;
      for (int i = 0; i < picture; ++i) {
        const double centre = (i + 0.5) * source / picture - 0.5;
        ASSERT_NEAR(scaling.nearest(i), centre, 0.5 + slack);
        ASSERT_LT(scaling.nearest(i), source);
        ASSERT_NEAR(scaling.position(i) / 256.0, std::min(std::max(centre, 0.0), source - 1.0),
                    slack);
      }
    }
  }
}

TEST(OverlayStyles, TakeTheirDefaultsFromTheOptionsAndAreChecked) {
  Options options;
  options.backend = Backend::Cpu;
  options.min_disparity = -4;
  options.disparities = 16;
  options.opacity = 0.3;
  Pipeline pipeline(options);
  for (const OverlayStyle& wrong :
       {style_of(10, 0), style_of(-1, -1), style_of(1, kMaxImageSide + 1), style_of(0, 0, 5, 5),
        style_of(0, 0, 0, NAN), style_of(0, 0, 0, 3000), style_of(0, 0, 0, 0, -0.5),
        style_of(0, 0, 0, 0, NAN)}) {
    EXPECT_THROW(pipeline.set_overlay_style(wrong), OptionError);
  }
  const Pair pair = slanted_wall(40, 20);
  const Frame frame = pipeline.process({pair.left, pair.right});
  EXPECT_TRUE(frame.overlay.empty());
  EXPECT_EQ(frame.overlay_style.width, 40);
  EXPECT_EQ(frame.overlay_style.far_px, -4);
  EXPECT_EQ(frame.overlay_style.near_px, 11);
  EXPECT_EQ(frame.overlay_style.opacity, 0.3);
}

}  // namespace
}  // namespace test
}  // namespace cstereo
