// Uncompressed BMP: a header, a palette or three masks, and rows that are padded to four bytes. The
// bottom row comes first, unless the height is negative.
#include <algorithm>
#include <array>
#include <cstdlib>

#include "lib/io/decode.h"
#include "lib/io/encode.h"

namespace cstereo {
namespace io {
namespace {

constexpr int kFileHeaderBytes = 14, kShortestHeader = 40;
constexpr int kPlain = 0, kMasked = 3;  // The kinds of compression that are none.

using Masks = std::array<std::uint32_t, 3>;  // Of blue, green and red.

std::int64_t row_bytes(int width, std::int64_t bits) {
  return (width * bits + 31) / 32 * 4;
}

// A row of colours, which has one channel if they are all grey. Those that the file omits are
// black.
cv::Mat palette_at(const char* entries, int stated, int size) {
  cv::Mat_<cv::Vec3b> colours(1, size, cv::Vec3b());
  cv::Mat_<uchar> greys(1, size, uchar{0});
  bool grey = true;
  for (int i = 0; i < std::min(stated, size); ++i, entries += 4) {
    std::copy_n(entries, 3, colours(i).val);
    greys(i) = entries[0];
    grey = grey && entries[0] == entries[1] && entries[0] == entries[2];
  }
  return grey ? cv::Mat(greys) : cv::Mat(colours);
}

Masks masks_of(const std::string& bytes, bool stated, int bits) {
  if (!stated) return bits == 16 ? Masks{{0x1f, 0x3e0, 0x7c00}} : Masks{{0xff, 0xff00, 0xff0000}};
  const Masks masks = {{number_at(bytes, 62, 4), number_at(bytes, 58, 4), number_at(bytes, 54, 4)}};
  if (std::count(masks.begin(), masks.end(), 0U) > 0) throw Error("the BMP's masks are damaged");
  return masks;
}

void look_up(const uchar* in, int bits, const cv::Mat& palette, int width, uchar* out) {
  const int channels = palette.channels(), last = palette.cols - 1;
  const uchar* colours = palette.data;
  for (int at = 0; at < width * bits; at += bits) {
    const int index = in[at / 8] >> (8 - bits - at % 8) & last;
    for (int i = 0; i < channels; ++i) *out++ = colours[index * channels + i];
  }
}

// A field's highest bit becomes its sample's.
void unmask(const uchar* in, int bits, const Masks& masks, int width, uchar* out) {
  for (int x = 0; x < width; ++x) {
    std::uint32_t pixel = 0;
    for (int shift = 0; shift < bits; shift += 8) pixel |= std::uint32_t{*in++} << shift;
    for (const std::uint32_t mask : masks) *out++ = (pixel & mask) << __builtin_clz(mask) >> 24;
  }
}

}  // namespace

Decoded decode_bmp(const std::string& bytes, Extent extent) {
  const auto field = [&](int at, int size) -> std::int64_t {
    return static_cast<std::int32_t>(number_at(bytes, at, size));
  };
  const std::int64_t pixels_at = field(10, 4), header_size = field(14, 4), height = field(22, 4);
  const std::int64_t bits = field(28, 2), compression = field(30, 4), stated = field(46, 4);
  const bool indexed = bits == 1 || bits == 4 || bits == 8, packed = bits == 16 || bits == 32;
  const std::int64_t colours = !indexed ? 0 : stated == 0 ? 1 << bits : stated;
  const bool known =
      compression == kPlain ? indexed || packed || bits == 24 : compression == kMasked && packed;
  if (!known || header_size < kShortestHeader || stated < 0 || stated > 256 ||
      pixels_at < header_size + 4 * colours) {
    throw Error("the BMP is damaged, compressed or of the OS/2 kind");
  }
  const cv::Size size = checked_size(field(18, 4), std::llabs(height));
  if (extent == Extent::Header) return {size, 1, {}};
  const std::int64_t pitch = row_bytes(size.width, bits), table_at = kFileHeaderBytes + header_size;
  const std::uint64_t end = std::max(pixels_at + pitch * size.height, table_at + 4 * colours);
  if (end > bytes.size()) throw Truncated();

  const cv::Mat palette = indexed ? palette_at(&bytes[table_at], colours, 1 << bits) : cv::Mat();
  const Masks masks = masks_of(bytes, compression == kMasked, bits);
  cv::Mat image(size, indexed ? palette.type() : CV_8UC3);
  for (int y = 0; y < size.height; ++y) {
    const auto* in = reinterpret_cast<const uchar*>(&bytes[pixels_at + y * pitch]);
    uchar* out = image.ptr(height < 0 ? y : size.height - 1 - y);
    if (indexed) look_up(in, bits, palette, size.width, out);
    if (packed) unmask(in, bits, masks, size.width, out);
    if (bits == 24) std::copy_n(in, 3 * size.width, out);
  }
  return {size, 1, image};
}

std::string encode_bmp(const cv::Mat& image) {
  const int bits = 8 * image.channels(), greys = bits == 8 ? 256 : 0;
  const std::size_t pitch = row_bytes(image.cols, bits), used = image.cols * image.elemSize();
  const std::size_t pixels_at = kFileHeaderBytes + kShortestHeader + 4 * greys;
  std::string file = "BM" + bytes_of(pixels_at + pitch * image.rows, 4) + bytes_of(0, 4) +
                     bytes_of(pixels_at, 4) + bytes_of(kShortestHeader, 4) +
                     bytes_of(image.cols, 4) + bytes_of(image.rows, 4) + bytes_of(1, 2) +
                     bytes_of(bits, 2);
  file.resize(kFileHeaderBytes + kShortestHeader);  // Zero is every other field's default.
  for (int grey = 0; grey < greys; ++grey) file += bytes_of(grey * 0x010101, 4);
  for (int y = image.rows - 1; y >= 0; --y) {
    file.append(image.ptr<char>(y), used).append(pitch - used, '\0');
  }
  return file;
}

}  // namespace io
}  // namespace cstereo
