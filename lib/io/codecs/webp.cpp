// WebP through libwebp, which neither reports the size of a damaged file nor reads its EXIF data.
#include <webp/decode.h>

#include "lib/io/decode.h"

namespace cstereo {
namespace io {

// A chunk is its name, its length and its data. The first one holds the size, in a way of its own
// for lossy ("VP8 "), lossless ("VP8L") and extended ("VP8X") files.
Decoded decode_webp(const std::string& bytes, Extent extent) {
  constexpr std::size_t kHeaderBytes = 30;
  constexpr int kAnimated = 2, kSideMask = 0x3fff;
  if (bytes.size() < kHeaderBytes) throw Truncated();
  const auto field = [&](std::uint64_t at, int size) { return number_at(bytes, at, size); };
  Decoded image = {{}, 1, {}};
  if (bytes[15] == 'X') {
    if (bytes[20] & kAnimated) throw Error("the WebP is an animation");
    image.size = checked_size(field(24, 3) + 1, field(27, 3) + 1);
  } else if (bytes[15] == 'L') {
    image.size = checked_size((field(21, 4) & kSideMask) + 1, (field(21, 4) >> 14 & kSideMask) + 1);
  } else {
    image.size = checked_size(field(26, 2) & kSideMask, field(28, 2) & kSideMask);
  }
  for (std::uint64_t at = 12, length = 0; at + 8 < bytes.size(); at += 8 + length + length % 2) {
    length = field(at + 4, 4);
    if (bytes.compare(at, 4, "EXIF") != 0) continue;
    image.orientation = exif_orientation(bytes.substr(at + 8, length));
    break;
  }
  if (extent == Extent::Header) return image;
  if (field(4, 4) > bytes.size() - 8) throw Truncated();
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  cv::Size found;
  cv::Mat& pixels = image.pixels = cv::Mat(image.size, CV_8UC3);
  if (!WebPGetInfo(data, bytes.size(), &found.width, &found.height) || found != image.size ||
      !WebPDecodeBGRInto(data, bytes.size(), pixels.data, 3 * pixels.total(), 3 * pixels.cols)) {
    throw Error("the WebP is damaged");
  }
  return image;
}

}  // namespace io
}  // namespace cstereo
