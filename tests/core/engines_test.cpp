// Every GPU engine, with every arithmetic, gives the reference's bytes.
#include <random>
#include <thread>

#include "apps/cstereo/bench/scene.h"
#include "lib/matcher/engine.h"
#include "lib/matcher/presets.h"
#include "tests/common/environment.h"
#include "tests/core/buffer.h"
#include "tests/core/comparison.h"

#ifdef CSTEREO_HAS_CUDA
#include "kernels/launch/launcher.h"
#endif

namespace cstereo {
namespace test {
namespace {

struct Variant {
  const char* name;
  Preset preset;
  GpuEngine engine;
  GpuArithmetic arithmetic;
  int most_p2;  // 0: the preset's own, which is all that the fused engine has room for.
};

std::ostream& operator<<(std::ostream& out, const Variant& variant) {
  return out << variant.name;
}

class EnginesOnGpu : public ::testing::TestWithParam<Variant> {
 protected:
  void SetUp() override { SKIP_WITHOUT_GPU(); }

  static bool has_8_paths() {
    return GetParam().engine == GpuEngine::Staged && GetParam().preset != Preset::Fast;
  }
  static int most_p2() {
    return GetParam().most_p2 != 0 ? GetParam().most_p2 : parameters_of(GetParam().preset).p2;
  }

  static Matcher matcher_for(Options options, Backend backend) {
    options.backend = backend;
    options.preset = GetParam().preset;
    Matcher matcher(options);
    EngineSetup& setup = MatcherAccess::setup(matcher);
    setup.cpu_engine = CpuEngine::Reference;
    setup.gpu_engine = GetParam().engine;
    setup.arithmetic = GetParam().arithmetic;
#ifdef CSTEREO_HAS_CUDA
    setup.limits = &kernels::kTx2Limits;
#endif
    return matcher;
  }

  // Matches `frames` scenes in a row, between odd pitches and addresses on the device. Returns how
  // many pixels of the last were valid.
  static int compare(int width, int height, const Options& options, int frames = 1) {
    Matcher reference = matcher_for(options, Backend::Cpu);
    std::vector<Matcher> gpu;
    gpu.push_back(matcher_for(options, Backend::Cuda));
    int valid = 0;
    for (const bench::Scene& scene : grainy_frames(width, height, options, frames)) {
      valid = expect_same_outputs(scene, reference, gpu, Memory::Device);
    }
    return valid;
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
  for (const int count : {2, 16, 33, 48, 64, 90, 96, 127, 128, 192, 200, 256, 300, 512}) {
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
  options.p1 = options.p2 = most_p2();
  options.paths = has_8_paths() ? 8 : 4;
  EXPECT_GT(compare(90, 45, options), 0);
}

TEST_P(EnginesOnGpu, SeededOptions) {
  std::mt19937 random(11);
  for (int i = 0; i < 16; ++i) {
    const Trial trial = random_trial(random, has_8_paths(), most_p2());
    compare(trial.width, trial.height, trial.options, trial.options.temporal ? 3 : 1);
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
    {"StagedPacked", Preset::Balanced, GpuEngine::Staged, GpuArithmetic::Packed, 255},
    {"StagedHalf", Preset::Balanced, GpuEngine::Staged, GpuArithmetic::Half, 255},
    {"LongPacked", Preset::Balanced, GpuEngine::LongSlices, GpuArithmetic::Packed, 0},
    {"LongHalf", Preset::Balanced, GpuEngine::LongSlices, GpuArithmetic::Half, 0},
    {"ShortPacked", Preset::Balanced, GpuEngine::ShortSlices, GpuArithmetic::Packed, 0},
    {"ShortHalf", Preset::Balanced, GpuEngine::ShortSlices, GpuArithmetic::Half, 0},
    {"AccurateStagedPacked", Preset::Accurate, GpuEngine::Staged, GpuArithmetic::Packed, 255},
    {"AccurateStagedHalf", Preset::Accurate, GpuEngine::Staged, GpuArithmetic::Half, 255},
    {"AccurateLongPacked", Preset::Accurate, GpuEngine::LongSlices, GpuArithmetic::Packed, 0},
    {"AccurateLongHalf", Preset::Accurate, GpuEngine::LongSlices, GpuArithmetic::Half, 0},
    {"AccurateShortPacked", Preset::Accurate, GpuEngine::ShortSlices, GpuArithmetic::Packed, 0},
    {"FastStagedHalf", Preset::Fast, GpuEngine::Staged, GpuArithmetic::Half, 85},
    {"FastLongHalf", Preset::Fast, GpuEngine::LongSlices, GpuArithmetic::Half, 0},
    {"FastShortPacked", Preset::Fast, GpuEngine::ShortSlices, GpuArithmetic::Packed, 0},
};

INSTANTIATE_TEST_SUITE_P(With, EnginesOnGpu, ::testing::ValuesIn(kVariants),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace test
}  // namespace cstereo
