#include "tests/apps/command.h"

namespace cstereo {
namespace test {
namespace {

TEST(Usage, AnUnknownCommandIsWrongUsage) {
  const Outcome outcome = run_cstereo({"mtach"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.err, "cstereo: unknown command 'mtach'; --help lists the commands\n");
}

TEST(Usage, HelpGoesToStandardOutput) {
  const Outcome outcome = run_cstereo({"--help"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(contains(outcome.out, "usage: cstereo"));
}

}  // namespace
}  // namespace test
}  // namespace cstereo
