// What the writers of maps, depth and points share.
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

/// Of an 8-bit or 16-bit image, grey or BGR. Only a build with CSTEREO_HAS_LIBDEFLATE has this.
std::string encode_png(const cv::Mat& image);

/// A one-channel PFM of `to_float(pixel)`. The format puts the bottom row first.
template <typename Pixel, typename ToFloat>
std::string encode_pfm(const ImageView<Pixel>& view, ToFloat to_float) {
  std::string bytes = "Pf\n" + std::to_string(view.width) + " " + std::to_string(view.height) +
                      (kLittleEndianHost ? "\n-1.0\n" : "\n1.0\n");
  std::vector<float> row(view.width);
  for (int y = view.height - 1; y >= 0; --y) {
    std::transform(view.row(y), view.row(y) + view.width, row.begin(), to_float);
    bytes.append(reinterpret_cast<const char*>(row.data()), row.size() * sizeof(float));
  }
  return bytes;
}

}  // namespace io
}  // namespace cstereo
