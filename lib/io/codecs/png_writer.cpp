// PNG files, laid out here because libpng can compress only with zlib.
#include "lib/io/codecs/deflate.h"
#include "lib/io/encode.h"

namespace cstereo {
namespace io {
namespace {

// Each row opens with its filter, which is Sub: a byte less the same byte of the pixel before. PNG
// has red first and the high byte first, so on a little-endian host a pixel's bytes are reversed.
template <int Channels, int SampleBytes>
std::string filtered(const cv::Mat& image) {
  constexpr int kSub = 1, kPixelBytes = Channels * SampleBytes;
  const auto source_of = [](int i) {
    const int reversed = kPixelBytes - 1 - i;
    return kLittleEndianHost ? reversed : reversed ^ (SampleBytes - 1);
  };
  const std::size_t row_bytes = static_cast<std::size_t>(image.cols) * kPixelBytes;
  std::string rows(image.rows * (1 + row_bytes), '\0');
  for (int y = 0; y < image.rows; ++y) {
    const uchar* in = image.ptr(y);
    char* out = &rows[y * (1 + row_bytes)];
    *out++ = kSub;
    for (int i = 0; i < kPixelBytes; ++i) out[i] = static_cast<char>(in[source_of(i)]);
    for (std::size_t at = kPixelBytes; at < row_bytes; at += kPixelBytes) {
      for (int i = 0; i < kPixelBytes; ++i) {
        out[at + i] =
            static_cast<char>(in[at + source_of(i)] - in[at + source_of(i) - kPixelBytes]);
      }
    }
  }
  return rows;
}

}  // namespace

void append_png_chunk(const char* name, const char* data, std::size_t size, std::string& file) {
  file.reserve(file.size() + 12 + size);
  file += bytes_of(size, 4, false);
  const std::size_t start = file.size();
  file.append(name).append(data, size);
  file += bytes_of(crc32_of(&file[start], 4 + size), 4, false);
}

std::string encode_png(const cv::Mat& image) {
  constexpr char kGrey = 0, kColour = 2;
  constexpr std::size_t kChunkBytes = 1 << 20;  // Some readers refuse far longer ones.
  const bool colour = image.channels() == 3, deep = image.depth() == CV_16U;
  const auto filter =
      colour ? (deep ? filtered<3, 2> : filtered<3, 1>) : (deep ? filtered<1, 2> : filtered<1, 1>);
  const std::string stream = deflated(filter(image));

  const char bits = deep ? 16 : 8;
  const std::string header = bytes_of(image.cols, 4, false) + bytes_of(image.rows, 4, false) +
                             std::string{bits, colour ? kColour : kGrey, 0, 0, 0};
  std::string file = kPngSignature;
  append_png_chunk("IHDR", header.data(), header.size(), file);
  for (std::size_t at = 0; at < stream.size(); at += kChunkBytes) {
    append_png_chunk("IDAT", &stream[at], std::min(kChunkBytes, stream.size() - at), file);
  }
  append_png_chunk("IEND", "", 0, file);
  return file;
}

}  // namespace io
}  // namespace cstereo
