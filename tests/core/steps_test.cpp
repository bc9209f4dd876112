// Each step on the GPU against its reference twin, so that no later filter can hide a difference.
#include <random>

#include "kernels/census/descriptors.h"
#include "kernels/input/adapt.h"
#include "kernels/post/consistency.h"
#include "kernels/post/output.h"
#include "kernels/post/smooth.h"
#include "kernels/post/speckle.h"
#include "kernels/post/verification.h"
#include "kernels/sgm/staged.h"
#include "lib/matcher/cuda/sgm.h"
#include "lib/matcher/reference/descriptors.h"
#include "lib/matcher/reference/filters.h"
#include "lib/matcher/reference/volume.h"
#include "tests/common/environment.h"
#include "tests/core/buffer.h"

namespace cstereo {
namespace test {
namespace {

class StepsOnGpu : public ::testing::TestWithParam<Rect> {
 protected:
  void SetUp() override { SKIP_WITHOUT_GPU(); }

  template <typename T>
  rules::Plane<T> blank_like(const rules::Plane<T>& plane) {
    const int rows = rules::round_up(plane.height, kernels::kDescriptorRowMultiple);
    return plane.data == nullptr
               ? plane
               : memory_.plane<T>(plane.width, rows).crop(0, 0, plane.width, plane.height);
  }

  template <typename T>
  rules::Plane<T> upload(const rules::Plane<T>& from) {
    const rules::Plane<T> plane = blank_like(from);
    copy(from, plane);
    return plane;
  }

  template <typename From, typename To>
  static void copy(const rules::Plane<From>& from, const rules::Plane<To>& to) {
    if (from.data == nullptr) return;
    cuda::check(cudaMemcpy2D(to.data, to.stride * sizeof(To), from.data, from.stride * sizeof(From),
                             from.width * sizeof(From), from.height, cudaMemcpyDefault),
                "a test");
  }

  // Of a plane in either memory.
  template <typename T>
  static std::vector<std::uint8_t> bytes_of(const rules::Plane<T>& plane) {
    if (plane.data == nullptr) return {};
    Image<std::uint8_t> bytes(static_cast<int>(plane.width * sizeof(T)), plane.height);
    copy(plane, plane_of(bytes));
    return bytes.pixels();
  }

  template <typename A, typename B>
  static ::testing::AssertionResult equal(const rules::Plane<A>& a, const rules::Plane<B>& b) {
    return same(bytes_of(a), bytes_of(b));
  }

  MatchPlan plan_for(Preset preset, int paths = 4) const {
    Options options;
    options.preset = preset;
    options.disparities = 40;
    options.min_disparity = -3;
    options.paths = paths;
    options.uniqueness_percent = 10;
    return make_plan(resolve_preset(options), width_, height_);
  }

  rules::Adaptation adaptation_for(const MatchPlan& plan) {
    return reference::adapt(plan.adaptation, plane_of(left_), plane_of(right_));
  }

  rules::Descriptors upload(const rules::Descriptors& from) {
    return {upload(from.left), upload(from.right), upload(from.levels), from.disparities};
  }

  // Winding components of many sizes, with holes between them.
  template <typename Pixel>
  Image<Pixel> maze(int step) const {
    std::mt19937 random(step);
    Image<Pixel> pixels(width_, height_);
    for (int i = 0; i < width_ * height_; ++i) {
      const int disparity = random() % 5 == 0 ? rules::kNoMatch : 500 + random() % 4 * step;
      pixels(i, 0) = {static_cast<std::int16_t>(disparity),
                      static_cast<std::uint8_t>(random() % 256),
                      static_cast<std::uint8_t>(random() % 64)};
    }
    return pixels;
  }

  int width_ = GetParam().width, height_ = GetParam().height;
  // Noise, so that the sums are close and any slip changes a winner.
  Image<std::uint8_t> left_ = noise(width_, height_, 3, 30), right_ = noise(width_, height_, 4, 45);
  cuda::Arena memory_;
};

const Preset kPresets[] = {Preset::Fast, Preset::Balanced, Preset::Accurate};

TEST_P(StepsOnGpu, Adaptation) {
  const MatchPlan plan = plan_for(Preset::Balanced);
  rules::Adaptation wanted = adaptation_for(plan);
  const rules::PairStatistics none = {};
  rules::PairStatistics* const statistics = memory_.copy_of(&none, 1);
  const rules::Plane<rules::Adaptation> got = {memory_.array<rules::Adaptation>(1), 1, 1, 1};
  for (int frame = 0; frame < 2; ++frame) {
    ASSERT_EQ(kernels::adapt(plan.adaptation, upload(plane_of(left_)), upload(plane_of(right_)),
                             statistics, got.data, {}),
              cudaSuccess);
    EXPECT_TRUE(equal(got, rules::Plane<rules::Adaptation>{&wanted, 1, 1, 1}));
  }
}

TEST_P(StepsOnGpu, Descriptors) {
  const cuda::Texture left(upload(plane_of(left_))), right(upload(plane_of(right_)));
  for (const Preset preset : kPresets) {
    const MatchPlan plan = plan_for(preset);
    const rules::Adaptation adaptation = adaptation_for(plan);
    reference::DescriptorStore store(plan, adaptation, plane_of(left_), plane_of(right_));
    const rules::Descriptors wanted = store.planes();
    const rules::Descriptors got = {blank_like(wanted.left), blank_like(wanted.right),
                                    blank_like(wanted.levels), wanted.disparities};
    ASSERT_EQ(
        kernels::make_descriptors({left.get(), right.get()}, plan.match_area(),
                                  preset == Preset::Fast, memory_.copy_of(&adaptation, 1), got, {}),
        cudaSuccess);
    EXPECT_TRUE(equal(got.left, wanted.left)) << to_string(preset);
    EXPECT_TRUE(equal(got.right, wanted.right)) << to_string(preset);
    EXPECT_TRUE(equal(got.levels, wanted.levels)) << to_string(preset);
  }
}

TEST_P(StepsOnGpu, StagedAggregationAndSelection) {
  for (const int paths : {4, 8}) {
    SgmPlan plan = plan_for(Preset::Balanced, paths).sgm;
    plan.width = width_;
    plan.height = height_;
    plan.disparities = 48;
    const rules::PenaltyTable penalties = adaptation_for(plan_for(Preset::Balanced)).penalties;
    const Image<std::uint8_t> costs = noise(width_ * 48, height_, 2, 32);
    Image<std::uint8_t> transposed(height_ * 48, width_);
    reference::Volume volume(plan);
    volume.measure(
        [&](int x, int y, int d) { return transposed(y * 48 + d, x) = costs(x * 48 + d, y); });
    volume.aggregate(plane_of(left_), penalties);
    Image<rules::Winner> wanted = volume.select();

    const kernels::Aggregation sgm = {48, paths, plan.selection, kernels::Arithmetic::Half,
                                      blank_like(plane_of(wanted))};
    const std::size_t cells = costs.pixels().size();
    const kernels::StoredVolumes volumes = {48, memory_.copy_of(costs.pixels().data(), cells),
                                            memory_.copy_of(transposed.pixels().data(), cells),
                                            memory_.array<std::uint8_t>(cells * paths)};
    ASSERT_EQ(kernels::aggregate(sgm, volumes, upload(plane_of(left_)),
                                 memory_.copy_of(&penalties, 1), {}),
              cudaSuccess);
    ASSERT_EQ(kernels::select_winners(sgm, volumes, {}), cudaSuccess);
    EXPECT_TRUE(equal(sgm.winners, plane_of(wanted)));
  }
}

TEST_P(StepsOnGpu, EachEnginesWinnersAndTheirMatches) {
  for (const Preset preset : kPresets) {
    MatchPlan plan = plan_for(preset);
    const rules::Adaptation adaptation = adaptation_for(plan);
    reference::DescriptorStore store(plan, adaptation, plane_of(left_), plane_of(right_));
    rules::Consistency& rule = plan.consistency;
    plan.attach(store.planes(), &adaptation);
    std::vector<rules::Span> spans(width_ + height_);
    rule.left_margins = rule.right_margins = {spans.data(), height_};
    for (int line = 0; line < width_ + height_; ++line)
      rule.left_margins.measure(plane_of(left_), line);
    reference::Volume volume(plan.sgm);
    volume.measure_blocks(plan.blocks(), rule.descriptors);
    volume.aggregate(plane_of(reference::block_levels(plan, rule.descriptors)),
                     adaptation.penalties);
    const Image<rules::Winner> winners = volume.select();
    rules::Verification& check = plan.verification;
    check.propagation.winners = plane_of(winners);
    Image<rules::Winner> verified = reference::verify(check);
    reference::Matches matches = reference::check_consistency(rule, verified);

    plan.attach(upload(store.planes()), memory_.copy_of(&adaptation, 1));
    rule.left_margins = rule.right_margins = {memory_.copy_of(spans.data(), spans.size()), height_};
    EngineSetup setup;
    setup.limits = &kernels::kTx2Limits;
    setup.arithmetic = GpuArithmetic::Half;
    const cuda::Queue queue(setup, nullptr);
    for (const GpuEngine engine :
         {GpuEngine::Staged, GpuEngine::LongSlices, GpuEngine::ShortSlices}) {
      SCOPED_TRACE(::testing::Message()
                   << to_string(preset) << ", engine " << static_cast<int>(engine));
      setup.gpu_engine = engine;
      const cuda::Sgm sgm(plan, setup, memory_);
      ASSERT_EQ(sgm.merge_blocks(queue), cudaSuccess);
      sgm.aggregate(memory_.array<std::uint8_t>(sgm.volume_bytes()), queue);
      EXPECT_TRUE(equal(sgm.winners(), plane_of(winners)));
      check.propagation.winners = sgm.winners();
      const rules::Plane<rules::Winner> got_verified = blank_like(plane_of(verified));
      ASSERT_EQ(kernels::verify(check, got_verified, queue), cudaSuccess);
      EXPECT_TRUE(equal(got_verified, plane_of(verified)));
      const rules::Plane<rules::Match> got = blank_like(plane_of(matches));
      ASSERT_EQ(kernels::check_consistency(rule, got_verified, got, queue), cudaSuccess);
      EXPECT_TRUE(equal(got, plane_of(matches)));
    }
  }
}

TEST_P(StepsOnGpu, Smoothing) {
  reference::Matches matches = maze<rules::Match>(11);
  rules::Adaptation adaptation = {};
  adaptation.alike_grey = 12;
  for (int i = 0; i < 4; ++i) {
    const rules::Smoothing rule = {i % 2 > 0, i < 2, 25, {6, 150, 90}, {9, 1000}, {20, 3000},
                                   40,        60,    90};
    reference::Smoothed wanted = reference::smooth(rule, adaptation.alike_grey, matches);
    const rules::Plane<rules::Estimate> got = blank_like(plane_of(wanted.estimates));
    const rules::Plane<std::uint8_t> evidence = blank_like(plane_of(wanted.evidence));
    ASSERT_EQ(kernels::smooth(rule, memory_.copy_of(&adaptation, 1), upload(plane_of(matches)), got,
                              evidence, {}),
              cudaSuccess);
    EXPECT_TRUE(equal(got, plane_of(wanted.estimates)));
    EXPECT_TRUE(equal(evidence, plane_of(wanted.evidence)));
  }
}

TEST_P(StepsOnGpu, Speckles) {
  for (const rules::Speckles& rule : {rules::Speckles{2, 0, 8, 4},
                                      {30, 0, 4, 8},
                                      {3000, 500, 8, 8},
                                      {1, 400, 4, 4},
                                      {5, 60000, 8, 12}}) {
    reference::Smoothed quads = {maze<rules::Estimate>(4), noise(width_, height_, 5, 63)};
    const kernels::Components components = {
        rule, upload(plane_of(quads.evidence)), memory_.plane<int>(width_, height_),
        memory_.plane<kernels::ComponentWeight>(width_, height_),
        memory_.plane<std::uint32_t>(rules::divide_up(width_, 32), height_)};
    const rules::Plane<rules::Estimate> got = upload(plane_of(quads.estimates));
    ASSERT_EQ(kernels::remove_speckles(got, components, {}), cudaSuccess);
    reference::remove_speckles(rule, quads);
    EXPECT_TRUE(equal(got, plane_of(quads.estimates))) << rule.least_size;
  }
}

TEST_P(StepsOnGpu, Upsampling) {
  MatchPlan plan = plan_for(Preset::Balanced);
  rules::Adaptation adaptation = adaptation_for(plan);
  reference::DescriptorStore store(plan, adaptation, plane_of(left_), plane_of(right_));
  width_ = plan.quad_columns();
  height_ = plan.quad_rows();
  reference::Estimates estimates = maze<rules::Estimate>(20);
  plan.attach(store.planes(), &adaptation);
  reference::Estimates wanted = reference::upsample(plan.upsampling, estimates);

  plan.attach(upload(store.planes()), memory_.copy_of(&adaptation, 1));
  plan.upsampling.estimates = upload(plane_of(estimates));
  const rules::Plane<rules::Estimate> got = blank_like(plane_of(wanted));
  ASSERT_EQ(kernels::upsample(plan.upsampling, got, {}), cudaSuccess);
  EXPECT_TRUE(equal(got, plane_of(wanted)));
}

INSTANTIATE_TEST_SUITE_P(At, StepsOnGpu,
                         ::testing::Values(Rect(0, 0, 1, 1), Rect(0, 0, 7, 70), Rect(0, 0, 33, 5),
                                           Rect(0, 0, 211, 97), Rect(0, 0, 4096, 3)),
                         [](const ::testing::TestParamInfo<Rect>& size) {
                           return size_text(size.param.width, size.param.height);
                         });

}  // namespace
}  // namespace test
}  // namespace cstereo
