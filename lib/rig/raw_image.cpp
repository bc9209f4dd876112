#include "lib/rig/raw_image.h"

#include "cstereo/error.h"

namespace cstereo {
namespace {

struct Layout {
  int pixel_bytes, sample_bytes, red, green, blue;
};

Layout layout_of(PixelFormat format) {
  switch (format) {
    case PixelFormat::Grey8:
      return {1, 1, 0, 0, 0};
    case PixelFormat::Grey16:
      return {2, 2, 0, 0, 0};
    case PixelFormat::Bgr8:
      return {3, 1, 2, 1, 0};
    case PixelFormat::Rgb8:
      return {3, 1, 0, 1, 2};
    case PixelFormat::Bgra8:
      return {4, 1, 2, 1, 0};
    case PixelFormat::Rgba8:
      return {4, 1, 0, 1, 2};
    case PixelFormat::Bgr16:
      return {6, 2, 2, 1, 0};
    case PixelFormat::Rgb16:
      return {6, 2, 0, 1, 2};
    case PixelFormat::Yuyv:
      return {2, 1, 0, 0, 0};
    case PixelFormat::Uyvy:
      return {2, 1, 1, 1, 1};
  }
  throw Error("pixel format " + std::to_string(static_cast<int>(format)) + " does not exist");
}

}  // namespace

int bytes_per_pixel(PixelFormat format) {
  return layout_of(format).pixel_bytes;
}

rules::RawImage raw_of(const InputImage& image) {
  const Layout layout = layout_of(image.format);
  return {static_cast<const std::uint8_t*>(image.data),
          image.pitch_bytes,
          image.width,
          image.height,
          layout.pixel_bytes,
          layout.sample_bytes,
          layout.red,
          layout.green,
          layout.blue,
          rules::Tone()};
}

}  // namespace cstereo
