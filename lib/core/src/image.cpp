#include "lib/core/src/image.h"

#include <climits>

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

int checked_sample_bits(const char* what, const InputImage& image) {
  const Layout layout = layout_of(image.format);
  check_layout(what, image.data, image.width, image.height, image.pitch_bytes, layout.pixel_bytes,
               layout.sample_bytes);
  return 8 * layout.sample_bytes;
}

}  // namespace

int bytes_per_pixel(PixelFormat format) {
  return layout_of(format).pixel_bytes;
}

void check_size(const char* what, int width, int height) {
  if (width >= 1 && height >= 1 && width <= kMaxImageSide && height <= kMaxImageSide) return;
  throw Error(std::string(what) + " is " + size_text(width, height) +
              ", but each side must be 1 to " + std::to_string(kMaxImageSide));
}

void check_layout(const char* what, const void* data, int width, int height,
                  std::size_t pitch_bytes, int pixel_bytes, int alignment) {
  check_size(what, width, height);
  if (data == nullptr) throw Error(std::string(what) + " has no pixels: its pointer is null");
  const std::size_t row_bytes = static_cast<std::size_t>(width) * pixel_bytes;
  const std::size_t most = INT_MAX / height;
  if (pitch_bytes < row_bytes || pitch_bytes > most) {
    throw Error(std::string(what) + " has a pitch of " + std::to_string(pitch_bytes) +
                " bytes, but needs " + std::to_string(row_bytes) + " to " + std::to_string(most));
  }
  if ((reinterpret_cast<std::uintptr_t>(data) | pitch_bytes) % alignment != 0) {
    throw Error(std::string(what) + " needs an address and a pitch that are multiples of " +
                std::to_string(alignment) + " bytes");
  }
}

void check_pair(const InputImage& left, const InputImage& right) {
  const int left_bits = checked_sample_bits("the left image", left);
  const int right_bits = checked_sample_bits("the right image", right);
  if (left.width != right.width || left.height != right.height) {
    throw Error("the left image is " + size_text(left.width, left.height) + ", but the right is " +
                size_text(right.width, right.height));
  }
  if (left_bits != right_bits) {
    throw Error("the left image is " + std::to_string(left_bits) + "-bit, but the right is " +
                std::to_string(right_bits) + "-bit");
  }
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
          layout.blue};
}

}  // namespace cstereo
