#include "cstereo/health.h"

#include "tests/common/environment.h"
#include "tests/core/buffer.h"
#include "tests/core/layers.h"

namespace cstereo {
namespace test {
namespace {

using Evidence = Health::Evidence;
using Kind = HealthWarning::Kind;

constexpr int kWidth = 320, kHeight = 160;

// A wall at `nearer` + 6 px, and a box at `nearer` + 40.
Pair room(const Camera& camera = {}, double nearer = 0) {
  return render(kWidth, kHeight, {wall(nearer + 6), {Rect(150, 50, 90, 70), nearer + 40}}, camera);
}

Camera knocked(double row_offset_px, double roll = 0) {
  return {2, 0, row_offset_px, roll};
}

Health check(const Pair& pair, int disparities = 64, int min_disparity = 0, const Rect& roi = {}) {
  Options options;
  options.disparities = disparities;
  options.min_disparity = min_disparity;
  options.roi = roi;
  return check_health(pair.left, pair.right, options);
}

// The text of the only warning, if it is of this kind.
std::string only(const Health& health, Kind kind) {
  if (health.warnings.size() == 1 && health.has(kind)) return health.warnings[0].text;
  return std::to_string(health.warnings.size()) + " warnings, not one of the kind";
}

TEST(Health, FindsNothingWrongWithAGoodPair) {
  Pair pair = room();
  for (int i = 0; i < kWidth * kHeight; ++i) pair.right(i, 0) = pair.right(i, 0) / 2 + 9;
  const Health health = check(pair);
  EXPECT_EQ(health.evidence, Evidence::Enough);
  EXPECT_TRUE(health.warnings.empty());
  EXPECT_NEAR(health.row_offset_px, 0, 0.05);
  EXPECT_EQ(health.least_disparity, 6);
  EXPECT_EQ(health.greatest_disparity, 40);
  EXPECT_EQ(health.outside_share, 0);
  EXPECT_EQ(health.disparities, 64);
}

TEST(Health, MeasuresRowOffsets) {
  for (const double offset : {1.0, -1.0, 1.5, -2.25, 3.7, -5.5, 8.0, -8.0, 19.4, -33.0}) {
    const Health health = check(room(knocked(offset)));
    EXPECT_NEAR(health.row_offset_px, offset, 0.1);
    EXPECT_TRUE(contains(only(health, Kind::RowOffset), offset > 0 ? "px lower" : "px higher"));
  }
  EXPECT_TRUE(contains(only(check(room(knocked(3.05))), Kind::RowOffset), "right image is 3.0"));
  EXPECT_TRUE(check(room(knocked(0.4))).warnings.empty());
}

TEST(Health, GivesALargePairsFiguresInItsOwnPixels) {
  const Health health = check(render(1500, 750, {wall(150)}, knocked(-2.6)), 128);
  EXPECT_NEAR(health.row_offset_px, -2.6, 0.15);
  EXPECT_EQ(health.greatest_disparity, 150);
  EXPECT_TRUE(health.has(Kind::Range));
}

TEST(Health, TellsARolledCameraFromAShiftedOne) {
  EXPECT_TRUE(contains(only(check(room(knocked(1, 0.03))), Kind::UnevenRows), "not rectified"));
}

TEST(Health, SeesSwappedSidesEvenIfTheRowsAreOff) {
  const Pair pair = room(), off = room(knocked(3));
  EXPECT_EQ(only(check({pair.right, pair.left}), Kind::Swapped),
            "left and right look swapped: the scene's disparities are -40 to -6");
  const Health both = check({off.right, off.left});
  EXPECT_TRUE(both.has(Kind::Swapped) && both.has(Kind::RowOffset));
  EXPECT_TRUE(check({pair.right, pair.left}, 64, -63).warnings.empty()) << "the range says so too";
}

TEST(Health, SuggestsARangeThatWouldDo) {
  const struct {
    int nearer, disparities, min_disparity;
  } cases[] = {{0, 32, 0}, {0, 1, 0}, {0, 64, 20}, {-20, 64, 0}, {90, 64, 0}, {0, 512, 100}};
  for (const auto& given : cases) {
    const Pair pair = room({}, given.nearer);
    const Health health = check(pair, given.disparities, given.min_disparity);
    EXPECT_TRUE(contains(only(health, Kind::Range), "the range is too small"));
    EXPECT_LE(health.min_disparity, given.nearer + 6);
    EXPECT_GT(health.min_disparity + health.disparities, given.nearer + 40);
    EXPECT_TRUE(check(pair, health.disparities, health.min_disparity).warnings.empty());
  }
  const Health health = check(room(), 32);
  EXPECT_EQ(health.min_disparity, 0);
  EXPECT_EQ(health.disparities, 64);
  EXPECT_NEAR(health.outside_share, 90.0 * 70 / (kWidth * kHeight), 0.05);
}

TEST(Health, LooksOnlyAtTheRoi) {
  EXPECT_TRUE(check(room(), 32, 0, Rect(0, 0, 140, kHeight)).warnings.empty());
  EXPECT_TRUE(check(room(), 32, 0, Rect(140, 40, 120, 90)).has(Kind::Range));
}

TEST(Health, IgnoresTheRimsOfBlackMargins) {
  Pair pair = room();
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < 20 + y % 13; ++x) pair.left(x, y) = 0;
    for (int x = 0; x < 50 + y % 13; ++x) pair.right(x, y) = 0;
  }
  EXPECT_EQ(check(pair).least_disparity, 6);
}

TEST(Health, SaysWhenItCannotTell) {
  const auto silently = [](const Health& health) {
    EXPECT_TRUE(health.warnings.empty());
    return health.evidence;
  };
  for (const Rect& size : {Rect(0, 0, 1, 1), Rect(0, 0, 63, 200), Rect(0, 0, 200, 31)}) {
    EXPECT_EQ(silently(check(render(size.width, size.height, {wall(2)}))), Evidence::TooSmall);
  }
  EXPECT_EQ(silently(check(render(64, 32, {wall(0)}))), Evidence::Enough);
  EXPECT_EQ(silently(check(render(kWidth, kHeight, {}))), Evidence::TooFlat);
  Image<std::uint8_t> stripes(kWidth, kHeight);
  for (int i = 0; i < kWidth * kHeight; ++i) stripes(i, 0) = i % 10 < 5 ? 60 : 180;
  EXPECT_EQ(silently(check({stripes, stripes})), Evidence::TooFlat);

  const Health unrelated = check({room().left, noise(kWidth, kHeight, 5)});
  EXPECT_EQ(unrelated.evidence, Evidence::Unrelated);
  EXPECT_TRUE(contains(only(unrelated, Kind::Unrelated), "little in common"));
}

TEST(Health, TakesNoGrainOnABlankWallForTexture) {
  const auto grain = [](unsigned seed) {
    Image<std::uint8_t> image = noise(kWidth, kHeight, seed, 16);
    for (int i = 0; i < kWidth * kHeight; ++i) image(i, 0) += 150;
    return image;
  };
  const Health health = check({grain(1), grain(2)});
  EXPECT_EQ(health.evidence, Evidence::TooFlat);
  EXPECT_TRUE(health.warnings.empty());
}

TEST(Health, RefusesBadViews) {
  const Pair pair = room();
  EXPECT_EQ(error_of([&] {
              check({pair.left, noise(9, 9, 1)});
            }),
            "the left image is 320x160, but the right is 9x9");
  ImageView<const std::uint8_t> device = pair.right;
  device.memory = Memory::Device;
  EXPECT_TRUE(contains(error_of([&] { check_health(pair.left, device, {}); }), "takes host views"));
  EXPECT_THROW(check(pair, -1), OptionError);
}

}  // namespace
}  // namespace test
}  // namespace cstereo
