#include "lib/rig/raw_image.h"

#include "cstereo/error.h"
#include "lib/base/also_for_avx2.h"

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

// The rule's loop is vectorised if the layout is a constant.
void grey_row_as(const Layout& layout, rules::RawImage raw, int y, std::uint8_t* to) {
  raw.pixel_bytes = layout.pixel_bytes;
  raw.sample_bytes = layout.sample_bytes;
  raw.red = layout.red;
  raw.green = layout.green;
  raw.blue = layout.blue;
  if (layout.sample_bytes == 1) raw.tone = rules::Tone();
  for (int x = 0; x < raw.width; ++x) to[x] = raw.grey(x, y);
}

template <int kPixelBytes, int kSampleBytes>
void grey_row_of(const rules::RawImage& raw, int y, std::uint8_t* to) {
  if (kPixelBytes < 3 || raw.red == raw.green) {
    grey_row_as({kPixelBytes, kSampleBytes, raw.green, raw.green, raw.green}, raw, y, to);
  } else if (raw.red == 0) {
    grey_row_as({kPixelBytes, kSampleBytes, 0, 1, 2}, raw, y, to);
  } else {
    grey_row_as({kPixelBytes, kSampleBytes, 2, 1, 0}, raw, y, to);
  }
}

CSTEREO_ALSO_FOR_AVX2 void grey_row_of_any(const rules::RawImage& raw, int y, std::uint8_t* to) {
  if (raw.pixel_bytes == 1) return grey_row_of<1, 1>(raw, y, to);
  if (raw.pixel_bytes == 3) return grey_row_of<3, 1>(raw, y, to);
  if (raw.pixel_bytes == 4) return grey_row_of<4, 1>(raw, y, to);
  if (raw.pixel_bytes == 6) return grey_row_of<6, 2>(raw, y, to);
  return raw.sample_bytes == 1 ? grey_row_of<2, 1>(raw, y, to) : grey_row_of<2, 2>(raw, y, to);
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

void grey_row(const rules::RawImage& raw, int y, std::uint8_t* to) {
  grey_row_of_any(raw, y, to);
}

}  // namespace cstereo
