// What a Matcher finds in scenes whose truth is known.
#include <cmath>

#include "tests/core/backends.h"
#include "tests/core/buffer.h"

namespace cstereo {
namespace test {
namespace {

class Scenes : public MatcherTest {
 protected:
  // How much of the middle column of a pole 3 px wide, before a far wall, has the right value.
  double share_of_pole(int x, double disparity) const {
    const Image<Disparity> map =
        match(render(160, 120, {wall(3), {Rect(x, 0, 3, 120), disparity}}));
    return share_near(map, Rect(x + 1, 0, 1, 120), disparity, 1);
  }
};

TEST_P(Scenes, AnyCountOfDisparitiesReachesBothItsEnds) {
  for (const int count : {48, 96, 200, 512}) {
    options_.disparities = count;
    const Image<Disparity> map =
        match(render(count + 64, 48, {wall(2), {Rect(0, 24, 2000, 24), count - 3.0}}));
    EXPECT_GT(share_near(map, Rect(count + 8, 0, 48, 18), 2), 0.95) << count;
    EXPECT_GT(share_near(map, Rect(count + 8, 30, 48, 18), count - 3), 0.95) << count;
  }
}

TEST_P(Scenes, NegativeDisparitiesAndZeroAreValues) {
  options_.min_disparity = -20;
  const Image<Disparity> map = match(render(160, 48, {wall(-13.5), {Rect(70, 0, 50, 48), 0}}));
  EXPECT_GT(share_near(map, Rect(0, 0, 50, 48), -13.5), 0.95);
  EXPECT_GT(share_near(map, Rect(76, 0, 38, 48), 0), 0.95);
  EXPECT_LT(valid_share(map, Rect(150, 0, 10, 48)), 0.05) << "the right camera cannot see this";
}

// The right camera sees the wall from the column that equals its disparity; a window needs 4 more.
TEST_P(Scenes, TheLeftMarginIsNoWiderThanGeometryForces) {
  options_.disparities = 64;
  for (const int least : {0, 40}) {
    options_.min_disparity = least;
    const int disparity = least + 6;
    const Image<Disparity> map = match(render(160, 48, {wall(disparity)}));
    EXPECT_GT(share_near(map, Rect(disparity + 6, 0, 8, 48), disparity), 0.95) << least;
    EXPECT_GT(share_near(map, Rect(152, 0, 8, 48), disparity), 0.9) << least;
    EXPECT_LT(valid_share(map, Rect(0, 0, disparity - 2, 48)), 0.05) << least;
  }
}

TEST_P(Scenes, AnObjectNearerThanTheRangeIsInvalid) {
  for (const int confidence : {0, 200}) {
    options_.min_confidence = confidence;
    for (const double disparity : {33, 36, 45, 50, 70}) {
      const Image<Disparity> map =
          match(render(220, 80, {wall(5), {Rect(100, 10, 80, 60), disparity}}));
      EXPECT_LT(valid_share(map, Rect(106, 16, 68, 48)), confidence == 0 ? 0.05 : 0.01)
          << disparity;
      EXPECT_GT(share_near(map, Rect(190, 6, 20, 68), 5), 0.95);
    }
  }
}

TEST_P(Scenes, OcclusionsAreInvalidAndTheForegroundIsNotFattened) {
  const Image<Disparity> map = match(render(160, 96, {wall(4), {Rect(70, 20, 50, 56), 24}}));
  EXPECT_LT(valid_share(map, Rect(53, 24, 14, 48)), 0.05);
  EXPECT_GT(share_near(map, Rect(73, 23, 44, 50), 24), 0.95);
  for (const Rect& beside :
       {Rect(64, 20, 4, 56), Rect(122, 20, 4, 56), Rect(70, 14, 50, 4), Rect(70, 78, 50, 4)}) {
    EXPECT_LT(share_near(map, beside, 24, 3), 0.05) << beside.x << ", " << beside.y;
  }
}

// The pole has the wall's own brightness and contrast, which is the hardest case.
TEST_P(Scenes, APoleThreePixelsWideSurvivesBeforeAFarWall) {
  options_.disparities = 64;
  double mean = 0;
  for (const int x : {100, 101, 102, 103}) {
    const double share = share_of_pole(x, 20 + 9 * (x - 100));
    EXPECT_GT(share, 0.5) << x;
    mean += share / 4;
  }
  EXPECT_GT(mean, 0.7);
}

// Neither has texture, so only the pole's edges can be matched, and nothing round it is sure.
TEST_P(Scenes, ADarkPoleSurvivesBeforeABlankWall) {
  Pair pair = {noise(160, 120, 1, 5), noise(160, 120, 2, 5)};
  for (int y = 0; y < 120; ++y) {
    for (int x = 0; x < 160; ++x) {
      pair.left(x, y) += x >= 100 && x < 103 ? 60 : 120;
      pair.right(x, y) += x >= 80 && x < 83 ? 60 : 120;
    }
  }
  EXPECT_GT(share_near(match(pair), Rect(101, 0, 1, 120), 20, 1), 0.5);
}

TEST_P(Scenes, AHorizontalEdgeIsFoundInOddAndEvenRowsAlike) {
  for (const int edge : {40, 41}) {
    const Image<Disparity> map = match(render(200, 80, {wall(3), {Rect(0, edge, 2000, 80), 20}}));
    EXPECT_GT(share_near(map, Rect(40, edge - 2, 150, 1), 3), 0.9) << edge;
    EXPECT_GT(share_near(map, Rect(40, edge + 1, 150, 1), 20), 0.8) << edge;
  }
}

TEST_P(Scenes, ASlantedPlaneHasNoStaircase) {
  for (const Layer& plane : {wall(6, 0.031, 0.017), wall(4, 0.002, 0.2)}) {
    const Image<Disparity> map = match(render(240, 100, {plane}));
    const Rect area(40, 6, 192, 88);
    double count = 0, error = 0, tenths[10] = {};
    for (int y = area.y; y < area.y + area.height; ++y) {
      for (int x = area.x; x < area.x + area.width; ++x) {
        if (map(x, y) == kInvalidDisparity) continue;
        ++count;
        error += std::fabs(1.0 * map(x, y) / kDisparityScale - plane.at(x, y));
        // A step stands for the sixteenth round it, which may lie in two tenths.
        for (int part = -5; part < 5; ++part)
          tenths[(10 * map(x, y) + part + 160) % 160 / 16] += 0.1;
      }
    }
    EXPECT_GT(count, 0.97 * area.width * area.height) << plane.per_row;
    EXPECT_LT(error / count, 0.1) << plane.per_row;
    EXPECT_LT(*std::max_element(tenths, tenths + 10) / count, 0.15) << plane.per_row;
  }
}

TEST_P(Scenes, BlackBordersHaveNoDepth) {
  const Pair lit = render(160, 64, {wall(8)});
  const Rect top(0, 0, 160, 10), side(130, 0, 30, 64);
  for (const bool fill : {false, true}) {
    for (const bool in_left : {true, false}) {
      SCOPED_TRACE(std::string(in_left ? "left" : "right") + (fill ? ", filled" : ""));
      options_.fill_holes = fill;
      Pair pair = lit;
      for (int y = 0; y < 64; ++y) {
        for (int x = y < top.height ? 0 : side.x; x < 160; ++x)
          (in_left ? pair.left : pair.right)(x, y) = 0;
      }
      const Image<Disparity> map = match(pair);
      EXPECT_EQ(valid_share(map, top), 0);
      EXPECT_GT(share_near(map, Rect(20, 18, 100, 46), 8), 0.95);
      // What only the left camera sees is a hole like any other, and may be filled.
      if (in_left || !fill) {
        EXPECT_EQ(valid_share(map, in_left ? side : Rect(140, 0, 20, 64)), 0);
      }
    }
  }
}

TEST_P(Scenes, AVeryLargePenaltyIsRightOrRefused) {
  const Pair pair = render(400, 40, {wall(11)});
  options_.p1 = options_.p2 = options_.preset == Preset::Fast ? 85 : 255;
  EXPECT_GT(share_near(match(pair), Rect(20, 0, 376, 40), 11), 0.99);
  for (const int p2 : {options_.p2 + 1, 65536, INT32_MAX}) {
    options_.p2 = p2;
    EXPECT_THROW(match(pair), OptionError);
  }
}

TEST_P(Scenes, OnlyTheRoiIsMatchedAndItSeesPastItsEdge) {
  const Rect roi = options_.roi = Rect(61, 9, 43, 30);
  for (const bool fill : {false, true}) {
    options_.fill_holes = fill;
    const Image<Disparity> map = match(render(128, 48, {wall(25)}));
    EXPECT_GT(share_near(map, roi, 25), 0.9);
    EXPECT_NEAR(valid_share(map, Rect(0, 0, 128, 48)) * 128 * 48, valid_share(map, roi) * 43 * 30,
                0.5);
  }
}

TEST_P(Scenes, UniquenessDropsWhatRepeats) {
  Pair pair = render(160, 96, {wall(3)});
  const Image<std::uint8_t> grain = noise(320, 48, 4, 30);
  for (int y = 0; y < 48; ++y) {
    for (int x = 0; x < 160; ++x) {
      // A faint texture of its own makes one match the best, but not by half.
      const int repeated = pair.left(x % 4, y + 48) * 3 / 4 + pair.left(x, y + 48) / 6;
      pair.left(x, y) = repeated + grain(x, y);
      pair.right((x + 157) % 160, y) = repeated + grain(160 + x, y);
    }
  }
  const Rect repeating(60, 0, 90, 32), unique(40, 64, 110, 32);
  options_.speckle_size = options_.uniqueness_percent = 0;
  options_.left_right_check = false;  // It would drop much of the pattern too.
  const double lax = valid_share(match(pair), repeating);
  options_.uniqueness_percent = 50;
  const Image<Disparity> strict = match(pair);
  EXPECT_LT(valid_share(strict, repeating), lax - 0.2);
  EXPECT_GT(share_near(strict, unique, 3), 0.9);
}

TEST_P(Scenes, IslandsSmallerThanTheSpeckleSizeGo) {
  const Rect island(70, 22, 20, 20);
  const Pair pair = render(128, 64, {wall(3), {island, 14}});
  options_.speckle_size = 150;
  EXPECT_GT(share_near(match(pair), island, 14), 0.6);
  options_.speckle_size = 700;
  const Image<Disparity> map = match(pair);
  EXPECT_EQ(share_near(map, island, 14, 5), 0);
  EXPECT_GT(share_near(map, Rect(12, 0, 110, 14), 3), 0.95);
}

TEST_P(Scenes, MinConfidenceDropsExactlyTheLessConfident) {
  const Pair pair = render(128, 48, {wall(3), {Rect(60, 10, 40, 28), 14}}, {12});
  const Result all = match_fully(pair.left, pair.right);
  std::vector<std::uint8_t> levels = all.confidence.pixels();
  std::sort(levels.begin(), levels.end());
  options_.min_confidence = levels[levels.size() / 2];
  std::vector<Disparity> wanted = all.map.pixels();
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    ASSERT_TRUE(wanted[i] != kInvalidDisparity || all.confidence.pixels()[i] == 0) << i;
    if (all.confidence.pixels()[i] < options_.min_confidence) wanted[i] = kInvalidDisparity;
  }
  EXPECT_NE(wanted, all.map.pixels());
  EXPECT_TRUE(same(match(pair).pixels(), wanted));
}

TEST_P(Scenes, WithoutSubpixelEveryValueIsWhole) {
  options_.subpixel = false;
  for (const bool temporal : {false, true}) {
    options_.temporal = options_.fill_holes = temporal;
    Matcher matcher(options_);
    for (const double disparity : {7.3, 7.8}) {
      const Pair pair = render(128, 48, {wall(disparity, 0, 0.02)});
      const Image<Disparity> map = matcher.compute(pair.left, pair.right);
      EXPECT_GT(share_near(map, Rect(16, 0, 108, 48), disparity + 0.5, 1.3), 0.95);
      for (const Disparity value : map.pixels()) ASSERT_EQ(value % kDisparityScale, 0);
    }
  }
}

TEST_P(Scenes, HolesAreFilledWithTheBackgroundAtNoConfidence) {
  const Pair pair = render(160, 64, {wall(4), {Rect(70, 10, 50, 44), 24}});
  const Result plain = match_fully(pair.left, pair.right);
  options_.fill_holes = true;
  const Result filled = match_fully(pair.left, pair.right);
  EXPECT_EQ(valid_share(filled.map, Rect(0, 0, 160, 64)), 1);
  EXPECT_GT(share_near(filled.map, Rect(52, 14, 14, 36), 4, 1), 0.9);
  EXPECT_TRUE(same(filled.confidence.pixels(), plain.confidence.pixels()));
  for (int i = 0; i < 160 * 64; ++i) {
    ASSERT_TRUE(plain.map(i, 0) == kInvalidDisparity || plain.map(i, 0) == filled.map(i, 0)) << i;
  }
}

double mean_change(const Image<Disparity>& a, const Image<Disparity>& b) {
  double sum = 0, count = 0;
  for (int i = 0; i < a.width() * a.height(); ++i) {
    if (a(i, 0) == kInvalidDisparity || b(i, 0) == kInvalidDisparity) continue;
    sum += std::abs(a(i, 0) - b(i, 0));
    ++count;
  }
  return sum / count;
}

TEST_P(Scenes, TheTemporalFilterSteadiesAStillSceneUntilItIsReset) {
  const auto frame = [](unsigned number) {
    return render(128, 48, {wall(7.4, 0.01)}, {8, number});
  };
  const double flicker = mean_change(match(frame(4)), match(frame(5)));
  const Image<Disparity> alone = match(frame(6));
  options_.temporal = true;
  Matcher matcher(options_);
  std::vector<Image<Disparity>> maps;
  for (unsigned number = 0; number <= 6; ++number) {
    if (number == 6) matcher.reset_history();
    const Pair pair = frame(number);
    maps.push_back(matcher.compute(pair.left, pair.right));
  }
  EXPECT_LT(mean_change(maps[4], maps[5]), 0.5 * flicker);
  EXPECT_TRUE(same(maps[6].pixels(), alone.pixels()));
}

TEST_P(Scenes, TheTemporalFilterLeavesNoTrail) {
  Matcher plain(options_);
  options_.temporal = true;
  Matcher steadied(options_);
  for (int step = 0; step < 4; ++step) {
    const Rect box(40 + 14 * step, 10, 40, 44);
    const Pair pair = render(160, 64, {wall(4), {box, 9}}, {2, static_cast<unsigned>(step)});
    const Image<Disparity> map = steadied.compute(pair.left, pair.right);
    const Image<Disparity> now = plain.compute(pair.left, pair.right);
    EXPECT_GT(share_near(map, Rect(box.x - 14, 14, 6, 36), 4), 0.9) << "where the box was";
    EXPECT_GT(share_near(map, Rect(box.x + 26, 14, 10, 36), 9), 0.9) << "where it has come";
    for (int i = 0; i < 160 * 64; ++i) ASSERT_NEAR(map(i, 0), now(i, 0), kDisparityScale) << i;
  }
}

INSTANTIATE_TEST_SUITE_P(On, Scenes,
                         MatcherTest::flavours({Preset::Fast, Preset::Balanced, Preset::Accurate}),
                         MatcherTest::name_of);

}  // namespace
}  // namespace test
}  // namespace cstereo
