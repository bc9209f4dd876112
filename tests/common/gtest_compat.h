// What Ubuntu 18.04's GoogleTest 1.8 lacks.
#pragma once

#include <gtest/gtest.h>

// It cannot skip. In a test's body this passes instead; in SetUp it does not stop the body.
#ifndef GTEST_SKIP
#define GTEST_SKIP() return GTEST_MESSAGE_("Skipped", ::testing::TestPartResult::kSuccess)
#endif

#ifndef INSTANTIATE_TEST_SUITE_P
#define INSTANTIATE_TEST_SUITE_P INSTANTIATE_TEST_CASE_P
#endif
