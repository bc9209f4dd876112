#include <algorithm>
#include <cmath>
#include <limits>

#include "cstereo/io.h"
#include "lib/io/decode.h"
#include "lib/io/encode.h"
#include "lib/io/files.h"

namespace cstereo {
namespace {

constexpr float kNoValue = std::numeric_limits<float>::infinity();
constexpr int kPngScale = 256;
constexpr int kPngLimit = 256;  // In pixels: the first disparity that 16 bits cannot hold.

bool is_png(const std::string& path) {
  const std::string extension = support::extension_of(path);
  if (extension == ".png" || extension == ".pfm") return extension == ".png";
  throw OptionError("cannot write " + path + ": a disparity map's name must end in .png or .pfm");
}

std::string encode_png(const std::string& path, ImageView<const Disparity> map) {
  cv::Mat_<std::uint16_t> stored(map.height, map.width);
  int bits = 0;  // Those that any value has. The limit is a power of two.
  for (int y = 0; y < map.height; ++y) {
    std::transform(map.row(y), map.row(y) + map.width, stored[y], [&](Disparity value) {
      const bool valid = value != kInvalidDisparity;
      bits |= valid ? value : 0;
      return valid ? std::max(1, value * (kPngScale / kDisparityScale)) : 0;
    });
  }
  if (bits < 0 || bits >= kPngLimit * kDisparityScale) {
    throw Error("cannot write " + path + ": the map has disparities outside 0 to 255; use .pfm");
  }
  return encode_image(path, stored);
}

float pixels_of(Disparity value) {
  return value == kInvalidDisparity ? kNoValue : static_cast<float>(value) / kDisparityScale;
}

float pixels_at(const cv::Mat& stored, int x, int y) {
  if (stored.depth() == CV_32F) {
    const float value = stored.at<float>(y, x);
    return std::isfinite(value) ? value : kNoValue;
  }
  const float value = stored.at<std::uint16_t>(y, x);
  return value > 0 ? value / kPngScale : kNoValue;
}

}  // namespace

Image<float> read_disparity(const std::string& path) {
  const cv::Mat stored = io::decode_file(path, io::Extent::Pixels).pixels;
  if (stored.type() != CV_16UC1 && stored.type() != CV_32FC1) {
    throw Error(path + " is not a disparity map: it must be a 16-bit grey PNG or a PFM");
  }
  Image<float> map(stored.cols, stored.rows);
  for (int y = 0; y < stored.rows; ++y) {
    for (int x = 0; x < stored.cols; ++x) map(x, y) = pixels_at(stored, x, y);
  }
  return map;
}

std::string encode_disparity(const std::string& path, ImageView<const Disparity> map) {
  io::require_host_pixels(path, "the map", map);
  return is_png(path) ? encode_png(path, map) : io::encode_pfm(map, pixels_of);
}

void write_disparity(const std::string& path, ImageView<const Disparity> map) {
  const std::string bytes = encode_disparity(path, map);
  support::write_file(path, bytes.data(), bytes.size());
}

void require_disparity_format(const std::string& path, int min_disparity, int disparities) {
  const std::int64_t last = std::int64_t{min_disparity} + disparities - 1;
  if (!is_png(path) || (min_disparity >= 0 && last < kPngLimit)) return;
  throw OptionError("a .png map holds disparities 0 to 255, but the search covers " +
                    std::to_string(min_disparity) + " to " + std::to_string(last) +
                    "; write .pfm instead");
}

}  // namespace cstereo
