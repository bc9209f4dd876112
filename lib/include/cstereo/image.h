// Images as cstereo takes and returns them: typed views with a pitch, on the host or the GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "cstereo/api.h"

namespace cstereo {

/// The longest side of an image, in pixels.
constexpr int kMaxImageSide = 16384;

/// Where a view's pixels live. Device memory is that of the current CUDA device.
enum class Memory { Host, Device };

/// A rectangle of pixels.
struct Rect {
  Rect() = default;
  Rect(int left, int top, int columns, int rows) : x(left), y(top), width(columns), height(rows) {}
  int x = 0, y = 0, width = 0, height = 0;
};

/// A window on pixels that someone else owns. Rows are `pitch_bytes` apart.
template <typename Pixel>
struct ImageView {
  ImageView() = default;

  /// A pitch of 0 means that the rows are packed.
  ImageView(Pixel* pixels, int columns, int rows, std::size_t pitch = 0,
            Memory where = Memory::Host)
      : data(pixels),
        width(columns),
        height(rows),
        pitch_bytes(pitch != 0 ? pitch : columns * sizeof(Pixel)),
        memory(where) {}

  /// A writable view converts to a read-only one.
  template <typename Writable,
            typename = typename std::enable_if<std::is_same<const Writable, Pixel>::value>::type>
  ImageView(const ImageView<Writable>& other)
      : ImageView(other.data, other.width, other.height, other.pitch_bytes, other.memory) {}

  bool empty() const { return data == nullptr; }

  Pixel* row(int y) const {
    using Byte = typename std::conditional<std::is_const<Pixel>::value, const char, char>::type;
    return reinterpret_cast<Pixel*>(reinterpret_cast<Byte*>(data) + y * pitch_bytes);
  }

  /// Host views only.
  Pixel& operator()(int x, int y) const { return row(y)[x]; }

  /// The part of this view under `area`, which must lie inside it.
  ImageView crop(const Rect& area) const {
    return ImageView(row(area.y) + area.x, area.width, area.height, pitch_bytes, memory);
  }

  Pixel* data = nullptr;
  int width = 0, height = 0;
  std::size_t pitch_bytes = 0;
  Memory memory = Memory::Host;
};

/// A host image that owns its packed pixels.
template <typename Pixel>
class Image {
 public:
  Image() = default;
  Image(int columns, int rows, Pixel value = Pixel())
      : width_(columns), height_(rows), pixels_(static_cast<std::size_t>(columns) * rows, value) {}

  int width() const { return width_; }
  int height() const { return height_; }
  const std::vector<Pixel>& pixels() const { return pixels_; }

  Pixel& operator()(int x, int y) { return pixels_[y * width_ + x]; }
  const Pixel& operator()(int x, int y) const { return pixels_[y * width_ + x]; }

  ImageView<Pixel> view() { return {pixels_.data(), width_, height_}; }
  ImageView<const Pixel> view() const { return {pixels_.data(), width_, height_}; }
  operator ImageView<Pixel>() { return view(); }
  operator ImageView<const Pixel>() const { return view(); }

 private:
  int width_ = 0, height_ = 0;
  std::vector<Pixel> pixels_;
};

/// How an input pixel is stored. 16-bit samples are in the host's byte order.
enum class PixelFormat {
  Grey8,
  Grey16,
  Bgr8,
  Rgb8,
  Bgra8,  ///< The fourth byte is ignored, so this is BGRx too.
  Rgba8,
  Bgr16,
  Rgb16,
  Yuyv,  ///< Two bytes, the first of them grey. Also the first camera of a byte-interleaved frame.
  Uyvy,  ///< Two bytes, the second of them grey. Also the second camera of such a frame.
};

CSTEREO_API int bytes_per_pixel(PixelFormat format);

/// The colour of an 8-bit YUV image. It is read only for the outputs that are in colour.
struct Chroma {
  /// The first samples of the whole frame, in the image's kind of memory. Null if there are none.
  const std::uint8_t *u = nullptr, *v = nullptr;
  std::size_t pitch_bytes = 0;
  int step_bytes = 1;        ///< From one sample to the next: 1 in I420, 2 in NV12, 4 in YUY2.
  int across = 2, down = 2;  ///< How many pixels share a sample: 1, 2 or 4 each way.
  int x = 0, y = 0;          ///< Where the image starts in the frame. InputImage::crop sets them.
  bool bt709 = false;        ///< The colours are those of HD video, not of BT.601.
  bool full_range = false;   ///< Black is 0 and white is 255, as in JPEG, not 16 and 235.
};

/// A read-only view of a camera's image in any PixelFormat. Grey views and images convert to it.
struct InputImage {
  InputImage() = default;

  /// A pitch of 0 means that the rows are packed.
  InputImage(const void* pixels, PixelFormat layout, int columns, int rows, std::size_t pitch = 0,
             Memory where = Memory::Host)
      : data(pixels),
        format(layout),
        width(columns),
        height(rows),
        pitch_bytes(pitch != 0 ? pitch
                               : static_cast<std::size_t>(columns) * bytes_per_pixel(layout)),
        memory(where) {}

  template <typename Grey>
  InputImage(const ImageView<Grey>& view)
      : InputImage(view.data, grey_format(view.data), view.width, view.height, view.pitch_bytes,
                   view.memory) {}

  template <typename Grey>
  InputImage(const Image<Grey>& image) : InputImage(image.view()) {}

  /// The part of this view under `area`, which must lie inside it: one half of a stereo frame, say.
  InputImage crop(const Rect& area) const {
    const std::size_t offset = area.y * pitch_bytes + area.x * bytes_per_pixel(format);
    InputImage part = *this;
    part.data = static_cast<const char*>(data) + offset;
    part.width = area.width;
    part.height = area.height;
    part.chroma.x += area.x;
    part.chroma.y += area.y;
    return part;
  }

  const void* data = nullptr;
  PixelFormat format = PixelFormat::Grey8;
  int width = 0, height = 0;
  std::size_t pitch_bytes = 0;
  Memory memory = Memory::Host;

  /// A planar YUV frame is a Grey8 image of its luma, with this. A pair that is Yuyv or Uyvy on
  /// both sides, in whole groups of two pixels, has its colour without `u` and `v`.
  Chroma chroma;

 private:
  static PixelFormat grey_format(const std::uint8_t*) { return PixelFormat::Grey8; }
  static PixelFormat grey_format(const std::uint16_t*) { return PixelFormat::Grey16; }
};

}  // namespace cstereo
