// A Frame's colour image: against the standards' formulas, and every engine against the reference.
#include <array>
#include <cmath>

#include "lib/matcher/engine_setup.h"
#include "lib/pipeline/access.h"
#include "tests/core/backends.h"
#include "tests/core/buffer.h"

namespace cstereo {
namespace test {
namespace {

using Bytes = std::vector<std::uint8_t>;

constexpr int kFrameWidth = 88, kFrameHeight = 28, kPitch = 4 * kFrameWidth + 8;
constexpr int kPlane = kPitch * kFrameHeight;
constexpr unsigned kColoured = Frame::kColour | Frame::kPoints | Frame::kOverlay;

// Where the samples lie in three planes of noise.
struct Layout {
  const char* name;
  PixelFormat format;
  int u, v, step_bytes, across, down;
  bool told;  // The Chroma's pointers are set.
};

const Layout kLayouts[] = {
    {"I420", PixelFormat::Grey8, kPlane, 2 * kPlane, 1, 2, 2, true},
    {"NV21", PixelFormat::Grey8, kPlane + 1, kPlane, 2, 2, 2, true},
    {"Y41B", PixelFormat::Grey8, kPlane, 2 * kPlane, 1, 4, 1, true},
    {"Y444", PixelFormat::Grey8, kPlane, 2 * kPlane, 1, 1, 1, true},
    {"YVYU", PixelFormat::Yuyv, 3, 1, 4, 2, 1, true},
    {"YUY2", PixelFormat::Yuyv, 1, 3, 4, 2, 1, false},
    {"UYVY", PixelFormat::Uyvy, 0, 2, 4, 2, 1, false},
};

// The left view begins inside a group of pixels that share their chroma.
const Rect kLeftView(3, 1, 41, 25), kRightView(45, 1, 41, 25);

InputImage frame_of(const Layout& layout, const ImageView<const std::uint8_t>& bytes) {
  InputImage frame(bytes.data, layout.format, kFrameWidth, kFrameHeight, kPitch, bytes.memory);
  if (!layout.told) return frame;
  frame.chroma.u = bytes.data + layout.u;
  frame.chroma.v = bytes.data + layout.v;
  frame.chroma.pitch_bytes = kPitch;
  frame.chroma.step_bytes = layout.step_bytes;
  frame.chroma.across = layout.across;
  frame.chroma.down = layout.down;
  return frame;
}

TimedPair views_of(const InputImage& frame) {
  return {frame.crop(kLeftView), frame.crop(kRightView)};
}

template <typename Pixel>
Bytes bytes_of(const ImageView<const Pixel>& view) {
  const auto* const first = reinterpret_cast<const std::uint8_t*>(view.data);
  return {first, first + view.pitch_bytes * view.height};
}

// Blue, green and red, with the weights that BT.601 and BT.709 print.
std::array<double, 3> decoded(double luma, double u, double v, const Chroma& chroma) {
  const double y = chroma.full_range ? luma : (luma - 16) * 255 / 219;
  const double gain = chroma.full_range ? 1 : 255.0 / 224;
  u = (u - 128) * gain;
  v = (v - 128) * gain;
  if (chroma.bt709) return {{y + 1.8556 * u, y - 0.1873 * u - 0.4681 * v, y + 1.5748 * v}};
  return {{y + 1.772 * u, y - 0.3441 * u - 0.7141 * v, y + 1.402 * v}};
}

class Colour : public MatcherTest {
 protected:
  // Its maps move each image by (shift, -shift), so that two of its borders are black.
  static Rectification shifted_by(float shift) {
    const int width = kLeftView.width, height = kLeftView.height;
    const auto maps = std::make_shared<RectifyMaps>();
    maps->source_width = width;
    maps->source_height = height;
    maps->left = Image<SourcePoint>(width, height);
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) maps->left(x, y) = {x + shift, y - shift};
    }
    maps->right = maps->left;
    Rectification rectification;
    if (shift != 0) rectification.maps = maps;
    RectifiedGeometry& geometry = rectification.view.geometry;
    geometry.width = width;
    geometry.height = height;
    geometry.focal_px = geometry.focal_y_px = 50;
    geometry.baseline_m = 0.1;
    return rectification;
  }

  Pipeline make_pipeline(float shift, bool reference = false) const {
    Options options = options_;
    options.disparities = 16;
    options.health_check = false;
    if (reference) options.backend = Backend::Cpu;
    if (reference) options.engine = Engine::Staged;
    Pipeline pipeline(options);
    pipeline.set_rig(shifted_by(shift));
    return pipeline;
  }

  const Image<std::uint8_t> noise_ = noise(kPitch, 3 * kFrameHeight, 5);
};

TEST_P(Colour, OfEveryYuvLayoutFollowsTheStandards) {
  for (const int shift : {0, 2}) {
    Pipeline pipeline = make_pipeline(shift);
    int variant = shift;
    for (const Layout& layout : kLayouts) {
      InputImage whole = frame_of(layout, noise_);
      whole.chroma.bt709 = ++variant % 2 != 0;
      whole.chroma.full_range = variant / 2 % 2 != 0;
      const Frame frame = pipeline.process(views_of(whole), Frame::kColour | Frame::kLeft);
      for (int i = 0; i < kLeftView.width * kLeftView.height; ++i) {
        const int x = i % kLeftView.width, y = i / kLeftView.width;
        std::array<double, 3> wanted = {};
        if (x + shift < kLeftView.width && y >= shift) {
          const std::uint8_t* const group =
              &noise_((kLeftView.x + x + shift) / layout.across * layout.step_bytes,
                      (kLeftView.y + y - shift) / layout.down);
          wanted = decoded(frame.left(x, y), group[layout.u], group[layout.v], whole.chroma);
        }
        const BgrPixel pixel = frame.colour(x, y);
        const int got[] = {pixel.blue, pixel.green, pixel.red};
        for (int c = 0; c < 3; ++c) {
          ASSERT_NEAR(got[c], std::min(std::max(wanted[c], 0.0), 255.0), 0.55)
              << layout.name << " at " << x << ", " << y << ", shifted by " << shift;
        }
      }
    }
  }
}

TEST_P(Colour, IsTheReferencesInImageCloudAndOverlayAndLeavesTheMapAlone) {
  std::vector<Layout> layouts(std::begin(kLayouts), std::end(kLayouts));
  for (const PixelFormat format : {PixelFormat::Grey8, PixelFormat::Rgb8, PixelFormat::Bgra8}) {
    layouts.push_back({"no chroma", format, 0, 0, 0, 0, 0, false});
  }
  const std::pair<float, HostMemory> ways[] = {
      {0, HostMemory::Shared}, {1.3F, HostMemory::Separate}, {1.3F, HostMemory::Uncached}};
  for (const auto& way : ways) {
    Pipeline reference = make_pipeline(way.first, true), pipeline = make_pipeline(way.first);
    PipelineAccess::setup(pipeline).host_memory = way.second;
    OverlayStyle style;
    style.near_px = 15;  // So that a GPU paints every one.
    for (Pipeline* each : {&reference, &pipeline}) each->set_overlay_style(style);
    const bool from_device = on_gpu() && way.second == HostMemory::Separate;
    const PaddedImage<std::uint8_t> bytes(noise_, from_device ? Memory::Device : Memory::Host);
    for (const Layout& layout : layouts) {
      SCOPED_TRACE(layout.name);
      const Frame wanted =
          reference.process(views_of(frame_of(layout, noise_)), kColoured | Frame::kDisparity);
      const TimedPair pair = views_of(frame_of(layout, bytes.view()));
      const auto only = [&](unsigned outputs) { return pipeline.process(pair, outputs); };
      EXPECT_TRUE(same(bytes_of(only(Frame::kOverlay).overlay), bytes_of(wanted.overlay)));
      EXPECT_TRUE(same(bytes_of(only(Frame::kPoints).points), bytes_of(wanted.points)));
      EXPECT_TRUE(same(bytes_of(only(Frame::kColour).colour), bytes_of(wanted.colour)));
      EXPECT_TRUE(same(bytes_of(only(Frame::kDisparity).disparity), bytes_of(wanted.disparity)));
      EXPECT_TRUE(same(bytes_of(only(kColoured).overlay), bytes_of(wanted.overlay)));
      EXPECT_EQ(std::memcmp(&wanted.points(9, 9).blue, &wanted.colour(9, 9), 3), 0);
    }
  }
}

TEST_P(Colour, ReachesADepthMatchersCloud) {
  const TimedPair pair = views_of(frame_of(kLayouts[0], noise_));
  const Frame wanted = make_pipeline(0, true).process(pair, Frame::kColour);
  Image<CloudPoint> points(kLeftView.width, kLeftView.height);
  DepthOutputs outputs;
  outputs.points = points;
  DepthMatcher(Matcher(options_), wanted.geometry).compute(pair.left, pair.right, outputs);
  Bytes colours;
  for (const CloudPoint& p : points.pixels())
    colours.insert(colours.end(), {p.blue, p.green, p.red});
  EXPECT_TRUE(same(colours, bytes_of(wanted.colour)));
}

TEST_P(Colour, OfInterleavedCamerasIsGrey) {
  const TimedPair pair(frame_of(kLayouts[5], noise_), frame_of(kLayouts[6], noise_));
  const Frame frame = Pipeline(options_).process(pair, Frame::kColour | Frame::kLeft);
  Bytes grey;
  for (const std::uint8_t level : bytes_of(frame.left)) grey.insert(grey.end(), 3, level);
  EXPECT_TRUE(same(bytes_of(frame.colour), grey));
}

TEST_P(Colour, ThatNoFrameHasIsRefused) {
  Pipeline pipeline = make_pipeline(0);
  const auto refusal = [&](void (*spoil)(InputImage&)) {
    InputImage frame = frame_of(kLayouts[0], noise_);
    spoil(frame);
    return error_of([&] { pipeline.process(views_of(frame)); });
  };
  EXPECT_TRUE(contains(refusal([](InputImage& i) { i.chroma.v = nullptr; }), "both u and v"));
  EXPECT_TRUE(contains(refusal([](InputImage& i) { i.chroma.down = 0; }), "1, 2 or 4"));
  EXPECT_TRUE(contains(refusal([](InputImage& i) { i.chroma.pitch_bytes = 0; }), "a pitch of 0"));
  EXPECT_TRUE(contains(refusal([](InputImage& i) { i.format = PixelFormat::Rgb8; }), "be Grey8"));
}

INSTANTIATE_TEST_SUITE_P(On, Colour, MatcherTest::flavours({Preset::Fast}), MatcherTest::name_of);

}  // namespace
}  // namespace test
}  // namespace cstereo
