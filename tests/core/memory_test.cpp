// The memory that a matcher needs: asked beforehand, refused with advice, and all given back.
#include "lib/matcher/memory.h"

#include <unistd.h>

#include <fstream>

#include "lib/matcher/cuda/device.h"
#include "tests/core/backends.h"
#include "tests/core/comparison.h"

namespace cstereo {
namespace test {
namespace {

constexpr std::uint64_t kMib = 1 << 20;

using WorkingMemory = MatcherTest;

TEST_P(WorkingMemory, IsKnownBeforeItIsAllocated) {
  std::mt19937 random(5);
  for (int i = 0; i < 12; ++i) {
    Trial trial = random_trial(random, options_.preset != Preset::Fast, 85);
    trial.options.preset = options_.preset;
    trial.options.backend = options_.backend;
    if (i % 3 == 0) {
      const Image<SourcePoint> map(trial.width, trial.height);
      trial.options.rectification =
          std::make_shared<RectifyMaps>(RectifyMaps{trial.width, trial.height, map, map});
    }
    Matcher matcher(trial.options);
    const std::uint64_t required = matcher.required_bytes(trial.width, trial.height);
    EXPECT_EQ(matcher.working_bytes(), 0U);
    matcher.reserve(trial.width, trial.height);
    EXPECT_EQ(matcher.working_bytes(), required);
  }
}

INSTANTIATE_TEST_SUITE_P(On, WorkingMemory,
                         MatcherTest::flavours({Preset::Fast, Preset::Balanced, Preset::Accurate}),
                         MatcherTest::name_of);

using TooMuchMemory = MatcherTest;

TEST_P(TooMuchMemory, IsNamedWithWhatWouldFit) {
  options_.disparities = kMaxDisparities;
  options_.paths = 8;
  Matcher matcher(options_);
  const std::uint64_t required = matcher.required_bytes(kMaxImageSide, kMaxImageSide);
  EXPECT_GT(required, std::uint64_t{48} << 30);
  if (options_.backend == Backend::Cpu && free_host_bytes() > required) GTEST_SKIP() << "it fits";
  const std::string error = error_of([&] { matcher.reserve(kMaxImageSide, kMaxImageSide); });
  EXPECT_TRUE(contains(error, "matching 16384x16384 over 512 disparities needs " +
                                  std::to_string((required + kMib - 1) / kMib) + " MiB, but"));
  EXPECT_TRUE(contains(error, " would fit"));
  EXPECT_EQ(matcher.working_bytes(), 0U);
  const Pair pair = render(90, 30, {wall(7)});
  EXPECT_GT(share_near(matcher.compute(pair.left, pair.right), Rect(20, 0, 60, 30), 7), 0.9);
}

INSTANTIATE_TEST_SUITE_P(On, TooMuchMemory, MatcherTest::flavours({Preset::Accurate}),
                         MatcherTest::name_of);

TEST(Shortage, OffersOnlyWhatFits) {
  const MatchPlan plan = make_plan(resolve_preset(range_of(256)), 2048, 1024);
  const BytesOf bytes_of = [](const MatchPlan& any) {
    return std::uint64_t{1} * any.width * any.height *
           (any.options.preset == Preset::Fast ? 40 : any.options.disparities);
  };
  const std::string need =
      "matching 2048x1024 over 256 disparities needs 512 MiB, but the GPU has ";
  EXPECT_EQ(
      shortage_text(plan, bytes_of, "the GPU", 200 * kMib),
      need + "200 MiB free; 64 disparities, or the fast preset, or images of 1105x552 would fit");
  EXPECT_EQ(shortage_text(plan, bytes_of, "the GPU", 20 * kMib),
            need + "20 MiB free; images of 348x174 would fit");
  EXPECT_EQ(shortage_text(plan, bytes_of, "the GPU", 0), need + "0 MiB free");
}

TEST(FreeHostBytes, AreWhatIsAvailableWithinTheContainersCap) {
  const TempFolder root;
  const auto write = [&](const std::string& folder, const std::string& name, const char* text) {
    support::make_folders(root / folder);
    root.write(folder + "/" + name, text);
  };
  write("proc", "meminfo", "MemTotal: 9000 kB\nMemAvailable: 3000 kB\nSwapFree: 72 kB\n");
  write("sys/fs/cgroup", "memory.max", "max\n");
  EXPECT_EQ(free_host_bytes(root.path()), 3 * kMib);
  write("sys/fs/cgroup", "memory.max", "2097152\n");
  EXPECT_EQ(free_host_bytes(root.path()), 2 * kMib);
  write("sys/fs/cgroup/memory", "memory.limit_in_bytes", "1048576\n");
  EXPECT_EQ(free_host_bytes(root.path()), kMib);
}

struct Held {
  long long device_bytes, resident_bytes, descriptors;
};

Held held_now() {
  long long pages = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> pages >> resident;
  return {-static_cast<long long>(free_device_bytes(current_cuda_device())),
          resident * sysconf(_SC_PAGESIZE),
          static_cast<long long>(support::list_folder("/proc/self/fd").size())};
}

// Another program that takes GPU memory meanwhile would fail this.
TEST(MatchersOnGpu, AThousandComeAndGoAndLeaveNothing) {
  SKIP_WITHOUT_GPU();
  const Pair pair = render(320, 120, {wall(9)});
  const auto run = [&](int count) {
    for (int i = 0; i < count; ++i) {
      Options options = range_of(16 + i % 5 * 24);
      options.backend = Backend::Cuda;
      options.preset = static_cast<Preset>(i % 3);
      options.temporal = i % 2 == 0;
      Matcher(options).compute(pair.left, pair.right);
    }
    return held_now();
  };
  const Held before = run(60), after = run(1000);
  RecordProperty("device_growth_bytes", std::to_string(after.device_bytes - before.device_bytes));
  RecordProperty("resident_growth_bytes",
                 std::to_string(after.resident_bytes - before.resident_bytes));
  // An integrated GPU's free memory is the whole system's.
  if (!system_info().devices[0].integrated) {
    EXPECT_LE(after.device_bytes, before.device_bytes);
  }
  EXPECT_LT(after.resident_bytes - before.resident_bytes, 1 << 20);
  EXPECT_EQ(after.descriptors, before.descriptors);
}

}  // namespace
}  // namespace test
}  // namespace cstereo
