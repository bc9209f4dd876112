// A TX2's limits on a block, which the tests of the engines keep to on any GPU.
#include "apps/cstereo/bench/scene.h"
#include "kernels/launch/launcher.h"
#include "lib/matcher/engine.h"
#include "tests/common/environment.h"

namespace cstereo {
namespace test {
namespace {

std::string error_within(const kernels::BlockLimits& limits) {
  const bench::Scene scene = bench::make_scene(96, 40, 0, 64);
  Options options;
  options.backend = Backend::Cuda;
  options.disparities = 64;
  EngineSetup setup;
  setup.gpu_engine = GpuEngine::Staged;
  setup.limits = &limits;
  return error_of([&] {
    Matcher matcher(options);
    MatcherAccess::setup(matcher) = setup;
    matcher.compute(scene.left, scene.right);
  });
}

TEST(BoardLimits, CountRegistersAsATx2Does) {
  EXPECT_EQ(kernels::kTx2Limits.most_threads(32), 1024);
  EXPECT_EQ(kernels::kTx2Limits.most_threads(33), 768);
  EXPECT_EQ(kernels::kTx2Limits.most_threads(255), 128);
}

TEST(BoardLimitsOnGpu, AShapePastThemIsRefused) {
  SKIP_WITHOUT_GPU();
  EXPECT_EQ(error_within(kernels::kTx2Limits), "no error");
  EXPECT_TRUE(contains(error_within({256, 48 * 1024}), "too many resources"));
  EXPECT_TRUE(contains(error_within({32768, 11 * 1024}), "census: too many resources"));
}

}  // namespace
}  // namespace test
}  // namespace cstereo
