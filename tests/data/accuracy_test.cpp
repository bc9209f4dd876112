// Holds each preset's scores on our own scenes, as the public ones of docs/accuracy.md cannot be in
// the project. A score that has changed on purpose, either way, is updated here and on that page.
#include <array>
#include <cmath>
#include <random>

#include "cstereo/io.h"
#include "cstereo/matcher.h"
#include "cstereo/opencv.h"
#include "data/renderer/renderer.h"
#include "tests/common/environment.h"

namespace cstereo {
namespace test {
namespace {

using namespace renderer;

/// In % of the scored pixels: values within the tolerance, other values, and those within 0.5 px.
struct Scores {
  double right, wrong, close;
};

struct Case {
  Picture pair;
  cv::Mat_<float> truth_px;
  cv::Mat_<uchar> scored;
  float tolerance_px;
};

Scores scores_of(const Case& scene, Preset preset) {
  Options options;
  options.preset = preset;
  options.disparities = 64;
  const Image<Disparity> map =
      Matcher(options).compute(input_of(scene.pair.left), input_of(scene.pair.right));
  const double share = 100.0 / cv::countNonZero(scene.scored);
  Scores scores = {};
  for (int y = 0; y < map.height(); ++y) {
    for (int x = 0; x < map.width(); ++x) {
      if (scene.scored(y, x) == 0 || map(x, y) == kInvalidDisparity) continue;
      const float error =
          std::abs(static_cast<float>(map(x, y)) / kDisparityScale - scene.truth_px(y, x));
      (error <= scene.tolerance_px ? scores.right : scores.wrong) += share;
      if (error <= 0.5F) scores.close += share;
    }
  }
  return scores;
}

// The slack is for another processor's rounding in the renderer.
void expect_scores(const Case& scene, const std::array<Scores, 3>& fast_balanced_accurate) {
  for (const Preset preset : {Preset::Fast, Preset::Balanced, Preset::Accurate}) {
    const Scores found = scores_of(scene, preset);
    const Scores& held = fast_balanced_accurate[static_cast<int>(preset)];
    EXPECT_TRUE(std::abs(found.right - held.right) <= 0.5 &&
                std::abs(found.wrong - held.wrong) <= 0.3 &&
                std::abs(found.close - held.close) <= 0.5)
        << to_string(preset)
        << cv::format(" now scores {%.1f, %.1f, %.1f}", found.right, found.wrong, found.close);
  }
}

Case yard() {
  const auto sample = [](const std::string& name) {
    return read_image(source_path("data/sample/" + name));
  };
  Case scene = {{sample("left.png"), sample("right.png")}, {}, sample("nocc.png") == 255, 3};
  sample("disp.png").convertTo(scene.truth_px, CV_32F, 1.0 / 256);
  return scene;
}

// The noise is uniform, and the same with every standard library.
void expose(cv::Mat& image, double gain, int most_noise, unsigned seed) {
  std::mt19937 random(seed);
  for (cv::Vec3b& pixel : cv::Mat_<cv::Vec3b>(image)) {
    const int noise = static_cast<int>(random() % (2 * most_noise + 1)) - most_noise;
    for (int i = 0; i < 3; ++i) pixel[i] = cv::saturate_cast<uchar>(gain * pixel[i] + noise);
  }
}

Case exposed_yard(double left_gain, double right_gain, int most_noise) {
  Case scene = yard();
  expose(scene.pair.left, left_gain, most_noise, 1);
  expose(scene.pair.right, right_gain, most_noise, 2);
  return scene;
}

// Only the objects are scored. The wall is at 5 m, which is 20 px, and there a pixel is 2 cm wide.
Case before_a_wall(Scene objects, float tolerance_px) {
  const StereoCamera camera = {{320, 160}, 250, 0.4, {0, 0, 0}, 0, 0};
  objects.push_back(placed(box({20, 20, 1}), bricks(), {0, 0, 5.5}));
  const Truth truth = render_truth(objects, camera);
  Picture pair = render(objects, camera, 2);
  expose(pair.left, 1, 2, 1);
  expose(pair.right, 1, 2, 2);
  return {pair, truth.disparity_px, (truth.disparity_px > 21) & (truth.visibility == 255),
          tolerance_px};
}

Material veined() {
  return marble({0.5, 0.5, 0.45}, {0.1, 0.1, 0.15});
}

TEST(Accuracy, Yard) {
  expect_scores(yard(), {{{98.7, 0.4, 97.3}, {98.9, 0.4, 98.2}, {98.9, 0.4, 98.2}}});
}

TEST(Accuracy, Noise) {
  expect_scores(exposed_yard(1, 1, 16),
                {{{95.8, 1.5, 82.0}, {97.0, 1.6, 82.4}, {97.1, 1.6, 83.2}}});
}

TEST(Accuracy, Dark) {
  expect_scores(exposed_yard(0.1, 0.1, 1),
                {{{95.9, 1.6, 84.3}, {94.3, 1.5, 82.8}, {94.5, 1.5, 84.3}}});
}

TEST(Accuracy, Glare) {
  expect_scores(exposed_yard(1.6, 1.8, 2),
                {{{94.8, 2.6, 84.7}, {94.1, 2.7, 83.4}, {95.1, 2.4, 83.9}}});
}

// Upright and level rods of 3 to 6 px.
TEST(Accuracy, Rods) {
  Scene rods;
  for (int i = 0; i < 4; ++i) {
    const double width = 0.03 + 0.01 * i;
    rods.push_back(placed(box({width, 1.2, 0.02}), veined(), {-0.8 + 0.3 * i, 0, 2.5}));
    rods.push_back(placed(box({0.9, width, 0.02}), veined(), {0.9, -0.5 + 0.3 * i, 2.5}));
  }
  expect_scores(before_a_wall(rods, 3),
                {{{61.8, 10.4, 61.8}, {70.3, 9.8, 69.6}, {75.5, 6.3, 75.5}}});
}

// Plates of 12 to 27 px, 2 to 4 px in front of the wall.
TEST(Accuracy, Steps) {
  Scene plates;
  for (int step_px = 2; step_px <= 4; ++step_px) {
    for (int i = 0; i < 4; ++i) {
      const double side = 0.21 + 0.09 * i;
      plates.push_back(placed(box({side, side, 0.01}), veined(),
                              {-1.3 + i, 0.9 * (step_px - 3), 100.0 / (20 + step_px)}));
    }
  }
  expect_scores(before_a_wall(plates, 1),
                {{{98.8, 1.1, 96.9}, {99.3, 0.7, 99.1}, {99.3, 0.7, 99.0}}});
}

// A crate at 80 px, so every value on it is wrong.
TEST(Accuracy, NearerThanTheRange) {
  const Scene near = {placed(box({0.5, 0.5, 0.5}), crate(0.5, {0.6, 0.4, 0.2}), {0.2, 0, 1.5})};
  expect_scores(before_a_wall(near, 3), {{{0.0, 5.0, 0.0}, {0.0, 10.1, 0.0}, {0.0, 8.0, 0.0}}});
}

}  // namespace
}  // namespace test
}  // namespace cstereo
