// What real cameras deliver, on rendered scenes: each hazard keeps most of the right values and
// adds few wrong ones.
#include <cmath>
#include <random>

#include "lib/matcher/engine.h"
#include "tests/core/backends.h"
#include "tests/core/buffer.h"

namespace cstereo {
namespace test {
namespace {

constexpr int kWidth = 240, kHeight = 120;
const Rect kBox(130, 30, 60, 60), kSeen(24, 0, kWidth - 24, kHeight);

template <typename Pixel>
struct Views {
  Image<Pixel> left, right;
};

// `sense(grey, x, y, is_right)` is the sample that a camera makes of a pixel.
template <typename Pixel, typename Sense>
Views<Pixel> sensed(const Pair& pair, const Sense& sense) {
  constexpr double kWhite = std::numeric_limits<Pixel>::max();
  Views<Pixel> views = {{kWidth, kHeight}, {kWidth, kHeight}};
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      views.left(x, y) =
          std::lround(std::min(std::max(sense(pair.left(x, y), x, y, false), 0.0), kWhite));
      views.right(x, y) =
          std::lround(std::min(std::max(sense(pair.right(x, y), x, y, true), 0.0), kWhite));
    }
  }
  return views;
}

void darken(Pair& pair, const Rect& area, int disparity) {
  for (int y = area.y; y < area.y + area.height; ++y) {
    for (int x = area.x; x < area.x + area.width; ++x) {
      pair.left(x, y) /= 2;
      pair.right(x - disparity, y) /= 2;
    }
  }
}

class Hazards : public MatcherTest {
 protected:
  static Pair room(const Camera& camera = {}) {
    return render(kWidth, kHeight, {wall(6), {kBox, 18}}, camera);
  }

  // Nearly normal, and the same with every standard library.
  double grain(double sigma) {
    double sum = -2;
    for (int i = 0; i < 4; ++i) sum += random_() / 4294967296.0;
    return sum * sigma * std::sqrt(3.0);
  }

  // Every engine must agree with the reference here too, where the parameters are far from those of
  // a clean pair.
  template <typename Pixel>
  Result checked(const Views<Pixel>& views) const {
    Options on_cpu = options_;
    on_cpu.backend = Backend::Cpu;
    Matcher reference(on_cpu);
    MatcherAccess::setup(reference).cpu_engine = CpuEngine::Reference;
    Result result = match_fully(views.left, views.right);
    EXPECT_TRUE(same(result.map.pixels(), reference.compute(views.left, views.right).pixels()));
    return result;
  }

  // Of the room, within 3 px. Whatever the hazard, a confident value is almost never wrong.
  template <typename Pixel>
  void expect_shares(const Views<Pixel>& views, double least_right, double most_wrong) const {
    const Result result = checked(views);
    double right = 0, wrong = 0, sure = 0, sure_but_wrong = 0;
    for (int y = 0; y < kHeight; ++y) {
      for (int x = kSeen.x; x < kWidth; ++x) {
        const bool beside_box = y >= kBox.y && y < kBox.y + kBox.height;
        const bool hidden = beside_box && x >= kBox.x - 12 && x < kBox.x;
        if (hidden || result.map(x, y) == kInvalidDisparity) continue;
        const int truth = beside_box && x >= kBox.x && x < kBox.x + kBox.width ? 18 : 6;
        const bool is_right =
            std::abs(result.map(x, y) - truth * kDisparityScale) <= 3 * kDisparityScale;
        ++(is_right ? right : wrong);
        if (result.confidence(x, y) >= 192) ++(is_right ? sure : sure_but_wrong);
      }
    }
    const double pixels = kSeen.width * kSeen.height - 12 * kBox.height;
    EXPECT_GT(right / pixels, least_right);
    EXPECT_LT(wrong / pixels, most_wrong);
    EXPECT_LE(sure_but_wrong, 0.01 * sure);
  }

  Views<std::uint16_t> dim_room_with_lamp(double lamp_radius) const {
    return sensed<std::uint16_t>(room(), [&](int grey, int x, int y, bool is_right) {
      const bool lit = std::hypot(x - (is_right ? 54 : 60), y - 12) < lamp_radius;
      return lit ? 4095 : 64 + 300 * std::pow(grey / 255.0, 2.2);
    });
  }

  std::mt19937 random_{5};
};

TEST_P(Hazards, SensorNoise) {
  expect_shares(sensed<std::uint8_t>(
                    room(), [&](int grey, int, int, bool) { return 60 + grey / 2.0 + grain(8); }),
                0.9, 0.02);
}

TEST_P(Hazards, Night) {
  const auto few_electrons = [&](int grey, int, int, bool) {
    return grey + grain(std::sqrt(3.0 * grey + 30));
  };
  expect_shares(sensed<std::uint8_t>(room(), few_electrons), 0.85, 0.03);
}

TEST_P(Hazards, RandomDotsAreNotTakenForNoise) {
  const Image<std::uint8_t> dots = noise(kWidth + 7, kHeight, 3);
  for (const bool black_or_white : {false, true}) {
    const Result result = checked(sensed<std::uint8_t>(room(), [&](int, int x, int y, bool right) {
      const int dot = dots(x + (right ? 7 : 0), y);
      return black_or_white ? (dot < 128 ? 20.0 : 220.0) : dot;
    }));
    EXPECT_GT(share_near(result.map, kSeen, 7), 0.97);
  }
}

TEST_P(Hazards, NoiseAloneGivesNoDepth) {
  for (const double sigma : {2, 16, 48}) {
    const auto snow = [&](int, int, int, bool) { return 128 + grain(sigma); };
    EXPECT_LT(valid_share(checked(sensed<std::uint8_t>(room(), snow)).map, kSeen), 0.05) << sigma;
  }
}

TEST_P(Hazards, GlareAtUnequalExposures) {
  const auto too_long = [](int grey, int, int, bool is_right) {
    return grey * (is_right ? 2.0 : 1.7);
  };
  expect_shares(sensed<std::uint8_t>(room(), too_long), 0.9, 0.02);
}

TEST_P(Hazards, AClippedAreaPutsNothingNear) {
  const Rect clipped(30, 70, 90, 50);
  const Result result =
      checked(sensed<std::uint8_t>(room(), [&](int grey, int x, int y, bool is_right) {
        const int u = x + (is_right ? 6 : 0);
        const bool is_clipped = u >= clipped.x && u < clipped.x + clipped.width && y >= clipped.y;
        return is_clipped ? 258 + grain(2) : grey;
      }));
  EXPECT_EQ(share_near(result.map, clipped, 22, 12), 0);
}

TEST_P(Hazards, HardlyAnyTextureUnderUnlikeVignettes) {
  const auto faint = [&](int grey, int x, int, bool is_right) {
    const double across = (x - (is_right ? 110.0 : 130.0)) / 640;
    return (160 + 0.07 * grey) * (1 - 0.5 * across * across) + grain(1);
  };
  expect_shares(sensed<std::uint8_t>(room(), faint), 0.85, 0.03);
}

TEST_P(Hazards, ALampInADimRoom) {
  expect_shares(dim_room_with_lamp(6), 0.95, 0.02);
}

TEST_P(Hazards, ANarrowBandOfLevelsWithStuckPixels) {
  const auto thermal = [&](int grey, int x, int y, bool) {
    return x == 77 && y % 50 == 0 ? 16383 : 9000 + grey + grain(1);
  };
  expect_shares(sensed<std::uint16_t>(room(), thermal), 0.95, 0.02);
}

TEST_P(Hazards, TheToneCurveHoldsStillWhenALampComesIntoView) {
  const Result dark = checked(dim_room_with_lamp(0)), lit = checked(dim_room_with_lamp(2));
  for (int x = 0; x < kWidth; ++x) ASSERT_NEAR(dark.left(x, 100), lit.left(x, 100), 6) << x;
}

TEST_P(Hazards, InputBitsAskForAPlainShift) {
  options_.input_bits = 12;
  const Views<std::uint16_t> views = dim_room_with_lamp(6);
  const Result result = checked(views);
  for (int i = 0; i < kWidth * kHeight; ++i)
    ASSERT_EQ(result.left(i, 0), views.left(i, 0) >> 4) << i;
}

TEST_P(Hazards, AKnockedCamera) {
  const Pair pair = room({2, 0, 1, 0.002});
  expect_shares(Views<std::uint8_t>{pair.left, pair.right}, 0.8, 0.03);
}

TEST_P(Hazards, DarkRodsFivePixelsThickAreFoundLevelAndUpright) {
  for (const int at : {60, 61}) {
    const Rect level(40, at, 90, 5), upright(at + 110, 10, 5, 100);
    Pair pair = render(kWidth, kHeight, {wall(4), {level, 20}, {upright, 24}});
    darken(pair, level, 20);
    darken(pair, upright, 24);
    const Image<Disparity> map = match(pair);
    EXPECT_GT(share_near(map, level, 20, 1), options_.preset == Preset::Fast ? 0.5 : 0.7) << at;
    EXPECT_GT(share_near(map, upright, 24, 1), 0.7) << at;
  }
}

// Nothing along it says how far it is, and the wall above and below must not fill it.
TEST_P(Hazards, APlainLevelBarGetsNoValue) {
  for (const int top : {50, 51}) {
    const Result result = checked(
        sensed<std::uint8_t>(render(kWidth, kHeight, {wall(6)}), [&](int grey, int, int y, bool) {
          return y >= top && y < top + 14 ? 40 + grain(1.5) : grey;
        }));
    EXPECT_LT(valid_share(result.map, Rect(kSeen.x, top + 2, kSeen.width, 10)), 0.05) << top;
    EXPECT_GT(share_near(result.map, Rect(kSeen.x, 0, kSeen.width, top - 4), 6), 0.95) << top;
  }
}

// Each picket matches its neighbours as well as itself, and nothing shows between them.
TEST_P(Hazards, AnEndlessFenceIsNeverSure) {
  constexpr int kPeriod = 11, kDisparity = 25;
  const Pair wood = room({0});
  const Result result = checked(sensed<std::uint8_t>(wood, [&](int, int x, int y, bool is_right) {
    return wood.left((x + (is_right ? kDisparity : 0)) % kPeriod, y) + grain(1.5);
  }));
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 32; x < kWidth; ++x) ASSERT_LT(result.confidence(x, y), 192) << x << ", " << y;
  }
}

// In some columns, the paths agree on one wrong period for a long way, and so show no rival.
TEST_P(Hazards, FarStripesPutAlmostNothingNear) {
  constexpr int kWalls = 24;
  options_.disparities = 128;
  double near = 0;
  for (int i = 0; i < kWalls; ++i) {
    const Views<std::uint8_t> views =
        sensed<std::uint8_t>(room(), [&](int, int x, int, bool right) {
          const double phase = (x + (right ? 3.4 : 0)) / (2.3 + 0.11 * i);
          return 125 + 55 * std::tanh(6 * std::sin(phase)) + grain(1);
        });
    near += share_near(match_fully(views.left, views.right).map, kSeen, 70, 60) / kWalls;
  }
  EXPECT_LT(near, 0.0005);
}

// Both images have the vignette in the same place, and their left edges look alike.
TEST_P(Hazards, ABlankWallIsNotTakenForAFarOne) {
  for (const double sigma : {0.4, 0.8, 1.2}) {
    const auto shaded = [&](int, int x, int y, bool) {
      return 180 - std::pow(std::hypot(x - kWidth / 2, y - kHeight / 2) / 22, 2) + grain(sigma);
    };
    EXPECT_LT(valid_share(checked(sensed<std::uint8_t>(room(), shaded)).map, kSeen), 0.01) << sigma;
  }
}

INSTANTIATE_TEST_SUITE_P(On, Hazards,
                         MatcherTest::flavours({Preset::Fast, Preset::Balanced, Preset::Accurate}),
                         MatcherTest::name_of);

}  // namespace
}  // namespace test
}  // namespace cstereo
