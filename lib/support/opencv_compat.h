// What differs between OpenCV 2.4 and later versions.
#pragma once

#include <opencv2/core/version.hpp>

#ifdef CV_VERSION_EPOCH  // Only 2.4 defines it.
#include <opencv2/highgui/highgui.hpp>
#else
#include <opencv2/imgcodecs.hpp>
#endif

namespace cstereo {
namespace support {

/// CV_AA in 2.4, cv::LINE_AA later.
constexpr int kSmoothLine = 16;

}  // namespace support
}  // namespace cstereo
