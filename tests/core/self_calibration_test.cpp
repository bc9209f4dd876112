// A rendered rig is knocked, or is sound and sees something that could be taken for a knock.
#include <cmath>

#include "lib/pipeline/access.h"
#include "lib/rig/matrix.h"
#include "tests/core/backends.h"
#include "tests/core/buffer.h"

namespace cstereo {
namespace test {
namespace {

using Grey = Image<std::uint8_t>;
using Origin = TimedPair::Origin;
using Video = std::function<Pair(int step)>;

constexpr int kWidth = 224, kHeight = 144, kLongEnough = 40;
constexpr double kFocalPx = 200, kCx = (kWidth - 1) / 2.0, kCy = (kHeight - 1) / 2.0;
constexpr double kDegree = 0.017453292519943295;

Rig sound_rig() {
  Rig rig;
  rig.width = kWidth;
  rig.height = kHeight;
  rig.left = rig.right = {kFocalPx, kFocalPx, kCx, kCy, Lens::RadialTangential, {{}}};
  rig.translation_m = {{-0.1, 0, 0}};
  return rig;
}

// The right camera's turn, in the directions of Correction.
struct Knock {
  double pitch_deg, roll_deg, yaw_deg = 0;

  // Where the camera used to see what it now sees here.
  SourcePoint before(SourcePoint now) const {
    const geometry::Matrix turn =
        geometry::rotation_about({{pitch_deg * kDegree, yaw_deg * kDegree, roll_deg * kDegree}});
    const geometry::Vector ray =
        geometry::times(turn, geometry::Vector{{now.x - kCx, now.y - kCy, kFocalPx}});
    return {static_cast<float>(kCx + kFocalPx * ray[0] / ray[2]),
            static_cast<float>(kCy + kFocalPx * ray[1] / ray[2])};
  }

  Pair operator()(Pair pair) const {
    const Grey sound = pair.right;
    for (int y = 0; y < kHeight; ++y) {
      for (int x = 0; x < kWidth; ++x) {
        const SourcePoint from = before({static_cast<float>(x), static_cast<float>(y)});
        const double u = std::min(std::max<double>(from.x, 0), kWidth - 1.001);
        const double v = std::min(std::max<double>(from.y, 0), kHeight - 1.001);
        const int i = static_cast<int>(u), j = static_cast<int>(v);
        const auto along = [&](int row) {
          return sound(i, row) + (u - i) * (sound(i + 1, row) - sound(i, row));
        };
        pair.right(x, y) = std::lround(along(j) + (v - j) * (along(j + 1) - along(j)));
      }
    }
    return pair;
  }
};

// A floor and a box, which have moved down by `down_px` as the rig nods.
Pair view(int down_px, unsigned frame) {
  Layer floor = wall(4, 0, 0.05);
  floor.area.y += down_px;
  return render(kWidth, kHeight, {floor, {{90, 40 + down_px, 60, 50}, 13}}, {2, frame, 0, 0});
}

// It loops after a few pairs, as rendering takes longer than all else.
Video looped(int count, const Video& video) {
  std::vector<Pair> pairs;
  pairs.reserve(count);
  for (int i = 0; i < count; ++i) pairs.push_back(video(i));
  return [pairs](int step) { return pairs[step % pairs.size()]; };
}

Pair sound(int step) {
  static const Video video = looped(3, [](int i) { return view(0, i + 1); });
  return video(step);
}

Video knocked(const Knock& knock) {
  return looped(3, [&](int step) { return knock(sound(step)); });
}

// The root mean square of how far apart a Frame's maps leave the rows.
double row_error_px(const Frame& frame, const Knock& knock) {
  const RectifyMaps* maps = frame.options.rectification.get();
  double squares = 0, count = 0;
  for (int y = 8; y < kHeight - 8; y += 8) {
    for (int x = 8; x < kWidth - 8; x += 8, ++count) {
      const SourcePoint here = {static_cast<float>(x), static_cast<float>(y)};
      const SourcePoint left = maps ? maps->left(x, y) : here;
      squares += std::pow(knock.before(maps ? maps->right(x, y) : here).y - left.y, 2);
    }
  }
  return std::sqrt(squares / count);
}

// Of the values that `expected` has away from its edges, the share that are within 1 px.
double share_kept(const Frame& frame, const Image<Disparity>& expected) {
  double kept = 0, count = 0;
  for (int y = 8; y < kHeight - 8; ++y) {
    for (int x = 24; x < kWidth - 8; ++x) {
      if (expected(x, y) == kInvalidDisparity) continue;
      ++count;
      kept += std::abs(frame.disparity(x, y) - expected(x, y)) <= kDisparityScale;
    }
  }
  return kept / count;
}

// Of how much greater the disparities are than `expected`'s, where both have a value.
double median_change_px(const Frame& frame, const Image<Disparity>& expected) {
  std::vector<int> changes;
  for (int y = 0; y < expected.height(); ++y) {
    for (int x = 0; x < expected.width(); ++x) {
      if (expected(x, y) != kInvalidDisparity && frame.disparity(x, y) != kInvalidDisparity)
        changes.push_back(frame.disparity(x, y) - expected(x, y));
    }
  }
  std::sort(changes.begin(), changes.end());
  return 1.0 * changes.at(changes.size() / 2) / kDisparityScale;
}

// The image, `down_px` lower.
Grey lowered(const Grey& image, double down_px) {
  const int whole = static_cast<int>(std::floor(down_px));
  const int part = static_cast<int>(256 * (down_px - whole));
  const auto row = [&](int y) { return &image(0, std::min(std::max(y, 0), kHeight - 1)); };
  Grey result = image;
  for (int y = 0; y < kHeight; ++y) {
    const std::uint8_t *above = row(y - whole - 1), *below = row(y - whole);
    std::uint8_t* out = &result(0, y);
    for (int x = 0; x < kWidth; ++x) out[x] = (part * above[x] + (256 - part) * below[x]) / 256;
  }
  return result;
}

std::string bytes_of(const ImageView<const Disparity>& map) {
  return {reinterpret_cast<const char*>(map.data), map.pitch_bytes * map.height};
}

class SelfCalibration : public MatcherTest {
 protected:
  void SetUp() override {
    MatcherTest::SetUp();
    options_.disparities = 16;
    options_.health_check = false;
  }

  Pipeline live() const {
    Pipeline pipeline(options_, Pipeline::Mode::Live);
    pipeline.set_rig(sound_rig());
    return pipeline;
  }

  Frame show(Pipeline& pipeline, const Pair& pair, unsigned outputs = Frame::kDisparity,
             Origin origin = Origin::Video) {
    TimedPair timed(pair.left, pair.right);
    timed.origin = origin;
    Frame frame = pipeline.process(timed, outputs);
    for (const Notice& notice : frame.notices) said_ += notice.text + "\n";
    most_rows_px_ = std::max(most_rows_px_, frame.correction.rows_px);
    return frame;
  }

  // Only the last pair's map is asked for.
  Frame play(Pipeline& pipeline, const Video& video, int count = kLongEnough) {
    for (int step = 0; step < count - 1; ++step) show(pipeline, video(step), 0);
    return show(pipeline, video(count - 1));
  }

  void expect_holds_still(const Video& video) {
    Pipeline pipeline = live();
    most_rows_px_ = 0;
    play(pipeline, video, 2 * kLongEnough);
    EXPECT_EQ(most_rows_px_, 0) << said_;
  }

  std::string said_;
  double most_rows_px_ = 0;
};

TEST_P(SelfCalibration, UndoesAKnockWithin40Pairs) {
  const Image<Disparity> expected = match(sound(kLongEnough - 1));
  int lead_in = 24;
  for (const Knock& knock : {Knock{1, -1}, Knock{-0.33, 0.33}, Knock{0, 0.2}, Knock{0.06, 0}}) {
    SCOPED_TRACE(std::to_string(knock.pitch_deg) + " " + std::to_string(knock.roll_deg));
    Pipeline pipeline = live();
    EXPECT_GT(row_error_px(play(pipeline, sound, lead_in += 3), knock), 0.2);
    const Frame frame = play(pipeline, knocked(knock));
    EXPECT_LT(row_error_px(frame, knock), 0.15);
    EXPECT_GT(share_kept(frame, expected), 0.95);
    EXPECT_NEAR(median_change_px(frame, expected), 0, 0.1);
    EXPECT_NEAR(frame.correction.pitch_rad / kDegree, knock.pitch_deg, 0.02);
    EXPECT_NEAR(frame.correction.roll_rad / kDegree, knock.roll_deg, 0.03);
    EXPECT_EQ(frame.correction.yaw_rad, 0);
  }
}

TEST_P(SelfCalibration, TellsWhatItChangedAndGivesTheRigThatHasItsMaps) {
  Pipeline pipeline = live();
  const Video video = knocked({0.8, -0.5});
  const Frame frame = play(pipeline, video);
  EXPECT_TRUE(contains(said_, " px off; correcting pitch by 0.80 deg, roll by -0.50 deg\n"));
  EXPECT_EQ(std::count(said_.begin(), said_.end(), '\n'), 1) << said_;
  EXPECT_NEAR(frame.correction.rows_px, 3, 0.2);
  options_.rectification = rectify(*frame.rig).maps;
  EXPECT_TRUE(bytes_of(match(video(kLongEnough - 1))) == bytes_of(frame.disparity));
  EXPECT_EQ(frame.geometry.focal_px, kFocalPx);
}

TEST_P(SelfCalibration, LeavesASoundRigsMapsAsTheyAreEvenAfterAKnockIsUndone) {
  const std::string expected = bytes_of(match(sound(kLongEnough - 1)));
  Pipeline pipeline = live();
  EXPECT_TRUE(bytes_of(play(pipeline, sound).disparity) == expected);
  EXPECT_EQ(most_rows_px_, 0);
  EXPECT_EQ(said_, "");
  EXPECT_GT(play(pipeline, knocked({0.5, 0.5})).correction.rows_px, 1);
  EXPECT_TRUE(bytes_of(play(pipeline, sound).disparity) == expected);
  EXPECT_TRUE(contains(said_, "the rig needs no correction any more"));
}

TEST_P(SelfCalibration, NeedsNoRigAndAddsToMapsThatComeWithoutOne) {
  const Knock knock = {0.7, 0.6};
  const Video video = knocked(knock);
  Rig shifted = sound_rig();
  shifted.right.cy_px += 1;
  for (const bool with_maps : {false, true}) {
    options_.rectification = with_maps ? rectify(shifted).maps : nullptr;
    Pipeline pipeline(options_, Pipeline::Mode::Live);
    const Frame frame = play(pipeline, video);
    EXPECT_LT(row_error_px(frame, knock), 0.15);
    EXPECT_EQ(frame.rig, nullptr);
  }
}

TEST_P(SelfCalibration, LeavesASmallYawAlone) {
  expect_holds_still(knocked({0, 0, 0.3}));
}

// The calibration has the right principal point off, and a yaw that makes up for it.
TEST_P(SelfCalibration, MendsRowsThatLookLikeAYawAndKeepsTheDisparities) {
  Rig rig = sound_rig();
  const double off_px = 4, yaw_rad = std::atan(off_px / kFocalPx);
  rig.right.cx_px += off_px;
  rig.rotation = geometry::rotation_about({{0, -yaw_rad, 0}});
  rig.translation_m = geometry::times(rig.rotation, rig.translation_m);
  options_.rectification = rectify(rig).maps;
  const Image<Disparity> expected = match(sound(kLongEnough - 1));

  options_.health_check = true;
  Pipeline pipeline(options_, Pipeline::Mode::Live);
  pipeline.set_rig(rig);
  const Knock knock = {0.3, 0};
  const Video video = knocked(knock);
  const Frame frame = play(pipeline, video);
  EXPECT_LT(row_error_px(frame, knock), 0.1);
  EXPECT_NEAR(std::fabs(frame.correction.yaw_rad), yaw_rad, 0.003);
  EXPECT_NEAR(median_change_px(frame, expected), 0, 0.1);

  pipeline.finish();
  const Frame checked = show(pipeline, video(0));
  ASSERT_NE(checked.health, nullptr);
  EXPECT_TRUE(checked.health->has(HealthWarning::Kind::Yaw));
}

TEST_P(SelfCalibration, KeepsItsCorrectionWhenTheSizeChanges) {
  Pipeline pipeline(options_, Pipeline::Mode::Live);
  pipeline.set_rig([](int width, int height, std::vector<std::string>*) {
    Rig rig = sound_rig();
    rig.width = width;
    rig.height = height;
    rig.left.fx_px = rig.left.fy_px = kFocalPx * width / kWidth;
    rig.left.cx_px = (width - 1) / 2.0;
    rig.left.cy_px = (height - 1) / 2.0;
    rig.right = rig.left;
    return rig;
  });
  const Correction small = play(pipeline, knocked({0.5, 0})).correction;
  const double down_px = -2 * kFocalPx * 0.5 * kDegree;
  const Frame large = show(pipeline, render(2 * kWidth, 2 * kHeight, {wall(8)}, {2, 0, -down_px}));
  EXPECT_EQ(large.correction.pitch_rad, small.pitch_rad);
  EXPECT_NEAR(large.correction.rows_px, 2 * 1.8, 0.2);
  EXPECT_NEAR(large.options.rectification->right(kWidth, kHeight).y, kHeight - down_px, 0.1);
  EXPECT_NEAR(large.disparity(kWidth, kHeight), 8 * kDisparityScale, 4);
}

TEST_P(SelfCalibration, ReachesRowsThatAre40PxApart) {
  options_.self_calibrate = Switch::On;
  Pipeline pipeline(options_);
  for (const double down_px : {40.0, -40.0}) {
    const Frame frame = show(pipeline, render(320, 240, {wall(6)}, {2, 0, down_px}));
    EXPECT_NEAR(frame.correction.shift_px, down_px, 0.1);
    EXPECT_EQ(frame.correction.pitch_rad, 0);
    EXPECT_NEAR(frame.disparity(160, 120), 6 * kDisparityScale, 4);
  }
}

TEST_P(SelfCalibration, HoldsStillOnABlankWallAndOnAPatternThatRepeats) {
  expect_holds_still([](int step) {
    return Pair{noise(kWidth, kHeight, 2 * step, 6), noise(kWidth, kHeight, 2 * step + 1, 6)};
  });

  // Tiles on a slant, so that each has lookalikes on other rows. The second lot is nearer than the
  // range, and only its lookalikes are within it.
  const Grey texture = sound(0).left;
  for (const int period : {16, 56}) {
    const int disparity = period == 16 ? 6 : period + 6;
    Pair pair = {texture, texture};
    const auto tiles = [&](int x, int y) {
      return texture(x % period, (y + 3 * (x / period)) % 64);
    };
    for (int y = 0; y < kHeight; ++y) {
      for (int x = 0; x < kWidth; ++x) {
        pair.left(x, y) = tiles(x, y);
        pair.right(x, y) = tiles(x + disparity, y);
      }
    }
    expect_holds_still([&](int) { return pair; });
  }
}

// The right camera shows the scene as it was half a pair ago, or a whole one.
TEST_P(SelfCalibration, HoldsStillWhileSkewedCamerasSeeMotion) {
  const Video views = looped(32, [](int i) { return view(i, i + 1); });
  const auto to_and_fro = [&](int time) { return views(std::abs(time % 62 - 31)); };
  for (const int skew : {1, 2}) {
    expect_holds_still([&](int step) {
      return Pair{to_and_fro(2 * step + skew).left, to_and_fro(2 * step).right};
    });
  }
  // With the cameras in step, the same motion does not hide a knock.
  const Knock knock = {0.5, 0.5};
  Pipeline pipeline = live();
  const Frame frame = play(pipeline, [&](int step) { return knock(to_and_fro(2 * step)); });
  EXPECT_LT(row_error_px(frame, knock), 0.15);
}

// At 30 pairs a second, with the right camera 10 ms late. Near 30 and 60 Hz, it seems not to move.
TEST_P(SelfCalibration, HoldsStillOnAVibratingRigWhoseCamerasAreOutOfStep) {
  for (const double hz : {5.0, 12.0, 25.0, 29.5, 30.2, 47.0, 60.3}) {
    SCOPED_TRACE(hz);
    const auto nod_px = [hz](double time_s) { return std::sin(360 * kDegree * hz * time_s + 1); };
    expect_holds_still([&](int step) {
      const Pair still = sound(step);
      return Pair{lowered(still.left, nod_px(step / 30.0)),
                  lowered(still.right, nod_px(step / 30.0 + 0.01))};
    });
  }
}

TEST_P(SelfCalibration, LearnsNothingFromAFrozenCameraAndKeepsItsCorrectionInTheDark) {
  const Pair frozen = view(3, 9);
  for (const bool watched : {false, true}) {
    options_.health_check = watched;
    expect_holds_still([&](int step) { return Pair{sound(step).left, frozen.right}; });
  }
  Pipeline pipeline = live();
  const double pitch_rad = play(pipeline, knocked({0.5, 0})).correction.pitch_rad;
  EXPECT_GT(pitch_rad, 0);
  const Frame dark = play(pipeline, [](int step) {
    return Pair{sound(step).left, noise(kWidth, kHeight, step, 4)};
  });
  EXPECT_EQ(dark.right_camera, CameraState::Dark);
  EXPECT_EQ(dark.correction.pitch_rad, pitch_rad);
}

TEST_P(SelfCalibration, GivesAVideoTheSameMapsWithAnyEngineAndAnyNumberInFlight) {
  const Video video = knocked({-0.6, 0.4});
  const auto replay = [&](int most_in_flight, CpuEngine engine) {
    Pipeline pipeline = live();
    PipelineAccess::setup(pipeline).cpu_engine = engine;
    std::vector<std::string> maps;
    for (int step = 0; step < 32; ++step) {
      const Pair pair = video(step);
      TimedPair timed(pair.left, pair.right);
      timed.origin = Origin::Video;
      pipeline.submit(timed);
      while (pipeline.in_flight() >= (step == 31 ? 1 : most_in_flight)) {
        const Frame frame = pipeline.receive();
        maps.push_back(std::to_string(frame.correction.rows_px) + bytes_of(frame.disparity));
      }
    }
    return maps;
  };
  options_.roi = Rect(100, 60, 40, 16);
  options_.temporal = true;
  const std::vector<std::string> queued = replay(4, CpuEngine::Auto),
                                 paired = replay(2, CpuEngine::Auto);
  options_.backend = Backend::Cpu;
  const std::vector<std::string> expected = replay(1, CpuEngine::Reference);
  EXPECT_EQ(expected.front()[0], '0');
  EXPECT_EQ(expected.back()[0], '2');
  EXPECT_TRUE(queued == expected);
  EXPECT_TRUE(paired == expected);
}

TEST_P(SelfCalibration, FollowsACameraWithoutWaitingForIt) {
  Pipeline pipeline = live();
  const Video video = knocked({0.5, 0});
  for (int step = 0; step < 100000 && most_rows_px_ == 0; ++step)
    show(pipeline, video(step), 0, Origin::Camera);
  EXPECT_NEAR(most_rows_px_, 1.8, 0.1);
}

TEST_P(SelfCalibration, CorrectsEachStillFromThatPairAlone) {
  const Knock knocks[] = {{1, 1}, {0, 0}, {-0.4, 0.2}};
  options_.self_calibrate = Switch::On;
  Pipeline in_turn(options_);
  for (const Knock& knock : knocks) {
    const Pair pair = knock(sound(0));
    Pipeline alone(options_);
    const Frame frame = show(in_turn, pair);
    EXPECT_LT(row_error_px(frame, knock), 0.15);
    EXPECT_TRUE(bytes_of(frame.disparity) == bytes_of(show(alone, pair).disparity));
    EXPECT_EQ(bytes_of(frame.disparity) == bytes_of(match(pair)), knock.pitch_deg == 0);
  }
}

TEST_P(SelfCalibration, IsOffUnlessLiveOrAskedForAndForgetsWhenItIsTurnedOff) {
  const Video video = knocked({0.5, 0});
  Pipeline offline(options_), pipeline = live();
  EXPECT_EQ(show(offline, video(0)).correction.rows_px, 0);
  EXPECT_GT(play(pipeline, video).correction.rows_px, 0);
  pipeline.set_rig(sound_rig());
  EXPECT_EQ(show(pipeline, video(0)).correction.rows_px, 0);
  EXPECT_GT(play(pipeline, video).correction.rows_px, 0);
  options_.self_calibrate = Switch::Off;
  pipeline.set_options(options_);
  EXPECT_TRUE(bytes_of(play(pipeline, video).disparity) == bytes_of(match(video(kLongEnough - 1))));
}

TEST_P(SelfCalibration, TakesImagesOfAnyShape) {
  options_.self_calibrate = Switch::On;
  options_.min_disparity = -7;
  for (const Rect& size :
       {Rect(0, 0, 1, 1), Rect(0, 0, 33, 700), Rect(0, 0, 1500, 35), Rect(0, 0, 65, 67)}) {
    Pair pair = render(size.width, size.height, {wall(2)});
    Pipeline pipeline(options_, Pipeline::Mode::Live);
    show(pipeline, pair, 0, Origin::Stills);
    EXPECT_TRUE(bytes_of(play(
                             pipeline, [&](int) { return pair; }, 8)
                             .disparity) == bytes_of(match(pair)));
  }
}

INSTANTIATE_TEST_SUITE_P(On, SelfCalibration, MatcherTest::flavours({Preset::Balanced}),
                         MatcherTest::name_of);

}  // namespace
}  // namespace test
}  // namespace cstereo
