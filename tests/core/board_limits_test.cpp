// Every GPU test of this program runs within a TX2's limits on a block, whatever the GPU.
#include "kernels/limits.h"
#include "lib/bench/scene.h"
#include "lib/core/src/engine.h"
#include "tests/common/environment.h"

namespace cstereo {
namespace test {
namespace {

struct LikeATx2 : ::testing::Environment {
  void SetUp() override { kernels::imposed_limits() = &kernels::kTx2Limits; }
};
const ::testing::Environment* const kLikeATx2 = ::testing::AddGlobalTestEnvironment(new LikeATx2);

std::string error_within(const kernels::BlockLimits& limits) {
  const bench::Scene scene = bench::make_scene(96, 40, 0, 64);
  Options options;
  options.backend = Backend::Cuda;
  options.disparities = 64;
  kernels::imposed_limits() = &limits;
  std::string error = error_of([&] {
    Matcher matcher(options);
    MatcherAccess::force(matcher, {GpuEngine::Staged, GpuArithmetic::Auto});
    matcher.compute(scene.left, scene.right);
  });
  kernels::imposed_limits() = &kernels::kTx2Limits;
  return error;
}

TEST(BoardLimits, AreATx2sInEveryTest) {
  ASSERT_NE(kernels::imposed_limits(), nullptr);
  EXPECT_EQ(kernels::imposed_limits()->most_threads(32), 1024);
  EXPECT_EQ(kernels::imposed_limits()->most_threads(33), 768);
  EXPECT_EQ(kernels::imposed_limits()->most_threads(255), 128);
}

TEST(BoardLimitsOnGpu, AShapePastThemIsRefused) {
  SKIP_WITHOUT_GPU();
  EXPECT_EQ(error_within(kernels::kTx2Limits), "no error");
  EXPECT_TRUE(contains(error_within({256, 48 * 1024}), "too many resources"));
  // This stage's shared memory is all dynamic.
  EXPECT_TRUE(contains(error_within({32768, 64}), "census + DSI: too many resources"));
}

}  // namespace
}  // namespace test
}  // namespace cstereo
