#include "tests/core/comparison.h"

#include "tests/core/buffer.h"

namespace cstereo {
namespace test {

Trial random_trial(std::mt19937& random, bool allows_8_paths, int most_p2) {
  const auto up_to = [&](int most) { return static_cast<int>(random() % (most + 1)); };
  const int width = 20 + up_to(130), height = 8 + up_to(50);
  Options options = range_of(1 + up_to(90), up_to(30) - 15);
  options.paths = allows_8_paths ? 4 + 4 * up_to(1) : 4;
  options.p2 = up_to(most_p2);
  options.p1 = up_to(options.p2);
  options.uniqueness_percent = up_to(1) * up_to(30);
  options.speckle_size = up_to(1) * up_to(300);
  options.min_confidence = up_to(1) * up_to(150);
  for (bool* flag : {&options.subpixel, &options.left_right_check, &options.median,
                     &options.fill_holes, &options.temporal}) {
    *flag = up_to(1) == 1;
  }
  if (up_to(1) == 1) options.roi = Rect(up_to(9), up_to(3), width - 9, height - 3);
  return {width, height, options};
}

std::vector<bench::Scene> grainy_frames(int width, int height, const Options& options, int count) {
  std::vector<bench::Scene> frames;
  for (int frame = 0; frame < count; ++frame) {
    frames.push_back(bench::make_scene(width, height, options.min_disparity, options.disparities,
                                       1 + frame / 2));
    const Image<std::uint8_t> grain = noise(width, height, frame, 12);
    for (int i = 0; i < width * height; ++i) frames.back().left(i, 0) += grain(i, 0);
  }
  return frames;
}

int expect_same_outputs(const bench::Scene& scene, Matcher& reference, std::vector<Matcher>& others,
                        Memory memory) {
  const int width = scene.left.width(), height = scene.left.height();
  Image<Disparity> map(width, height);
  Image<std::uint8_t> confidence(width, height);
  Outputs wanted(map);
  wanted.confidence = confidence;
  reference.compute(scene.left, scene.right, wanted);

  const PaddedImage<std::uint8_t> left(scene.left, memory, 3, 1), right(scene.right, memory, 6);
  for (Matcher& other : others) {
    const Options& options = other.options();
    SCOPED_TRACE(::testing::Message()
                 << "matcher " << &other - others.data() << " at " << width << "x" << height << "x"
                 << options.disparities << " from " << options.min_disparity);
    const PaddedImage<Disparity> got_map(width, height, memory, 1, 1);
    const PaddedImage<std::uint8_t> got_confidence(width, height, memory, 5);
    Outputs got(got_map.view());
    got.confidence = got_confidence.view();
    if (memory == Memory::Device) {
      other.enqueue(left.view(), right.view(), got, nullptr);
    } else {
      other.compute(left.view(), right.view(), got);
    }
    EXPECT_TRUE(same(got_map.pixels(), map.pixels()));
    EXPECT_TRUE(same(got_confidence.pixels(), confidence.pixels()));
  }
  return width * height - std::count(map.pixels().begin(), map.pixels().end(), kInvalidDisparity);
}

}  // namespace test
}  // namespace cstereo
