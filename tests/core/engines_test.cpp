// Every GPU engine, with every arithmetic, gives the reference's bytes.
#include <random>
#include <thread>

#include "lib/bench/scene.h"
#include "lib/core/src/engine.h"
#include "tests/common/environment.h"
#include "tests/core/buffer.h"

namespace cstereo {
namespace test {
namespace {

struct Variant {
  const char* name;
  Preset preset;
  GpuEngine engine;
  GpuArithmetic arithmetic;
  int most_p2, most_disparities;
};

std::ostream& operator<<(std::ostream& out, const Variant& variant) {
  return out << variant.name;
}

Options range_of(int disparities, int min_disparity = 0) {
  Options options;
  options.disparities = disparities;
  options.min_disparity = min_disparity;
  return options;
}

// Leaves as many pixels valid as options can, so that few differences are filtered away.
Options unfiltered(Options options) {
  options.left_right_check = options.median = false;
  options.speckle_size = 0;
  return options;
}

class EnginesOnGpu : public ::testing::TestWithParam<Variant> {
 protected:
  void SetUp() override { SKIP_WITHOUT_GPU(); }

  static bool is_fused() { return GetParam().engine != GpuEngine::Staged; }

  static Matcher matcher_for(Options options, Backend backend) {
    options.backend = backend;
    options.preset = GetParam().preset;
    Matcher matcher(options);
    MatcherAccess::force(matcher, {GetParam().engine, GetParam().arithmetic});
    return matcher;
  }

  // Matches `frames` scenes in a row, between odd pitches and addresses on the device. Returns how
  // many pixels of the last were valid.
  static int compare(int width, int height, Options options, int frames = 1) {
    options.disparities = std::min(options.disparities, GetParam().most_disparities);
    SCOPED_TRACE(::testing::Message() << width << "x" << height << "x" << options.disparities
                                      << " from " << options.min_disparity);
    Matcher cpu = matcher_for(options, Backend::Cpu), gpu = matcher_for(options, Backend::Cuda);
    Image<Disparity> map(width, height);
    Image<std::uint8_t> confidence(width, height);
    for (int frame = 0; frame < frames; ++frame) {
      bench::Scene scene = bench::make_scene(width, height, options.min_disparity,
                                             options.disparities, 1 + frame / 2);
      const Image<std::uint8_t> grain = noise(width, height, frame, 12);
      for (int i = 0; i < width * height; ++i) scene.left(i, 0) += grain(i, 0);
      Outputs wanted(map);
      wanted.confidence = confidence;
      cpu.compute(scene.left, scene.right, wanted);

      const PaddedImage<std::uint8_t> left(scene.left, Memory::Device, 3, 1);
      const PaddedImage<std::uint8_t> right(scene.right, Memory::Device, 6);
      const PaddedImage<Disparity> got_map(width, height, Memory::Device, 1, 1);
      const PaddedImage<std::uint8_t> got_confidence(width, height, Memory::Device, 5);
      Outputs got(got_map.view());
      got.confidence = got_confidence.view();
      gpu.enqueue(left.view(), right.view(), got, nullptr);
      EXPECT_TRUE(same(got_map.pixels(), map.pixels())) << "frame " << frame;
      EXPECT_TRUE(same(got_confidence.pixels(), confidence.pixels())) << "frame " << frame;
    }
    return width * height - std::count(map.pixels().begin(), map.pixels().end(), kInvalidDisparity);
  }
};

TEST_P(EnginesOnGpu, TinyAndNarrowImages) {
  for (const Rect& size : {Rect(0, 0, 1, 1), Rect(0, 0, 5, 3), Rect(0, 0, 1, 37), Rect(0, 0, 37, 1),
                           Rect(0, 0, 30, 20)}) {
    compare(size.width, size.height, unfiltered(range_of(64)));
    compare(size.width, size.height, range_of(1));
  }
}

TEST_P(EnginesOnGpu, AnyCountOfDisparities) {
  for (const int count : {2, 16, 33, 48, 64, 96, 127, 128, 200, 256, 300, 512}) {
    EXPECT_GT(compare(count / 2 + 41, 11, unfiltered(range_of(count, -count / 5))), 0);
  }
}

TEST_P(EnginesOnGpu, DefaultFilters) {
  EXPECT_GT(compare(203, 70, range_of(64), 2), 203 * 70 / 2);
}

TEST_P(EnginesOnGpu, AnImage4096Wide) {
  EXPECT_GT(compare(4096, 6, unfiltered(range_of(32))), 4096);
}

TEST_P(EnginesOnGpu, TheLargestPenaltiesDoNotWrap) {
  Options options = unfiltered(range_of(40));
  options.p1 = options.p2 = GetParam().most_p2;
  options.paths = is_fused() ? 4 : 8;
  EXPECT_GT(compare(90, 45, options), 0);
}

TEST_P(EnginesOnGpu, SeededOptions) {
  std::mt19937 random(11);
  const auto up_to = [&](int most) { return static_cast<int>(random() % (most + 1)); };
  for (int i = 0; i < 16; ++i) {
    const int width = 20 + up_to(130), height = 8 + up_to(50);
    Options options = range_of(1 + up_to(90), up_to(30) - 15);
    options.paths = is_fused() ? 4 : 4 + 4 * up_to(1);
    options.p2 = up_to(GetParam().most_p2);
    options.p1 = up_to(options.p2);
    options.uniqueness_percent = up_to(1) * up_to(30);
    options.speckle_size = up_to(1) * up_to(300);
    options.min_confidence = up_to(1) * up_to(150);
    for (bool* flag : {&options.subpixel, &options.left_right_check, &options.median,
                       &options.fill_holes, &options.temporal}) {
      *flag = up_to(1) == 1;
    }
    if (up_to(1) == 1) options.roi = Rect(up_to(9), up_to(3), width - 9, height - 3);
    compare(width, height, options, options.temporal ? 3 : 1);
  }
}

TEST_P(EnginesOnGpu, TwoMatchersRunSideBySide) {
  const auto work = [](unsigned seed) {
    const bench::Scene scene = bench::make_scene(120, 40, 0, 32, seed);
    const Image<Disparity> wanted =
        matcher_for(range_of(32), Backend::Cpu).compute(scene.left, scene.right);
    Matcher gpu = matcher_for(range_of(32), Backend::Cuda);
    for (int i = 0; i < 4; ++i) {
      EXPECT_TRUE(same(gpu.compute(scene.left, scene.right).pixels(), wanted.pixels()));
    }
  };
  std::thread other(work, 1);
  work(2);
  other.join();
}

const Variant kVariants[] = {
    {"StagedPacked", Preset::Balanced, GpuEngine::Staged, GpuArithmetic::Packed, 255, 512},
    {"StagedHalf", Preset::Balanced, GpuEngine::Staged, GpuArithmetic::Half, 255, 512},
    {"SweepPacked", Preset::Balanced, GpuEngine::Sweep, GpuArithmetic::Packed, 127, 512},
    {"SweepHalf", Preset::Balanced, GpuEngine::Sweep, GpuArithmetic::Half, 127, 512},
    {"LinesPacked", Preset::Balanced, GpuEngine::Lines, GpuArithmetic::Packed, 85, 256},
    {"LinesHalf", Preset::Balanced, GpuEngine::Lines, GpuArithmetic::Half, 85, 256},
    {"AccuratePacked", Preset::Accurate, GpuEngine::Staged, GpuArithmetic::Packed, 255, 512},
    {"AccurateHalf", Preset::Accurate, GpuEngine::Staged, GpuArithmetic::Half, 255, 512},
    {"FastPacked", Preset::Fast, GpuEngine::Auto, GpuArithmetic::Packed, 85, 512},
    {"FastHalf", Preset::Fast, GpuEngine::Auto, GpuArithmetic::Half, 85, 512},
};

INSTANTIATE_TEST_SUITE_P(With, EnginesOnGpu, ::testing::ValuesIn(kVariants),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace test
}  // namespace cstereo
