// What differs between OpenCV 2.4 and later versions.
#pragma once

#include <opencv2/core/version.hpp>

// A key's whole code. From 3.2 waitKey keeps only the low byte, which makes a Q of the left arrow.
// Only 2.4 defines CV_VERSION_EPOCH.
#if defined(CV_VERSION_EPOCH) || (CV_VERSION_MAJOR == 3 && CV_VERSION_MINOR < 2)
#define CSTEREO_WAIT_KEY cv::waitKey
#else
#define CSTEREO_WAIT_KEY cv::waitKeyEx
#endif

namespace cstereo {
namespace support {

/// CV_AA in 2.4, cv::LINE_AA later.
constexpr int kSmoothLine = 16;

/// CV_StsNoMem in 2.4, cv::Error::StsNoMem later.
constexpr int kNoMemory = -4;

/// WINDOW_NORMAL | WINDOW_GUI_NORMAL, and WND_PROP_VISIBLE, which 2.4 answers with -1.
constexpr int kResizableBareWindow = 0x10, kWindowIsVisible = 4;

}  // namespace support
}  // namespace cstereo
