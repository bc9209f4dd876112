#include "lib/io/ros_image.h"

#include <opencv2/imgproc/imgproc.hpp>

#include "cstereo/error.h"
#include "lib/base/image_checks.h"
#include "lib/base/strings.h"

namespace cstereo {
namespace robot {
namespace {

constexpr int kAsItIs = -1;

struct Encoding {
  const char* name;
  int type;
  int conversion;  // OpenCV's, from the message's pixels to `format`.
  PixelFormat format;
};

// A format's first row has its usual name. OpenCV names a Bayer pattern by its second row and
// column, and ROS by its first.
const Encoding kEncodings[] = {
    {"mono8", CV_8UC1, kAsItIs, PixelFormat::Grey8},
    {"mono16", CV_16UC1, kAsItIs, PixelFormat::Grey16},
    {"bgr8", CV_8UC3, kAsItIs, PixelFormat::Bgr8},
    {"rgb8", CV_8UC3, kAsItIs, PixelFormat::Rgb8},
    {"bgra8", CV_8UC4, kAsItIs, PixelFormat::Bgra8},
    {"rgba8", CV_8UC4, kAsItIs, PixelFormat::Rgba8},
    {"bgr16", CV_16UC3, kAsItIs, PixelFormat::Bgr16},
    {"rgb16", CV_16UC3, kAsItIs, PixelFormat::Rgb16},
    {"8UC1", CV_8UC1, kAsItIs, PixelFormat::Grey8},
    {"16UC1", CV_16UC1, kAsItIs, PixelFormat::Grey16},
    {"8UC3", CV_8UC3, kAsItIs, PixelFormat::Bgr8},
    {"yuv422", CV_8UC2, cv::COLOR_YUV2BGR_UYVY, PixelFormat::Bgr8},
    {"yuv422_yuy2", CV_8UC2, cv::COLOR_YUV2BGR_YUY2, PixelFormat::Bgr8},
    {"uyvy", CV_8UC2, cv::COLOR_YUV2BGR_UYVY, PixelFormat::Bgr8},
    {"yuyv", CV_8UC2, cv::COLOR_YUV2BGR_YUY2, PixelFormat::Bgr8},
    {"bayer_rggb8", CV_8UC1, cv::COLOR_BayerBG2BGR, PixelFormat::Bgr8},
    {"bayer_bggr8", CV_8UC1, cv::COLOR_BayerRG2BGR, PixelFormat::Bgr8},
    {"bayer_gbrg8", CV_8UC1, cv::COLOR_BayerGR2BGR, PixelFormat::Bgr8},
    {"bayer_grbg8", CV_8UC1, cv::COLOR_BayerGB2BGR, PixelFormat::Bgr8},
    {"bayer_rggb16", CV_16UC1, cv::COLOR_BayerBG2BGR, PixelFormat::Bgr16},
    {"bayer_bggr16", CV_16UC1, cv::COLOR_BayerRG2BGR, PixelFormat::Bgr16},
    {"bayer_gbrg16", CV_16UC1, cv::COLOR_BayerGR2BGR, PixelFormat::Bgr16},
    {"bayer_grbg16", CV_16UC1, cv::COLOR_BayerGB2BGR, PixelFormat::Bgr16},
};

const Encoding& encoding_named(const std::string& name, const std::string& topic) {
  for (const Encoding& encoding : kEncodings) {
    if (name == encoding.name) return encoding;
  }
  throw Error(topic + " has the encoding " + text::quoted(name) +
              ", but must be mono, rgb, bgr, Bayer or yuv422");
}

cv::Mat view_of(const std::string& topic, const ImageLayout& layout, int type,
                const std::uint8_t* data, std::size_t size) {
  const int width = static_cast<int>(layout.width), height = static_cast<int>(layout.height);
  const std::uint64_t needed = std::uint64_t{layout.step} * layout.height;
  if (size < needed) {
    throw Error(topic + " has " + std::to_string(size) + " bytes, but its step and height need " +
                std::to_string(needed));
  }
  check_layout(topic.c_str(), data, width, height, layout.step, CV_ELEM_SIZE(type),
               CV_ELEM_SIZE1(type));
  return {height, width, type, const_cast<std::uint8_t*>(data), layout.step};
}

cv::Mat with_bytes_swapped(const cv::Mat& pixels) {
  cv::Mat copy = pixels.clone();
  for (std::size_t i = 0; i < copy.total() * copy.elemSize(); i += 2) {
    std::swap(copy.data[i], copy.data[i + 1]);
  }
  return copy;
}

cv::Mat converted(const cv::Mat& pixels, int conversion) {
  if (conversion == kAsItIs) return pixels;
  cv::Mat result;
  cv::cvtColor(pixels, result, conversion);
  return result;
}

}  // namespace

const char* Picture::encoding() const {
  for (const Encoding& known : kEncodings) {
    if (known.format == format) return known.name;
  }
  throw Error("the pixel format has no name in ROS");
}

Picture Picture::grey() const {
  if (pixels.channels() == 1) return *this;
  const bool red_first = encoding()[0] == 'r';
  return {converted(pixels, red_first ? cv::COLOR_RGB2GRAY : cv::COLOR_BGR2GRAY),
          pixels.depth() == CV_8U ? PixelFormat::Grey8 : PixelFormat::Grey16};
}

Picture Picture::rectified(const Image<SourcePoint>& map) const {
  // What OpenCV makes of a NaN position depends on the processor.
  cv::Mat positions =
      cv::Mat(map.height(), map.width(), CV_32FC2, const_cast<SourcePoint*>(&map(0, 0))).clone();
  cv::patchNaNs(positions, -2);
  Picture result = {cv::Mat(), format};
  cv::remap(pixels, result.pixels, positions, cv::noArray(), cv::INTER_LINEAR);
  return result;
}

Picture decode(const std::string& topic, const ImageLayout& layout, const std::uint8_t* data,
               std::size_t size) {
  const Encoding& encoding = encoding_named(layout.encoding, topic);
  cv::Mat pixels = view_of(topic, layout, encoding.type, data, size);
  if (encoding.type == CV_8UC2 && pixels.cols % 2 != 0) {
    throw Error(topic + " is " + layout.encoding + ", which needs an even width");
  }
  if (layout.big_endian && pixels.depth() == CV_16U) pixels = with_bytes_swapped(pixels);
  return {converted(pixels, encoding.conversion), encoding.format};
}

}  // namespace robot
}  // namespace cstereo
