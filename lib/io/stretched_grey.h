// A camera's image for OpenCV's detectors, and for the eye.
#pragma once

#include <opencv2/core/core.hpp>

#include "lib/base/image_checks.h"

namespace cstereo {
namespace support {

/// A copy of a host image in 8-bit grey that spans 0 to 255. Of a colour image it is the green,
/// which is the sharpest channel and has no colour fringes.
inline cv::Mat stretched_grey(const InputImage& image) {
  const PixelFormat format = image.format;
  const bool deep = sample_bytes(format) == 2;
  const int channels = bytes_per_pixel(format) / (deep ? 2 : 1);
  const cv::Mat whole(image.height, image.width, CV_MAKETYPE(deep ? CV_16U : CV_8U, channels),
                      const_cast<void*>(image.data), image.pitch_bytes);
  cv::Mat grey;
  cv::extractChannel(whole, grey, channels == 1 || format == PixelFormat::Yuyv ? 0 : 1);
  cv::normalize(grey, grey, 0, 255, cv::NORM_MINMAX, CV_8U);
  return grey;
}

}  // namespace support
}  // namespace cstereo
