// Reading and filling messages, all but their headers. The types are template parameters, and only
// fields that ROS 1 and ROS 2 spell alike are touched. Like every Jetson, they are little-endian.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>

#include "cstereo/pipeline.h"
#include "lib/io/ros_image.h"

namespace cstereo {
namespace robot {

template <typename ImageMessage>
Picture picture_of(const std::string& topic, const ImageMessage& image) {
  return decode(topic,
                {image.width, image.height, image.step, image.encoding, image.is_bigendian != 0},
                image.data.data(), image.data.size());
}

template <typename ImageMessage>
void shape_image(ImageMessage& image, int width, int height, const char* encoding,
                 std::size_t pixel_bytes) {
  image.width = width;
  image.height = height;
  image.encoding = encoding;
  image.is_bigendian = 0;
  image.step = width * pixel_bytes;
  image.data.resize(width * pixel_bytes * height);
}

template <typename ImageMessage>
void fill_image(ImageMessage& image, const Picture& picture) {
  const cv::Mat& pixels = picture.pixels;
  shape_image(image, pixels.cols, pixels.rows, picture.encoding(), pixels.elemSize());
  for (int y = 0; y < pixels.rows; ++y) {
    std::memcpy(&image.data[y * image.step], pixels.ptr(y), image.step);
  }
}

/// A Frame's rows are packed, as the messages' are.
template <typename Pixel>
void copy_pixels(ImageView<const Pixel> view, std::vector<std::uint8_t>& data) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(view.data);
  data.assign(bytes, bytes + view.pitch_bytes * view.height);
}

/// Fills a sensor_msgs/Image with one of a Frame's.
template <typename Pixel, typename ImageMessage>
void fill_image(ImageMessage& image, ImageView<const Pixel> view, const char* encoding) {
  shape_image(image, view.width, view.height, encoding, sizeof(Pixel));
  copy_pixels(view, image.data);
}

/// Fills an organised sensor_msgs/PointCloud2.
template <typename CloudMessage>
void fill_cloud(CloudMessage& cloud, ImageView<const CloudPoint> points) {
  cloud.fields.clear();
  for (const char* name : {"x", "y", "z", "rgb"}) {
    typename CloudMessage::_fields_type::value_type field;
    field.name = name;
    field.offset = cloud.fields.size() * sizeof(float);
    field.datatype = field.FLOAT32;
    field.count = 1;
    cloud.fields.push_back(field);
  }
  cloud.width = points.width;
  cloud.height = points.height;
  cloud.is_bigendian = false;
  cloud.is_dense = false;
  cloud.point_step = sizeof(CloudPoint);
  cloud.row_step = points.width * sizeof(CloudPoint);
  copy_pixels(points, cloud.data);
}

/// The ranges that mark a costmap. Readers discard -inf, though it is the nearest obstacle of all.
inline std::vector<float> marking_ranges(const Scan& scan) {
  std::vector<float> ranges_m = scan.ranges_m;
  std::replace(ranges_m.begin(), ranges_m.end(), -HUGE_VALF, static_cast<float>(scan.range_min_m));
  return ranges_m;
}

/// The ranges that clear one. Readers discard a range of range_max itself.
inline std::vector<float> clearing_ranges(const Scan& scan) {
  const float farthest_m = std::nextafter(static_cast<float>(scan.range_max_m), 0.0F);
  std::vector<float> ranges_m = scan.clear_m;
  for (float& range_m : ranges_m) range_m = range_m > 0 ? std::min(range_m, farthest_m) : NAN;
  return ranges_m;
}

/// Fills a sensor_msgs/LaserScan, all of whose beams were taken at once.
template <typename ScanMessage>
void fill_scan(ScanMessage& message, const Scan& scan, const std::vector<float>& ranges_m) {
  message.angle_min = static_cast<float>(scan.angle_min_rad);
  message.angle_max = static_cast<float>(scan.angle_rad(ranges_m.size() - 1));
  message.angle_increment = static_cast<float>(scan.angle_step_rad);
  message.range_max = static_cast<float>(scan.range_max_m);
  message.ranges = ranges_m;
}

/// Fills a stereo_msgs/DisparityImage, but for its baseline, which is `T` in ROS 1 and `t` in
/// ROS 2.
///
/// Its values include the offset between the principal points, so that depth is f * T / d. Those
/// under min_disparity are invalid, so the range moves by that offset too.
template <typename DisparityMessage>
void fill_disparity(DisparityMessage& message, const Frame& frame) {
  const ImageView<const Disparity> map = frame.disparity;
  const Options& options = frame.options;
  const double offset = frame.geometry.disparity_offset_px();
  const auto adjusted = [offset](double disparity) {
    return static_cast<float>(disparity + offset);
  };
  message.f = static_cast<float>(frame.geometry.focal_px);
  message.min_disparity = adjusted(options.min_disparity);
  message.max_disparity = adjusted(options.min_disparity + options.disparities - 1);
  message.delta_d = options.subpixel ? 1.0F / kDisparityScale : 1;
  const Rect window = options.roi.width > 0 ? options.roi : Rect(0, 0, map.width, map.height);
  message.valid_window.x_offset = window.x;
  message.valid_window.y_offset = window.y;
  message.valid_window.width = window.width;
  message.valid_window.height = window.height;

  const float no_value = adjusted(options.min_disparity - 1);
  shape_image(message.image, map.width, map.height, "32FC1", sizeof(float));
  const ImageView<float> pixels(reinterpret_cast<float*>(message.image.data.data()), map.width,
                                map.height);
  for (int y = 0; y < map.height; ++y) {
    std::transform(map.row(y), map.row(y) + map.width, pixels.row(y), [&](Disparity value) {
      return value == kInvalidDisparity ? no_value
                                        : adjusted(static_cast<double>(value) / kDisparityScale);
    });
  }
}

}  // namespace robot
}  // namespace cstereo
