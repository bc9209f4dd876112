// Optional: views of cv::Mat, without copies. Only a program that includes this needs OpenCV.
#pragma once

#include <opencv2/core/core.hpp>
#include <type_traits>

#include "cstereo/error.h"
#include "cstereo/image.h"
#include "cstereo/overlay.h"

namespace cstereo {

/// An 8-bit or 16-bit grey or BGR image, or an 8-bit BGRA one, as a Matcher's input.
inline InputImage input_of(const cv::Mat& image) {
  const auto as = [&image](PixelFormat format) {
    return InputImage(image.data, format, image.cols, image.rows, image.step);
  };
  switch (image.type()) {
    case CV_8UC1:
      return as(PixelFormat::Grey8);
    case CV_16UC1:
      return as(PixelFormat::Grey16);
    case CV_8UC3:
      return as(PixelFormat::Bgr8);
    case CV_8UC4:
      return as(PixelFormat::Bgra8);
    case CV_16UC3:
      return as(PixelFormat::Bgr16);
    default:
      throw Error("the cv::Mat must be CV_8UC1, CV_8UC3, CV_8UC4, CV_16UC1 or CV_16UC3");
  }
}

/// A one-channel matrix as a typed view: `view_of<Disparity>(map)` for a CV_16SC1 map.
template <typename Pixel>
ImageView<Pixel> view_of(const cv::Mat& image) {
  if (image.type() != cv::DataType<typename std::remove_const<Pixel>::type>::type) {
    throw Error("the cv::Mat's type is not the view's pixel type");
  }
  return {reinterpret_cast<Pixel*>(image.data), image.cols, image.rows, image.step};
}

/// A host view as a matrix that shares its pixels. Don't write through that of a read-only view.
template <typename Pixel>
cv::Mat mat_of(const ImageView<Pixel>& view) {
  using Plain = typename std::remove_const<Pixel>::type;
  if (view.memory != Memory::Host) throw Error("a cv::Mat cannot view device memory");
  return cv::Mat(view.height, view.width, cv::DataType<Plain>::type, const_cast<Plain*>(view.data),
                 view.pitch_bytes);
}

/// The same for a Frame's colour image or overlay, as CV_8UC3.
inline cv::Mat mat_of(const ImageView<const BgrPixel>& view) {
  if (view.memory != Memory::Host) throw Error("a cv::Mat cannot view device memory");
  void* const pixels = const_cast<BgrPixel*>(view.data);
  return cv::Mat(view.height, view.width, CV_8UC3, pixels, view.pitch_bytes);
}

}  // namespace cstereo
