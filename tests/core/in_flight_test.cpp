// Pairs in flight give what the same pairs give one at a time.
#include "lib/pipeline/access.h"
#include "tests/core/allocations.h"
#include "tests/core/backends.h"
#include "tests/core/buffer.h"

namespace cstereo {
namespace test {
namespace {

using Grey = Image<std::uint8_t>;

constexpr int kWidth = 96, kHeight = 48;
constexpr unsigned kEveryImage = Frame::kGround - 1;

Pair scene(int step, int width = kWidth) {
  return render(width, kHeight, {wall(4 + 0.3 * (step % 2)), {{30 + 3 * step, 12, 24, 24}, 10}},
                {2, static_cast<unsigned>(step + 1), 0, 0});
}

Pipeline::RigForSize rig_with(double k1) {
  return [k1](int width, int height, std::vector<std::string>*) {
    Rig rig;
    rig.width = width;
    rig.height = height;
    rig.left = rig.right = {120, 120, width / 2.0, height / 2.0, Lens::RadialTangential, {{k1}}};
    rig.translation_m = {{-0.1, 0, 0}};
    return rig;
  };
}

template <typename Pixel>
std::string bytes_of(const ImageView<const Pixel>& view) {
  if (view.empty()) return "";
  return {reinterpret_cast<const char*>(view.data), view.pitch_bytes * view.height};
}

// All that a Frame says, as one value to compare.
std::string contents_of(const Frame& frame) {
  std::string all = std::to_string(frame.time_ns) + frame.camera_fault +
                    (frame.health ? std::to_string(frame.health_age) : "unchecked");
  for (const Notice& notice : frame.notices) all += notice.text;
  all.append(frame.dsi.data, frame.dsi.data + frame.dsi.cell_count());
  return all + bytes_of(frame.disparity) + bytes_of(frame.confidence) + bytes_of(frame.left) +
         bytes_of(frame.right) + bytes_of(frame.depth_m) + bytes_of(frame.depth_mm) +
         bytes_of(frame.points) + bytes_of(frame.overlay);
}

class InFlight : public MatcherTest {
 protected:
  Pipeline make_pipeline(HostMemory memory = HostMemory::AsItIs) const {
    Pipeline pipeline(options_);
    PipelineAccess::setup(pipeline).host_memory = memory;
    pipeline.set_rig(rig_with(0));
    return pipeline;
  }

  // A run in which all that can change does. Each pair's images are gone once it is submitted.
  std::vector<std::string> eventful_run(int most_in_flight, HostMemory memory) {
    options_.temporal = true;
    Pipeline pipeline = make_pipeline(memory);
    Options options = options_;
    std::vector<std::string> frames;
    for (int i = 0; i < 22; ++i) {
      options.health_check = i >= 13;
      options.disparities = i < 9 ? 32 : 16;
      if (i == 0 || i == 9 || i == 13) pipeline.set_options(options);
      if (i == 7) pipeline.set_rig(rig_with(-0.05));
      OverlayStyle style;
      style.near_px = 12 + i % 3;
      if (i % 4 == 3) style.width = style.height = 60 + i;
      pipeline.set_overlay_style(style);

      Pair pair = scene(i, i == 11 ? 80 : kWidth);
      if (i >= 14 && i < 18) pair.right = scene(14).right;
      if (i == 19) pair.left = Grey(kWidth, kHeight, 4);
      const unsigned outputs = i == 2 || i == 15 ? 0 : i == 4 ? Frame::kOverlay : kEveryImage;
      pipeline.submit({pair.left, pair.right, i, i == 5}, outputs);
      pair.left = pair.right = Grey(kWidth, kHeight, 99);
      if (pipeline.in_flight() == most_in_flight) frames.push_back(contents_of(pipeline.receive()));
    }
    while (pipeline.in_flight() > 0) frames.push_back(contents_of(pipeline.receive()));
    return frames;
  }
};

TEST_P(InFlight, GiveTheFramesThatTheCpuGivesOneAtATime) {
  const Backend backend = options_.backend;
  options_.backend = Backend::Cpu;
  const std::vector<std::string> expected = eventful_run(1, HostMemory::AsItIs);
  EXPECT_TRUE(contains(expected[17], "the right camera is frozen"));
  EXPECT_TRUE(contains(expected[19], "the left camera is dark"));
  options_.backend = backend;
  const std::pair<int, HostMemory> ways[] = {{2, HostMemory::AsItIs},
                                             {4, HostMemory::Separate},
                                             {2, HostMemory::Shared},
                                             {3, HostMemory::Uncached}};
  for (const auto& way : ways) {
    const std::vector<std::string> frames = eventful_run(way.first, way.second);
    ASSERT_EQ(frames.size(), expected.size());
    for (std::size_t i = 0; i < frames.size(); ++i) {
      EXPECT_TRUE(frames[i] == expected[i]) << "pair " << i << " with " << way.first;
    }
  }
}

TEST_P(InFlight, CountThePairsBetweenHealthChecks) {
  const Pair pair = scene(0, 48);
  Pipeline pipeline(options_);
  pipeline.submit({pair.left, pair.right});
  for (unsigned i = 0; i < 36; ++i) {
    pipeline.submit({pair.left, pair.right});
    EXPECT_EQ(pipeline.receive().health_age, i < 32 ? 0 : i % 32);
  }
}

TEST_P(InFlight, TakeEveryLayoutInEitherMemory) {
  options_.health_check = false;
  const Pair pair = scene(0);
  Grey side_by_side(2 * kWidth + 3, kHeight), interleaved(2 * kWidth, kHeight);
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      side_by_side(x, y) = interleaved(2 * x, y) = pair.left(x, y);
      side_by_side(kWidth + 3 + x, y) = interleaved(2 * x + 1, y) = pair.right(x, y);
    }
  }
  const std::string expected = bytes_of<Disparity>(match(pair));
  for (const Memory memory : {Memory::Host, on_gpu() ? Memory::Device : Memory::Host}) {
    const PaddedImage<std::uint8_t> wide(side_by_side, memory, 5, 1), mixed(interleaved, memory, 2);
    const InputImage left = wide.view().crop({0, 0, kWidth, kHeight});
    const auto byte_of = [&](PixelFormat format) {
      return InputImage(mixed.view().data, format, kWidth, kHeight, mixed.view().pitch_bytes,
                        memory);
    };
    Pipeline pipeline = make_pipeline(HostMemory::Shared);
    pipeline.submit({left, wide.view().crop({kWidth + 3, 0, kWidth, kHeight})});
    pipeline.submit({byte_of(PixelFormat::Yuyv), byte_of(PixelFormat::Uyvy)});
    pipeline.submit({left, pair.right});
    for (int i = 0; i < 3; ++i)
      EXPECT_TRUE(bytes_of(pipeline.receive().disparity) == expected) << i;
  }
}

TEST_P(InFlight, AllocateNothingOnceTheyAreSteady) {
  options_.health_check = false;
  const Pair pair = scene(0);
  Pipeline pipeline = make_pipeline();
  const auto step = [&] {
    pipeline.wait_until_nearly_done();
    pipeline.submit({pair.left, pair.right}, kEveryImage);
    if (pipeline.in_flight() == 2) pipeline.receive();
  };
  for (int i = 0; i < 4; ++i) step();
  const long before = allocations();
  for (int i = 0; i < 4; ++i) step();
  EXPECT_EQ(allocations(), before);
}

TEST_P(InFlight, SurviveMistakesAndMayBeAbandoned) {
  options_.health_check = false;
  const Pair first = scene(0), second = scene(1);
  const TimedPair pair(second.left, second.right);
  Frame kept;
  {
    Pipeline pipeline(options_);
    EXPECT_FALSE(pipeline.wait_until_nearly_done());
    EXPECT_TRUE(contains(error_of([&] { pipeline.receive(); }), "no pair is in flight"));
    pipeline.submit({first.left, first.right});
    EXPECT_TRUE(contains(error_of([&] { pipeline.process(pair); }), "received first"));
    EXPECT_TRUE(contains(error_of([&] { pipeline.submit(pair, kEveryImage); }), "the baseline"));
    EXPECT_EQ(pipeline.in_flight(), 1);
    for (int i = 0; i < 3; ++i) pipeline.submit(pair, Frame::kDisparity | Frame::kOverlay);
    EXPECT_TRUE(contains(error_of([&] { pipeline.submit(pair); }), "4 pairs are in flight"));
    kept = pipeline.receive();
    EXPECT_TRUE(bytes_of(pipeline.receive().disparity) == bytes_of<Disparity>(match(second)));
  }
  EXPECT_TRUE(bytes_of(kept.disparity) == bytes_of<Disparity>(match(first)));
}

INSTANTIATE_TEST_SUITE_P(On, InFlight, MatcherTest::flavours({Preset::Balanced}),
                         MatcherTest::name_of);

}  // namespace
}  // namespace test
}  // namespace cstereo
