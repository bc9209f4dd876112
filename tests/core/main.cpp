// With CSTEREO_TEST_SMS=2, the tests run on that many of the GPU's multiprocessors. A kernel then
// has more blocks than can run at once, as on a Jetson.
#include <gtest/gtest.h>

#include <cstdlib>

#include "lib/matcher/cuda/partition.h"

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  const char* const sms = std::getenv("CSTEREO_TEST_SMS");
  if (sms == nullptr) return RUN_ALL_TESTS();
  int status = 1;
  cstereo::cuda::with_multiprocessors(std::atoi(sms), [&] { status = RUN_ALL_TESTS(); });
  return status;
}
