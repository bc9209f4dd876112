// Making and comparing cv::Mat in tests.
#pragma once

#include <gtest/gtest.h>

#include <opencv2/core/core.hpp>

namespace cstereo {
namespace test {

/// Seeded noise over the whole range of an 8-bit or 16-bit type.
inline cv::Mat noise_matrix(int width, int height, int type, int seed = 1) {
  cv::Mat image(height, width, type);
  cv::RNG(seed).fill(image, cv::RNG::UNIFORM, 0, CV_MAT_DEPTH(type) == CV_8U ? 256 : 65536);
  return image;
}

inline ::testing::AssertionResult same_matrix(const cv::Mat& a, const cv::Mat& b) {
  if (a.size() != b.size() || a.type() != b.type()) {
    return ::testing::AssertionFailure()
           << a.size() << " of type " << a.type() << " against " << b.size() << " of " << b.type();
  }
  const double difference = cv::norm(a, b, cv::NORM_INF);
  if (difference == 0) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "samples differ by up to " << difference;
}

}  // namespace test
}  // namespace cstereo
