// What every front end says alike, and what each says in its own spelling.
#include "cstereo/spelling.h"
#include "cstereo/verdict.h"
#include "tests/core/backends.h"

namespace cstereo {
namespace test {
namespace {

std::string said_with(Spelling spelling) {
  const SettingNames keys = {"hints.keys", "keys", "calibration-keys"};
  set_spelling(spelling);
  std::string said =
      spelt("camera_height_m") + ", " + spelt("min_disparity", "-4") + ", " + spelt(keys, "R=a_b");
  set_spelling(Spelling::Field);
  return said;
}

TEST(Spellings, NameASettingAsItIsTypedAndLeaveItsValue) {
  EXPECT_EQ(said_with(Spelling::Field), "camera_height_m, min_disparity=-4, hints.keys=\"R=a_b\"");
  EXPECT_EQ(said_with(Spelling::Keyword), "camera_height_m, min_disparity=-4, keys=\"R=a_b\"");
  EXPECT_EQ(said_with(Spelling::Property),
            "camera-height, min-disparity=-4, calibration-keys=\"R=a_b\"");
  EXPECT_EQ(said_with(Spelling::Flag),
            "--camera-height, --min-disparity -4, --calibration-keys R=a_b");
  EXPECT_THROW(spelt("camera_height"), OptionError);
}

std::string line_of(const Verdict& verdict) {
  return to_string(verdict.level) + (": " + verdict.text);
}

TEST(Verdicts, TellTheWorstThatIsKnown) {
  EXPECT_EQ(line_of(verdict_while_waiting()), "warning: waiting for the first pair");
  EXPECT_EQ(line_of(verdict_while_waiting(3.2)), "fault: no pair for 3 s");

  Frame frame;
  const auto line = [&] { return line_of(verdict_on(frame)); };
  frame.options.health_check = false;
  EXPECT_EQ(line(), "unchecked: working, but not checked");
  frame.options.health_check = true;
  EXPECT_EQ(line(), "unchecked: working, but not checked yet");

  const auto health = std::make_shared<Health>();
  frame.health = health;
  health->evidence = Health::Evidence::TooFlat;
  EXPECT_EQ(line(), "unchecked: working, but with too little texture to check");
  health->evidence = Health::Evidence::Enough;
  EXPECT_EQ(line(), "good: working");

  frame.ground.state = Ground::State::Missing;
  EXPECT_EQ(line(), "warning: the ground is not in view, so no beam is clear");
  health->warnings = {{HealthWarning::Kind::Range, "too near"}};
  EXPECT_EQ(line(), "warning: too near; the ground is not in view, so no beam is clear");
  frame.camera_fault = "the right camera is frozen";
  EXPECT_EQ(line(), "fault: the right camera is frozen");
}

}  // namespace
}  // namespace test
}  // namespace cstereo
