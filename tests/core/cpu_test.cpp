// The CPU engine gives the reference's bytes with every instruction set and any number of threads.
#include <random>

#include "apps/cstereo/bench/scene.h"
#include "cstereo/stages.h"
#include "lib/matcher/cpu/dsi.h"
#include "lib/matcher/reference/dsi.h"
#include "lib/matcher/reference/pixels.h"
#include "lib/rig/raw_image.h"
#include "tests/common/environment.h"
#include "tests/core/allocations.h"
#include "tests/core/buffer.h"
#include "tests/core/comparison.h"

namespace cstereo {
namespace test {
namespace {

std::vector<CpuEngine> instruction_sets() {
  std::vector<CpuEngine> sets;
  for (const CpuEngine set : {CpuEngine::Portable, CpuEngine::Avx2, CpuEngine::Neon}) {
    if (cpu::routines_for(set) != nullptr) sets.push_back(set);
  }
  return sets;
}

class CpuEngines : public ::testing::TestWithParam<Preset> {
 protected:
  static bool is_fast() { return GetParam() == Preset::Fast; }

  static Matcher matcher_for(Options options, CpuEngine engine, int threads) {
    options.backend = Backend::Cpu;
    options.preset = GetParam();
    options.threads = threads;
    Matcher matcher(options);
    MatcherAccess::setup(matcher).cpu_engine = engine;
    return matcher;
  }

  // Returns how many pixels of the last frame were valid.
  static int compare(const std::vector<bench::Scene>& frames, const Options& options,
                     const std::vector<int>& thread_counts = {1, 3}) {
    Matcher reference = matcher_for(options, CpuEngine::Reference, 1);
    std::vector<Matcher> matchers;
    for (const CpuEngine set : instruction_sets()) {
      for (const int threads : thread_counts)
        matchers.push_back(matcher_for(options, set, threads));
    }
    int valid = 0;
    for (const bench::Scene& scene : frames) {
      valid = expect_same_outputs(scene, reference, matchers, Memory::Host);
    }
    return valid;
  }

  static int compare(int width, int height, const Options& options, int frames = 1) {
    return compare(grainy_frames(width, height, options, frames), options);
  }
};

TEST_P(CpuEngines, TinyAndNarrowImages) {
  for (const Rect& size : {Rect(0, 0, 1, 1), Rect(0, 0, 5, 3), Rect(0, 0, 1, 37), Rect(0, 0, 37, 1),
                           Rect(0, 0, 32, 2), Rect(0, 0, 33, 17)}) {
    compare(size.width, size.height, unfiltered(range_of(64)));
    compare(size.width, size.height, range_of(1));
  }
}

TEST_P(CpuEngines, AnyCountOfDisparities) {
  for (const int count : {2, 16, 32, 33, 48, 64, 96, 127, 128, 200, 300, 512}) {
    EXPECT_GT(compare(count / 2 + 41, 9, unfiltered(range_of(count, -count / 5))), 0);
  }
}

TEST_P(CpuEngines, RangesThatMissTheImage) {
  for (const int least : {-2047, -70, 45, 1990}) compare(50, 12, unfiltered(range_of(40, least)));
}

TEST_P(CpuEngines, AnyCountOfThreads) {
  Options options = range_of(64);
  options.paths = GetParam() == Preset::Accurate ? 8 : 4;
  EXPECT_GT(compare(grainy_frames(203, 70, options, 2), options, {0, 1, 2, 5, 1024}), 203 * 70 / 2);
}

TEST_P(CpuEngines, AnImage4096Wide) {
  EXPECT_GT(compare(4096, 3, unfiltered(range_of(16))), 4096);
}

// Unrelated images give the largest sums.
TEST_P(CpuEngines, NoiseWithTheLargestPenalties) {
  for (const int p1 : {9, 255}) {
    Options options = unfiltered(range_of(70));
    options.p2 = is_fast() ? 85 : 255;
    options.p1 = std::min(p1, options.p2);
    options.paths = is_fast() || p1 == 9 ? 4 : 8;
    const bench::Scene unrelated = {noise(90, 36, 1, 5), noise(90, 36, 2), {}};
    EXPECT_GT(compare({unrelated, grainy_frames(90, 36, options, 1)[0]}, options), 0);
  }
}

TEST_P(CpuEngines, BlackMargins) {
  const Options options = range_of(24);
  std::vector<bench::Scene> frames = grainy_frames(110, 50, options, 1);
  reference::each_pixel(110, 50, [&](int x, int y) {
    if (x + y < 30 || y > 44 - x / 20) frames[0].left(x, y) = 0;
    if (x - y > 80 || y < x / 15 || x < 3) frames[0].right(x, y) = 0;
  });
  EXPECT_GT(compare(frames, options), 1000);
}

TEST_P(CpuEngines, SeededOptions) {
  std::mt19937 random(12);
  for (int i = 0; i < 16; ++i) {
    const Trial trial = random_trial(random, !is_fast(), is_fast() ? 85 : 255);
    compare(trial.width, trial.height, trial.options, trial.options.temporal ? 3 : 1);
  }
}

TEST_P(CpuEngines, AFrameAllocatesNothing) {
  Options options = range_of(32);
  options.fill_holes = options.temporal = true;
  const Image<std::uint16_t> image(120, 40, 700);
  Image<Disparity> map(120, 40);
  Matcher matcher = matcher_for(options, CpuEngine::Auto, 2);
  const long at_first = allocations();
  matcher.reserve(120, 40);
  const long reserved = allocations();
  EXPECT_GT(reserved, at_first);
  matcher.compute(image, image, map);
  EXPECT_EQ(allocations(), reserved);
}

TEST_P(CpuEngines, WorkingBytesAreAboutOneForEachCellOfThePaths) {
  Matcher matcher = matcher_for(range_of(128), CpuEngine::Auto, 2);
  matcher.reserve(640, 480);
  const std::size_t pixels = 640 * 480, preset = static_cast<std::size_t>(GetParam());
  const std::size_t cells_a_pixel[] = {96 / 8, 128 / 8, 128 / 4}, other_bytes[] = {14, 24, 34};
  const std::size_t cells = cells_a_pixel[preset], others = other_bytes[preset];
  EXPECT_GT(matcher.working_bytes(), pixels * (cells + others));
  EXPECT_LT(matcher.working_bytes(), pixels * (cells + others + 10));
}

INSTANTIATE_TEST_SUITE_P(With, CpuEngines,
                         ::testing::Values(Preset::Fast, Preset::Balanced, Preset::Accurate),
                         [](const auto& preset) { return to_string(preset.param); });

template <typename Cell>
void compare_dsi(int width, int height, int min_disparity, int disparities) {
  const Image<std::uint8_t> left = noise(width, height, 1), right = noise(width, height, 2);
  const rules::SearchSpace search = {0, 0, width, height, min_disparity, disparities, 4, width - 4};
  std::vector<Cell> wanted(width * height * disparities);
  reference::census_dsi(plane_of(left), plane_of(right), search, wanted.data());
  for (const CpuEngine set : instruction_sets()) {
    const Buffer got(wanted.size() * sizeof(Cell), Memory::Host, width % 3 * sizeof(Cell));
    cpu::DsiStage(*cpu::routines_for(set), search)
        .run(plane_of(left), plane_of(right), got.as<Cell>(), sizeof(Cell));
    EXPECT_TRUE(same(got.read<Cell>(), wanted)) << width << "x" << height << "x" << disparities;
  }
}

TEST(CpuDsi, EveryInstructionSetGivesTheReference) {
  for (const int disparities : {1, 31, 64, 100, 512}) {
    compare_dsi<std::uint8_t>(disparities + 7, 3, -3, disparities);
    compare_dsi<std::uint16_t>(96, 8, 2, disparities);
  }
}

}  // namespace
}  // namespace test
}  // namespace cstereo
