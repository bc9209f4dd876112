// Cameras that are frozen, stalled or covered, and healthy ones that look like them.
#include <cmath>
#include <random>

#include "cstereo/pipeline.h"
#include "tests/core/backends.h"
#include "tests/core/buffer.h"

namespace cstereo {
namespace test {
namespace {

using Grey = Image<std::uint8_t>;
using Origin = TimedPair::Origin;

constexpr int kWidth = 192, kHeight = 96;

// A box that moves before a wall. Frame 0 has no noise.
Pair scene(int step, unsigned frame, int first_x = 60) {
  return render(kWidth, kHeight, {wall(4), {{first_x + 3 * step, 30, 36, 36}, 10}},
                {frame == 0 ? 0 : 2, frame, 0, 0});
}

// Each pixel is `shade`, plus `gain` times the image's, plus noise.
Grey exposed(
    const Grey& image, double gain, double noise, unsigned seed,
    const std::function<double(int, int)>& shade = [](int, int) { return 6; }) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  Grey result = image;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      result(x, y) = std::lround(std::min(
          std::max(shade(x, y) + gain * image(x, y) + noise * normal(random), 0.0), 255.0));
    }
  }
  return result;
}

int pixels_with_depth(const Frame& frame) {
  int count = 0;
  for (int y = 0; y < frame.disparity.height; ++y) {
    for (int x = 0; x < frame.disparity.width; ++x) {
      count += frame.disparity(x, y) != kInvalidDisparity || frame.confidence(x, y) != 0 ||
               !std::isnan(frame.depth_m(x, y)) || frame.depth_mm(x, y) != 0 ||
               !std::isnan(frame.points(x, y).z);
    }
  }
  return count;
}

class CameraHealth : public MatcherTest {
 protected:
  void start(Pipeline::Mode mode = Pipeline::Mode::Live, bool health_check = true) {
    Options settings = options_;
    settings.fill_holes = settings.temporal = true;
    settings.health_check = health_check;
    pipeline_.reset(new Pipeline(settings, mode));
    Rig rig;
    rig.width = kWidth;
    rig.height = kHeight;
    rig.left = rig.right = {200, 200, kWidth / 2.0, kHeight / 2.0, Lens::RadialTangential, {{0}}};
    rig.translation_m = {{-0.1, 0, 0}};
    pipeline_->set_rig(rig);
    said_.clear();
  }

  // Returns the fault, having checked that there is depth unless there is one.
  std::string show(const InputImage& left, const InputImage& right,
                   Origin origin = Origin::Camera) {
    if (!pipeline_) start();
    TimedPair pair(left, right);
    pair.origin = origin;
    pair.capture_time_ns = 1800000000000000000;
    frame_ = pipeline_->process(pair, Frame::kDisparity | Frame::kConfidence | Frame::kDepthM |
                                          Frame::kDepthMm | Frame::kPoints);
    for (const Notice& notice : frame_.notices)
      said_ += (notice.is_fault ? "! " : "") + notice.text + "\n";
    EXPECT_EQ(frame_.capture_time_ns, pair.capture_time_ns);
    EXPECT_TRUE(frame_.camera_fault.empty() || (pixels_with_depth(frame_) == 0 && !frame_.health));
    return frame_.camera_fault;
  }

  void expect_depth(const Pair& pair, Origin origin = Origin::Camera) {
    EXPECT_EQ(show(pair.left, pair.right, origin), "");
    EXPECT_GT(pixels_with_depth(frame_), kWidth * kHeight / 2);
  }

  std::unique_ptr<Pipeline> pipeline_;
  Frame frame_;
  std::string said_;
};

TEST_P(CameraHealth, AFrozenCameraGivesNoDepthFromItsSecondRepeatAtEachEpisode) {
  for (const Pipeline::Mode mode : {Pipeline::Mode::Live, Pipeline::Mode::Offline}) {
    for (const unsigned noisy : {0, 1}) {
      start(mode);
      const Pair first = scene(0, noisy), later = scene(9, 9 * noisy);
      expect_depth(first);
      show(scene(1, 2 * noisy).left, first.right);
      for (const int step : {2, 3, 3, 4})
        EXPECT_EQ(show(scene(step, step * noisy).left, first.right), "the right camera is frozen");
      EXPECT_EQ(frame_.left_camera, CameraState::Working);
      EXPECT_EQ(frame_.right_camera, CameraState::Frozen);
      expect_depth(later);
      for (const int step : {10, 11}) show(later.left, scene(step, step * noisy).right);
      EXPECT_EQ(said_,
                "! the right camera is frozen; there is no depth\nthe right camera works again\n"
                "! the left camera is frozen; there is no depth\n");
    }
  }
}

// Its pile is too fine and too faint for the samples to tell it from noise.
TEST_P(CameraHealth, ACameraThatFreezesOverACarpetGivesNoDepth) {
  const Grey carpet = noise(2 * kWidth, kHeight, 3, 16);
  const auto seen = [&](int x, unsigned seed) {
    Grey view(kWidth, kHeight);
    for (int y = 0; y < kHeight; ++y) std::copy_n(&carpet(x, y), kWidth, &view(0, y));
    return exposed(view, 1, 1, seed, [](int, int) { return 110; });
  };
  expect_depth({seen(0, 1), seen(6, 2)});
  show(seen(7, 3), seen(6, 2));
  for (const int step : {2, 3, 4})
    EXPECT_EQ(show(seen(7 * step, 3 + step), seen(6, 2)), "the right camera is frozen");
}

TEST_P(CameraHealth, OneImageOnBothSidesGivesNoDepthButAFarSceneDoes) {
  const Pair pair = scene(0, 1);
  EXPECT_EQ(show(pair.left, pair.left), "the left and right images are one and the same");
  EXPECT_EQ(frame_.right_camera, CameraState::Duplicate);
  const Pair far = render(kWidth, kHeight, {wall(0)});
  EXPECT_EQ(show(far.left, far.right), "");
}

TEST_P(CameraHealth, NoisyCamerasThatBothRepeatAreStalledUnlessTheyAreAVideo) {
  for (const Origin origin : {Origin::Video, Origin::Camera}) {
    start();
    for (unsigned frame = 1; frame <= 8; ++frame) expect_depth(scene(frame, frame), origin);
    const Pair last = scene(8, 8);
    for (int repeat = 1; repeat < 5; ++repeat) expect_depth(last, origin);
    EXPECT_EQ(show(last.left, last.right, origin).empty(), origin == Origin::Video);
  }
  EXPECT_EQ(frame_.left_camera, CameraState::Stalled);
  expect_depth(scene(9, 9));
  EXPECT_EQ(said_,
            "! the cameras are stalled: both repeat one frame; there is no depth\nboth cameras "
            "work again\n");
}

TEST_P(CameraHealth, ACoveredCameraGivesNoDepthHoweverItIsCovered) {
  const Pair pair = scene(0, 1);
  const auto level = [](int value) { return [value](int, int) { return value; }; };
  const auto glow = [](int x, int y) { return 200 - std::hypot(x - 20, y); };
  const Grey covers[] = {exposed(pair.left, 0, 0, 1, level(0)), exposed(pair.left, 0, 2, 2),
                         exposed(pair.left, 0, 9, 3, level(50)), exposed(pair.left, 0, 3, 4, glow),
                         exposed(pair.left, 0, 0, 5, level(255))};
  unsigned frame = 1;
  std::string expected;
  for (const Grey& cover : covers) {
    expect_depth(scene(0, ++frame));
    for (int i = 0; i < 4; ++i)
      EXPECT_EQ(show(cover, scene(i, ++frame).right), "the left camera is dark or covered");
    expected +=
        "! the left camera is dark or covered; there is no depth\nthe left camera works again\n";
  }
  expect_depth(pair);
  EXPECT_EQ(said_, expected);
  EXPECT_EQ(show(pair.left, covers[1]), "the right camera is dark or covered");
  EXPECT_EQ(show(covers[2], covers[1]), "both cameras are dark or covered");
}

TEST_P(CameraHealth, ALensThatIsCoveredInWhiteDoesNotMatchAWhiteSky) {
  const auto sky = [](int x, int y) { return y < kHeight / 2 && x > y ? 255 : 0; };
  const auto paper = [](int x, int y) { return 215 + 4 * std::sin(x / 9.0) * std::cos(y / 7.0); };
  const Grey open = exposed(scene(0, 1).right, 1, 0, 1, sky);
  for (const Grey& cover : {Grey(kWidth, kHeight, 255), exposed(open, 0, 2, 2, paper)}) {
    EXPECT_EQ(show(cover, open), "the left camera is dark or covered");
    EXPECT_EQ(show(open, cover), "the right camera is dark or covered");
  }
}

TEST_P(CameraHealth, ALitBoxInADarkYardKeepsItsDepth) {
  const Rect box(90, 40, 14, 10);
  const Pair day = render(kWidth, kHeight, {wall(10)});
  const auto night = [&](const Grey& lit, int shift, unsigned seed) {
    return exposed(lit, 0, 2, seed, [&](int x, int y) {
      const bool within = x + shift >= box.x && x + shift < box.x + box.width && y >= box.y &&
                          y < box.y + box.height;
      return within ? lit(x, y) : 12;
    });
  };
  EXPECT_EQ(show(night(day.left, 0, 1), night(day.right, 10, 2)), "");
  EXPECT_NEAR(frame_.disparity(97, 45), 10 * kDisparityScale, 8);
  EXPECT_NE(show(night(day.left, 0, 3), exposed(day.right, 0, 2, 4)), "");
}

TEST_P(CameraHealth, UncoveringOneCameraOfAStillSceneDoesNotMakeTheOtherFrozen) {
  const Pair pair = scene(0, 0);
  for (int i = 0; i < 3; ++i) EXPECT_NE(show(exposed(pair.left, 0, 0, 1), pair.right), "");
  for (int i = 0; i < 3; ++i) expect_depth(pair);
}

TEST_P(CameraHealth, ACoveredCameraIsFoundInEveryFormat) {
  const Pair pair = scene(0, 1);
  const Grey cover = exposed(pair.left, 0, 2, 1);
  for (const PixelFormat format : {PixelFormat::Grey16, PixelFormat::Bgr8, PixelFormat::Rgba8,
                                   PixelFormat::Rgb16, PixelFormat::Yuyv, PixelFormat::Uyvy}) {
    const bool deep = format == PixelFormat::Grey16 || format == PixelFormat::Rgb16;
    const int bytes = bytes_per_pixel(format);
    const auto stored = [&](const Grey& grey) {
      std::vector<std::uint16_t> words(kWidth * kHeight * bytes / 2, 0x8080);
      std::uint8_t* all = reinterpret_cast<std::uint8_t*>(words.data());
      for (int i = 0; i < kWidth * kHeight * bytes; ++i) {
        const bool chroma = (format == PixelFormat::Yuyv && i % 2 == 1) ||
                            (format == PixelFormat::Uyvy && i % 2 == 0);
        if (deep) words[i / 2] = 16 * grey.pixels()[i / bytes];
        if (!deep && !chroma) all[i] = grey.pixels()[i / bytes];
      }
      return words;
    };
    const auto left = stored(pair.left), right = stored(pair.right), covered = stored(cover);
    const auto view = [&](const std::vector<std::uint16_t>& words) {
      return InputImage(words.data(), format, kWidth, kHeight);
    };
    start();
    EXPECT_EQ(show(view(left), view(right)), "");
    EXPECT_EQ(show(view(covered), view(right)), "the left camera is dark or covered");
  }
}

TEST_P(CameraHealth, ANightSceneHasDepthUntilALensIsCovered) {
  const Pair day = scene(0, 0);
  for (unsigned frame = 0; frame < 8; ++frame) {
    expect_depth(
        {exposed(day.left, 0.05, 1, 2 * frame), exposed(day.right, 0.05, 1, 2 * frame + 1)});
  }
  expect_depth({day.left, exposed(day.right, 0.05, 1, 20)});
  EXPECT_EQ(said_, "");
  EXPECT_NE(show(exposed(day.left, 0, 1, 21), exposed(day.right, 0.05, 1, 22)), "");
}

TEST_P(CameraHealth, StillScenesRenderedOnesAndBlankWallsAreNoFault) {
  for (unsigned frame = 1; frame < 12; ++frame) expect_depth(scene(0, frame));
  EXPECT_EQ(said_, "");

  start();
  for (const int step : {0, 1, 2, 3, 4, 5, 6, 5, 4, 4, 4, 4, 4, 4, 4, 4, 4})
    expect_depth(scene(step, 0));
  // The box comes in from the left, where the right camera cannot see it yet.
  start();
  for (int step = 0; step < 4; ++step) expect_depth(scene(step, 0, -36));
  EXPECT_EQ(said_, "");

  const auto white = [](int, int) { return 180; };
  EXPECT_EQ(
      show(exposed(scene(0, 0).left, 0, 2, 1, white), exposed(scene(0, 0).left, 0, 2, 2, white)),
      "");
}

TEST_P(CameraHealth, StillsMayShareAnImageAndTheCheckMayBeOff) {
  const Pair first = scene(0, 1);
  for (int step = 0; step < 5; ++step)
    EXPECT_EQ(show(first.left, scene(step, 2).right, Origin::Stills), "");
  start(Pipeline::Mode::Live, false);
  for (int step = 0; step < 5; ++step) EXPECT_EQ(show(first.left, scene(step, 2).right), "");
  EXPECT_EQ(show(first.left, exposed(first.left, 0, 2, 1)), "");
}

TEST_P(CameraHealth, PairsOnTheGpuAreJudgedLikeAnyOther) {
  if (!on_gpu()) GTEST_SKIP() << "only the GPU takes device memory";
  Pipeline pipeline(options_, Pipeline::Mode::Live);
  const auto fault_of = [&](const Grey& left, const Grey& right) {
    const PaddedImage<std::uint8_t> a(left, Memory::Device), b(right, Memory::Device);
    return pipeline.process({a.view(), b.view()}).camera_fault;
  };
  const Pair first = scene(0, 1);
  EXPECT_EQ(fault_of(first.left, first.right), "");
  fault_of(scene(1, 2).left, first.right);
  EXPECT_EQ(fault_of(scene(2, 3).left, first.right), "the right camera is frozen");
  EXPECT_EQ(fault_of(scene(3, 4).left, scene(3, 4).right), "");
  EXPECT_EQ(fault_of(exposed(first.left, 0, 2, 2), first.right),
            "the left camera is dark or covered");
}

INSTANTIATE_TEST_SUITE_P(On, CameraHealth, MatcherTest::flavours({Preset::Balanced}),
                         MatcherTest::name_of);

}  // namespace
}  // namespace test
}  // namespace cstereo
