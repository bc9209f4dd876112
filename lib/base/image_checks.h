// The checks on callers' views. They are inline, so that core can use them.
#pragma once

#include <climits>
#include <string>

#include "cstereo/error.h"
#include "cstereo/image.h"
#include "lib/base/size_text.h"

namespace cstereo {

inline int sample_bytes(PixelFormat format) {
  using Format = PixelFormat;
  return format == Format::Grey16 || format == Format::Bgr16 || format == Format::Rgb16 ? 2 : 1;
}

/// Throws Error, naming `what`, for a side outside 1 to kMaxImageSide.
inline void check_size(const char* what, int width, int height) {
  if (width >= 1 && height >= 1 && width <= kMaxImageSide && height <= kMaxImageSide) return;
  throw Error(std::string(what) + " is " + size_text(width, height) +
              ", but each side must be 1 to " + std::to_string(kMaxImageSide));
}

/// Throws Error, naming `what`, unless the pixels exist and are aligned, with rows that fit their
/// pitch.
inline void check_layout(const char* what, const void* data, int width, int height,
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

inline int checked_sample_bits(const char* what, const InputImage& image) {
  const int bytes = sample_bytes(image.format);
  check_layout(what, image.data, image.width, image.height, image.pitch_bytes,
               bytes_per_pixel(image.format), bytes);
  return 8 * bytes;
}

/// Both layouts, and that the two images agree in size and sample depth.
inline void check_pair(const InputImage& left, const InputImage& right) {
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

}  // namespace cstereo
