// What the writers of images, maps, depth and points share.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "cstereo/error.h"
#include "cstereo/image.h"
#include "lib/io/decode.h"

namespace cstereo {
namespace io {

template <typename Pixel>
void require_host_pixels(const std::string& path, const char* what, const ImageView<Pixel>& view) {
  if (!view.empty() && view.width >= 1 && view.height >= 1 && view.memory == Memory::Host) return;
  throw Error("cannot write " + path + ": " + what + " is empty, or not in host memory");
}

/// Files of an image that is grey or BGR. They throw Error with a reason that does not name the
/// file.
std::string encode_png(const cv::Mat& image);
std::string encode_tiff(const cv::Mat& image);
std::string encode_pnm(const cv::Mat& image);
std::string encode_jpeg(const cv::Mat& image);  ///< Of 8 bits only.
std::string encode_bmp(const cv::Mat& image);   ///< Of 8 bits only.

constexpr const char* kPngSignature = "\x89PNG\r\n\x1a\n";

void append_png_chunk(const char* name, const char* data, std::size_t size, std::string& file);

/// What number_at() reads.
inline std::string bytes_of(std::uint32_t number, int size, bool little_endian = true) {
  std::string bytes(size, '\0');
  for (int i = 0; i < size; ++i) {
    bytes[little_endian ? i : size - 1 - i] = static_cast<char>(number >> 8 * i);
  }
  return bytes;
}

/// A one-channel PFM of `to_float(pixel)`. The format puts the bottom row first.
template <typename Pixel, typename ToFloat>
std::string encode_pfm(const ImageView<Pixel>& view, ToFloat to_float) {
  std::string bytes = "Pf\n" + std::to_string(view.width) + " " + std::to_string(view.height) +
                      (kLittleEndianHost ? "\n-1.0\n" : "\n1.0\n");
  std::vector<float> row(view.width);
  bytes.reserve(bytes.size() + view.height * row.size() * sizeof(float));
  for (int y = view.height - 1; y >= 0; --y) {
    std::transform(view.row(y), view.row(y) + view.width, row.begin(), to_float);
    bytes.append(reinterpret_cast<const char*>(row.data()), row.size() * sizeof(float));
  }
  return bytes;
}

}  // namespace io
}  // namespace cstereo
