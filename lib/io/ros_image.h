// The pixels of a sensor_msgs/Image, and the forms that image_proc makes of them.
#pragma once

#include <cstdint>
#include <opencv2/core/core.hpp>
#include <string>

#include "cstereo/rectification.h"

namespace cstereo {
namespace robot {

/// A grey or colour image that a Matcher can read. It may share the pixels of its message.
struct Picture {
  cv::Mat pixels;
  PixelFormat format;

  InputImage input() const { return {pixels.data, format, pixels.cols, pixels.rows, pixels.step}; }

  /// ROS's name for the format.
  const char* encoding() const;

  Picture grey() const;
  Picture rectified(const Image<SourcePoint>& map) const;
};

struct ImageLayout {
  std::uint32_t width, height, step;
  std::string encoding;
  bool big_endian;
};

/// Bayer and YUV images become BGR. Throws Error, naming `topic`, for an encoding that is unknown
/// or data that does not fill the layout.
Picture decode(const std::string& topic, const ImageLayout& layout, const std::uint8_t* data,
               std::size_t size);

}  // namespace robot
}  // namespace cstereo
