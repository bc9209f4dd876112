#include "cstereo/pipeline.h"

#include <cstring>
#include <thread>

#include "tests/core/allocations.h"
#include "tests/core/backends.h"

namespace cstereo {
namespace test {
namespace {

using Kind = HealthWarning::Kind;

constexpr int kWidth = 160, kHeight = 80;
constexpr std::int64_t kSecond = 1000000000;
constexpr unsigned kEveryImage = Frame::kDsi - 1;

Pair view_of_wall(double disparity = 6, double row_offset_px = 0, int width = kWidth) {
  return render(width, kHeight, {wall(disparity)}, {2, 0, row_offset_px, 0});
}

// Two views of the wall have the same left image, which in a camera's pairs would be frozen.
TimedPair still(const Pair& pair) {
  TimedPair timed(pair.left, pair.right);
  timed.origin = TimedPair::Origin::Stills;
  return timed;
}

Rig rig_of(int width, int height, double k1 = 0) {
  Rig rig;
  rig.width = width;
  rig.height = height;
  rig.left = rig.right = {200, 200, width / 2.0, height / 2.0, Lens::RadialTangential, {{k1}}};
  rig.translation_m = {{-0.1, 0, 0}};
  return rig;
}

template <typename Pixel>
bool equal(ImageView<const Pixel> view, const Image<Pixel>& image) {
  return view.width == image.width() && view.height == image.height() &&
         std::memcmp(static_cast<const void*>(view.data), image.pixels().data(),
                     view.pitch_bytes * view.height) == 0;
}

std::string said(const Frame& frame) {
  std::string all;
  for (const Notice& notice : frame.notices)
    all += (notice.is_fault ? "! " : "") + notice.text + "\n";
  return all;
}

class Pipelines : public MatcherTest {};

TEST_P(Pipelines, GiveWhatADepthMatcherGivesAndOnlyWhatIsAskedFor) {
  const Pair pair = view_of_wall();
  const Rig rig = rig_of(kWidth, kHeight, -0.05);
  Image<Disparity> map(kWidth, kHeight);
  Image<std::uint8_t> confidence(kWidth, kHeight), left = confidence, right = confidence;
  Image<float> metres(kWidth, kHeight);
  Image<std::uint16_t> millimetres(kWidth, kHeight);
  Image<CloudPoint> points(kWidth, kHeight);
  DepthOutputs outputs;
  outputs.disparity = map;
  outputs.confidence = confidence;
  outputs.left = left;
  outputs.right = right;
  outputs.depth_m = metres;
  outputs.depth_mm = millimetres;
  outputs.points = points;
  DepthMatcher(rig, options_).compute(pair.left, pair.right, outputs);

  Pipeline pipeline(options_);
  pipeline.set_rig(rig);
  const Frame all = pipeline.process({pair.left, pair.right, 42}, kEveryImage);
  EXPECT_TRUE(equal(all.disparity, map) && equal(all.confidence, confidence));
  EXPECT_TRUE(equal(all.left, left) && equal(all.right, right));
  EXPECT_TRUE(equal(all.depth_m, metres) && equal(all.depth_mm, millimetres));
  EXPECT_TRUE(equal(all.points, points));
  EXPECT_EQ(all.time_ns, 42);
  EXPECT_EQ(all.geometry.focal_px, rectify(rig).geometry().focal_px);
  EXPECT_NE(all.options.rectification, nullptr);

  const Frame one = pipeline.process({pair.left, pair.right}, Frame::kDepthMm);
  EXPECT_TRUE(equal(one.depth_mm, millimetres));
  EXPECT_TRUE(one.disparity.empty() && one.left.empty() && one.right.empty() && one.points.empty());
}

TEST_P(Pipelines, KeepAFramesPixelsWhileItLivesAndThenUseThemAgain) {
  const Pair near = view_of_wall(12), far = view_of_wall(4);
  options_.health_check = false;
  std::vector<Frame> frames;
  {
    Pipeline pipeline(options_);
    pipeline.set_rig(rig_of(kWidth, kHeight));
    const auto process = [&] { pipeline.process({far.left, far.right}, kEveryImage); };
    frames.push_back(pipeline.process({near.left, near.right}));
    for (int i = 0; i < 3; ++i) process();
    const long before = allocations();
    for (int i = 0; i < 5; ++i) process();
    EXPECT_EQ(allocations(), before);
    for (int i = 0; i < 20; ++i) frames.push_back(pipeline.process({far.left, far.right}));
  }
  EXPECT_TRUE(equal(frames.front().disparity, match(near)));
  EXPECT_TRUE(equal(frames.back().disparity, match(far)));
}

TEST_P(Pipelines, RestartTheTemporalFilterAtACutAJumpInTimeOrANewRig) {
  const Pair first = view_of_wall(6.5), second = view_of_wall(6);
  options_.temporal = true;
  options_.health_check = false;  // The two share their left image, as a frozen camera's would.
  const Image<Disparity> alone = match(second);
  Pipeline pipeline(options_);
  const auto restarts = [&](
                            std::int64_t step_ns, bool cut, std::int64_t period_ns = 0,
                            const std::function<void()>& between = [] {}) {
    pipeline.process({first.left, first.right, 9 * kSecond, true}, 0);
    between();
    TimedPair pair(second.left, second.right, 9 * kSecond + step_ns, cut);
    pair.period_ns = period_ns;
    return equal(pipeline.process(pair).disparity, alone);
  };
  EXPECT_FALSE(restarts(0, false));
  EXPECT_FALSE(restarts(kSecond, false));
  EXPECT_FALSE(restarts(3 * kSecond, false, 2 * kSecond));
  EXPECT_TRUE(restarts(1, true));
  EXPECT_TRUE(restarts(-1, false));
  EXPECT_TRUE(restarts(3 * kSecond, false));
  EXPECT_TRUE(restarts(1, false, 0, [&] { pipeline.set_rig(Rectification()); }));
  options_.opacity = 0.1;
  EXPECT_FALSE(restarts(1, false, 0, [&] { pipeline.set_options(options_); }));
}

INSTANTIATE_TEST_SUITE_P(On, Pipelines, MatcherTest::flavours({Preset::Balanced}),
                         MatcherTest::name_of);

Options on_cpu() {
  Options options;
  options.backend = Backend::Cpu;
  options.disparities = 16;
  return options;
}

TEST(Pipeline, AsksForEachSizesRigOnceAndTellsEachNoteOnce) {
  Pipeline pipeline(on_cpu());
  std::vector<int> asked;
  pipeline.set_rig([&](int width, int height, std::vector<std::string>* notes) {
    if (width == 99) throw Error("no such rig");
    asked.push_back(width);
    notes->push_back("file" + std::to_string(width) + ": a guess");
    return rig_of(width, height);
  });
  std::string notices;
  for (const int width : {160, 120, 160}) {
    const Pair pair = view_of_wall(8, 0, width);
    const Frame frame = pipeline.process({pair.left, pair.right}, Frame::kDepthM);
    EXPECT_EQ(frame.depth_m.width, width);
    EXPECT_NEAR(frame.depth_m(60, 40), 200 * 0.1 / 8, 0.1);
    notices += said(frame);
    EXPECT_EQ(error_of([&] { pipeline.prepare(99, 99); }), "no such rig");
  }
  EXPECT_EQ(asked, (std::vector<int>{160, 120}));
  EXPECT_EQ(notices, "file160: a guess\n");
}

TEST(Pipeline, NamesWhatItCannotDoAndGoesOn) {
  const Pair pair = view_of_wall();
  Pipeline pipeline(on_cpu());
  const auto refusal = [&](unsigned outputs) {
    return error_of([&] { pipeline.process({pair.left, pair.right}, outputs); });
  };
  EXPECT_TRUE(contains(refusal(Frame::kPoints), "needs the baseline"));
  for (const double k1 : {0.0, 0.1}) {
    pipeline.set_rig(rig_of(100, 50, k1));
    EXPECT_EQ(refusal(Frame::kDisparity), "the images are 160x80, but the rig is for 100x50");
  }
  EXPECT_THROW(pipeline.process({pair.left, InputImage()}), Error);
  pipeline.set_rig(Rectification());
  EXPECT_EQ(refusal(Frame::kDisparity), "no error");

  Options options = on_cpu();
  options.roi = Rect(150, 0, 20, 20);
  EXPECT_THROW(pipeline.set_options(options), OptionError);
  EXPECT_EQ(pipeline.options().roi.width, 0);
  EXPECT_TRUE(equal(pipeline.process({pair.left, pair.right}).disparity,
                    Matcher(on_cpu()).compute(pair.left, pair.right)));

  const Image<std::uint8_t> large(2048, 2048);
  options.disparities = 512;
  EXPECT_TRUE(contains(error_of([&] {
                         Pipeline(options).process({large, large}, Frame::kDsi);
                       }),
                       "has 2048 MiB, but must have less"));
}

TEST(Pipeline, TellsOnceOfAFallBackToTheCpu) {
  const Pair pair = view_of_wall();
  const std::string problem = system_info().cuda_problem;
  Pipeline pipeline;
  EXPECT_EQ(pipeline.options().backend, problem.empty() ? Backend::Cuda : Backend::Cpu);
  EXPECT_EQ(said(pipeline.process({pair.left, pair.right})),
            problem.empty() ? "" : "matching on the CPU: " + problem + "\n");
  pipeline.set_options(Options());
  EXPECT_EQ(said(pipeline.process({pair.left, pair.right})), "");
}

TEST(Pipeline, OfflineChecksTheFirst32PairsAndThenEvery32nd) {
  const Pair good = view_of_wall(), beyond = view_of_wall(30);
  Pipeline pipeline(on_cpu());
  EXPECT_EQ(pipeline.process({beyond.left, beyond.right}, 0).health, nullptr);
  for (unsigned i = 0; i <= 65; ++i) {
    const Pair& pair = i < 40 ? good : beyond;
    const Frame frame = pipeline.process(still(pair));
    ASSERT_NE(frame.health, nullptr) << frame.camera_fault;
    EXPECT_EQ(frame.health_age, i < 32 ? 0 : i % 32);
    EXPECT_EQ(frame.health->has(Kind::Range), i >= 64);
    EXPECT_EQ(said(frame).substr(0, 24), i == 64 ? "! the range is too small" : "");
  }
}

TEST(Pipeline, FinishBringsTheResultOfTheLastCheck) {
  const Pair beyond = view_of_wall(30);
  Pipeline pipeline(on_cpu(), Pipeline::Mode::Live);
  EXPECT_EQ(said(pipeline.process({beyond.left, beyond.right})), "");
  EXPECT_TRUE(contains(pipeline.finish().at(0).text, "the range is too small"));
  EXPECT_TRUE(pipeline.finish().empty());
}

TEST(Pipeline, LiveChecksPairsOnAnotherThread) {
  const Pair good = view_of_wall(), beyond = view_of_wall(30);
  Options options = on_cpu();
  Pipeline pipeline(options, Pipeline::Mode::Live);
  const auto process_until = [&](const Pair& pair, const std::function<bool(const Frame&)>& done) {
    Frame frame;
    for (int i = 0; i < 3000 && !done(frame); ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      frame = pipeline.process(still(pair));
    }
    return frame;
  };
  const auto is_checked = [](const Frame& frame) { return frame.health != nullptr; };
  EXPECT_EQ(pipeline.process({good.left, good.right}).health, nullptr);
  EXPECT_EQ(process_until(good, is_checked).health->evidence, Health::Evidence::Enough);
  const Frame frame = process_until(beyond, [](const Frame& any) { return !any.notices.empty(); });
  EXPECT_TRUE(contains(said(frame), "; try min_disparity=0 disparities=48"));
  EXPECT_TRUE(frame.health->has(Kind::Range));
  EXPECT_GT(frame.health_age, 0U);

  // The check that this pair starts is of a range that is then given up.
  pipeline.finish();
  options.disparities = 20;
  pipeline.set_options(options);
  pipeline.process({beyond.left, beyond.right});
  options.disparities = 48;
  pipeline.set_options(options);
  EXPECT_TRUE(process_until(beyond, is_checked).health->warnings.empty());
  options.health_check = false;
  pipeline.set_options(options);
  EXPECT_EQ(pipeline.process({beyond.left, beyond.right}).health, nullptr);
}

}  // namespace
}  // namespace test
}  // namespace cstereo
