// Frames on the caller's own streams, buffers and graphs.
#include <atomic>
#include <thread>

#include "apps/cstereo/bench/scene.h"
#include "apps/cstereo/bench/testbed.h"
#include "lib/matcher/cuda/partition.h"
#include "lib/matcher/cuda/runtime.h"
#include "lib/matcher/engine.h"
#include "tests/common/environment.h"
#include "tests/core/buffer.h"

namespace cstereo {
namespace test {
namespace {

constexpr int kWidth = 96, kHeight = 40;
constexpr std::size_t kPixels = std::size_t{kWidth} * kHeight;

class StreamsOnGpu : public ::testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    options_.disparities = 32;
    options_.backend = Backend::Cpu;
    wanted_ = Matcher(options_).compute(scene_.left, scene_.right).pixels();
    options_.backend = Backend::Cuda;
    testbed_ = bench::make_device_testbed();
  }

  template <typename Pixel>
  ImageView<Pixel> pinned(const Image<Pixel>& image) {
    blocks_.push_back(cuda::make_pinned(kPixels * sizeof(Pixel)));
    auto* pixels = static_cast<Pixel*>(blocks_.back().get());
    std::copy_n(image.pixels().data(), kPixels, pixels);
    return {pixels, kWidth, kHeight};
  }

  // Returns the working memory that it took.
  std::size_t match_pinned(HostMemory memory) {
    Matcher matcher(options_);
    MatcherAccess::setup(matcher).host_memory = memory;
    const ImageView<Disparity> map = pinned(Image<Disparity>(kWidth, kHeight));
    matcher.enqueue(pinned(scene_.left), pinned(scene_.right), map, testbed_->stream());
    testbed_->finish();
    EXPECT_TRUE(same(std::vector<Disparity>(map.data, map.data + kPixels), wanted_));
    return matcher.working_bytes();
  }

  bench::Scene scene_ = bench::make_scene(kWidth, kHeight, 0, 32);
  Options options_;
  std::vector<Disparity> wanted_;
  std::vector<cuda::PinnedBlock> blocks_;
  std::unique_ptr<bench::Testbed> testbed_;
};

TEST_F(StreamsOnGpu, AnIntegratedGpuUsesPinnedImagesWhereTheyAre) {
  const std::size_t pair_and_map = (2 + sizeof(Disparity)) * kPixels;
  EXPECT_EQ(match_pinned(HostMemory::Separate) - match_pinned(HostMemory::Shared), pair_and_map);
}

TEST_F(StreamsOnGpu, AFailureNamesItsStage) {
  EXPECT_EQ(error_of([] { cuda::check(cudaErrorInvalidValue, "transpose"); }),
            std::string("CUDA failed in transpose: ") + cudaGetErrorString(cudaErrorInvalidValue));
  InputImage mislabelled = scene_.left;
  mislabelled.memory = Memory::Device;
  Matcher matcher(options_);
  EXPECT_TRUE(contains(error_of([&] { matcher.compute(mislabelled, scene_.right); }),
                       "upload: the left image is marked as device memory"));
  EXPECT_TRUE(same(matcher.compute(scene_.left, scene_.right).pixels(), wanted_));
}

TEST_F(StreamsOnGpu, ADevicePointerMarkedAsHostIsNamed) {
  const PaddedImage<std::uint8_t> image(scene_.left, Memory::Device, 0);
  const PaddedImage<Disparity> map(scene_.left.width(), scene_.left.height(), Memory::Device, 0);
  auto input = image.view();
  auto output = map.view();
  input.memory = output.memory = Memory::Host;
  Matcher matcher(options_);
  EXPECT_TRUE(contains(error_of([&] { matcher.compute(scene_.left, input); }),
                       "the right image is marked as host memory"));
  EXPECT_TRUE(contains(error_of([&] { matcher.compute(scene_.left, scene_.right, output); }),
                       "an output is marked as host memory"));
}

TEST_F(StreamsOnGpu, FramesOfOneMatcherOnSeveralStreamsTakeTurns) {
  const std::unique_ptr<bench::Testbed> other = bench::make_device_testbed();
  const ImageView<std::uint8_t> left = pinned(scene_.left), right = pinned(scene_.right);
  std::vector<ImageView<Disparity>> maps(20);
  for (ImageView<Disparity>& map : maps) map = pinned(Image<Disparity>(kWidth, kHeight));
  Matcher matcher(options_);
  for (std::size_t i = 0; i < maps.size(); ++i) {
    matcher.enqueue(left, right, maps[i], (i % 2 == 0 ? testbed_ : other)->stream());
  }
  // It waits for those before it, so they are done too.
  EXPECT_TRUE(same(matcher.compute(scene_.left, scene_.right).pixels(), wanted_));
  for (const ImageView<Disparity>& map : maps) {
    EXPECT_TRUE(same(std::vector<Disparity>(map.data, map.data + kPixels), wanted_));
  }
}

// CUDA forbids waiting for a device while any of its streams is being captured.
TEST_F(StreamsOnGpu, AnotherThreadMayWaitForTheDeviceWhileMatchersAreMade) {
  std::atomic<bool> done(false);
  std::atomic<int> failures(0);
  std::thread other([&] {
    while (!done) failures += cudaDeviceSynchronize() != cudaSuccess ? 1 : 0;
  });
  for (int i = 0; i < 50; ++i) {
    EXPECT_EQ(error_of([&] { Matcher(options_).compute(scene_.left, scene_.right); }), "no error");
  }
  done = true;
  other.join();
  EXPECT_EQ(failures, 0);
}

#if CUDART_VERSION >= 12000
TEST_F(StreamsOnGpu, AFrameCanBePartOfTheCallersGraph) {
  const PaddedImage<std::uint8_t> left(scene_.left, Memory::Device);
  const PaddedImage<std::uint8_t> right(scene_.right, Memory::Device);
  const PaddedImage<Disparity> map(kWidth, kHeight, Memory::Device);
  Matcher matcher(options_);
  matcher.reserve(kWidth, kHeight);

  // The strictest mode fails if a frame allocates or waits.
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(testbed_->stream(), cudaStreamCaptureModeGlobal), cudaSuccess);
  matcher.enqueue(left.view(), right.view(), map.view(), testbed_->stream());
  ASSERT_EQ(cudaStreamEndCapture(testbed_->stream(), &graph), cudaSuccess);
  const cuda::Owned<cudaGraph_t, cudaGraphDestroy> graph_owner(graph);
  ASSERT_EQ(cudaGraphInstantiate(&runnable, graph, 0), cudaSuccess);
  const cuda::Owned<cudaGraphExec_t, cudaGraphExecDestroy> runnable_owner(runnable);
  ASSERT_EQ(cudaGraphLaunch(runnable, testbed_->stream()), cudaSuccess);
  testbed_->finish();
  EXPECT_TRUE(same(map.pixels(), wanted_));
}
#endif

#if CUDART_VERSION >= 12050
// There a kernel has more blocks than can run at once, as on a Jetson.
TEST_F(StreamsOnGpu, FullSizeFramesOnTwoMultiprocessors) {
  if (cuda::architecture() < 90) GTEST_SKIP() << "this GPU may not split off two multiprocessors";
  const bench::Scene scene = bench::make_scene(1242, 375, 0, 128);
  options_.disparities = 128;
  options_.backend = Backend::Cpu;
  wanted_ = Matcher(options_).compute(scene.left, scene.right).pixels();
  options_.backend = Backend::Cuda;
  cuda::with_multiprocessors(2, [&] {
    Matcher matcher(options_);
    for (int frame = 0; frame < 5; ++frame) {
      EXPECT_TRUE(same(matcher.compute(scene.left, scene.right).pixels(), wanted_));
    }
  });
}
#endif

}  // namespace
}  // namespace test
}  // namespace cstereo
