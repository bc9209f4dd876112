// PNG files through libdeflate, which makes them as small as zlib does, in half the time. OpenCV
// can use only zlib.
#include <libdeflate.h>

#include <memory>
#include <new>
#include <opencv2/imgproc/imgproc.hpp>

#include "lib/io/encode.h"

namespace cstereo {
namespace io {
namespace {

std::string big_endian(std::uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16),
          static_cast<char>(value >> 8), static_cast<char>(value)};
}

std::string chunk(const char* name, const std::string& data) {
  const std::uint32_t checksum =
      libdeflate_crc32(libdeflate_crc32(0, name, 4), data.data(), data.size());
  return big_endian(data.size()) + name + data + big_endian(checksum);
}

// Each row opens with its filter, which is Sub: a byte less the same byte of the pixel before.
std::vector<uchar> filtered(const cv::Mat& image) {
  constexpr uchar kSub = 1;
  const std::size_t pixel_bytes = image.elemSize(), row_bytes = image.cols * pixel_bytes;
  std::vector<uchar> rows(image.rows * (1 + row_bytes));
  for (int y = 0; y < image.rows; ++y) {
    const uchar* in = image.ptr(y);
    uchar* out = &rows[y * (1 + row_bytes)];
    *out++ = kSub;
    std::copy_n(in, pixel_bytes, out);
    for (std::size_t i = pixel_bytes; i < row_bytes; ++i) out[i] = in[i] - in[i - pixel_bytes];
    if (image.depth() != CV_16U || !kLittleEndianHost) continue;
    for (std::size_t i = 0; i < row_bytes; i += 2) std::swap(out[i], out[i + 1]);
  }
  return rows;
}

std::string compressed(const std::vector<uchar>& bytes) {
  constexpr int kQuickest = 1;
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      libdeflate_alloc_compressor(kQuickest), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  std::string stream(libdeflate_zlib_compress_bound(compressor.get(), bytes.size()), '\0');
  stream.resize(libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(), &stream[0],
                                         stream.size()));
  return stream;
}

}  // namespace

std::string encode_png(const cv::Mat& image) {
  constexpr char kGrey = 0, kColour = 2;
  constexpr std::size_t kChunkBytes = 1 << 20;  // Some readers refuse far longer ones.
  const bool colour = image.channels() == 3;
  cv::Mat rgb;
  if (colour) cv::cvtColor(image, rgb, cv::COLOR_BGR2RGB);
  const std::string stream = compressed(filtered(colour ? rgb : image));

  const char bits = static_cast<char>(8 * image.elemSize1());
  const std::string header = big_endian(image.cols) + big_endian(image.rows) +
                             std::string{bits, colour ? kColour : kGrey, 0, 0, 0};
  std::string file = "\x89PNG\r\n\x1a\n" + chunk("IHDR", header);
  for (std::size_t at = 0; at < stream.size(); at += kChunkBytes) {
    file += chunk("IDAT", stream.substr(at, kChunkBytes));
  }
  file += chunk("IEND", "");
  return file;
}

}  // namespace io
}  // namespace cstereo
