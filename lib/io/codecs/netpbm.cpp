// PGM, PPM and PFM: a header of a few numbers as text, and then the samples.
#include <algorithm>
#include <cstring>
#include <locale>
#include <opencv2/imgproc/imgproc.hpp>
#include <sstream>

#include "lib/io/decode.h"
#include "lib/io/encode.h"

namespace cstereo {
namespace io {
namespace {

// The numbers of a PGM, PPM or PFM file, which white space and comments part.
class NetpbmText {
 public:
  explicit NetpbmText(const std::string& bytes) : bytes_(bytes) {
    parser_.imbue(std::locale::classic());
  }

  template <typename Number>
  Number number() {
    const std::string space = " \t\r\n\v\f";
    std::size_t first = bytes_.find_first_not_of(space, at_);
    while (first != std::string::npos && bytes_[first] == '#') {
      first = bytes_.find_first_not_of(space, bytes_.find_first_of("\r\n", first));
    }
    if (first == std::string::npos) throw Truncated();
    at_ = std::min(bytes_.find_first_of(space + "#", first), bytes_.size());
    parser_.clear();
    parser_.str(bytes_.substr(first, at_ - first));
    Number value = 0;
    if (parser_ >> value && parser_.eof()) return value;
    throw Error("the file is damaged: it has other text where a number belongs");
  }

  cv::Size size() {
    const auto width = number<std::int64_t>(), height = number<std::int64_t>();
    if (at_ == bytes_.size()) throw Truncated();
    return checked_size(width, height);
  }

  // One character ends a header, but some end their last line with a space, a comment or CRLF. Only
  // the file's length tells that from samples.
  const char* binary_samples(std::uint64_t count) const {
    std::size_t end = bytes_.find_first_not_of(" \t\r", at_);
    if (end != std::string::npos && bytes_[end] == '#') end = bytes_.find('\n', end);
    const bool line_ends = end != std::string::npos && bytes_[end] == '\n';
    if (!line_ends || (bytes_[at_] != '#' && end + 1 + count != bytes_.size())) end = at_;
    if (end + 1 + count > bytes_.size()) throw Truncated();
    return bytes_.data() + end + 1;
  }

 private:
  const std::string& bytes_;
  std::size_t at_ = 2;  // Past the magic number.
  std::istringstream parser_;
};

// Between a matrix's order and a file's, which has red first and the high byte first.
void swap_order(cv::Mat& image) {
  if (image.channels() == 3) cv::cvtColor(image, image, cv::COLOR_BGR2RGB);
  if (image.depth() != CV_16U || !kLittleEndianHost) return;
  std::uint16_t* first = image.ptr<std::uint16_t>();
  std::transform(first, first + image.total() * image.channels(), first,
                 [](std::uint16_t sample) { return sample << 8 | sample >> 8; });
}

}  // namespace

// Samples are not scaled by the stated maximum.
Decoded decode_pnm(const std::string& bytes, Extent extent) {
  NetpbmText text(bytes);
  const cv::Size size = text.size();
  if (extent == Extent::Header) return {size, 1, {}};
  const int stated = text.number<int>(), largest = stated > 255 ? 65535 : 255;
  if (stated < 1 || stated > largest) throw Error("its maximum value is not 1 to 65535");
  const bool colour = bytes[1] == '3' || bytes[1] == '6', binary = bytes[1] >= '5';
  const int type = CV_MAKETYPE(largest > 255 ? CV_16U : CV_8U, colour ? 3 : 1);
  const std::size_t count = static_cast<std::size_t>(size.area()) * CV_ELEM_SIZE(type);
  std::string parsed;
  while (!binary && parsed.size() < count) {
    const int value = text.number<int>();
    if (value < 0 || value > largest) {
      throw Error(cv::format("it has a sample of %d, but its maximum value is %d", value, stated));
    }
    parsed += bytes_of(value, CV_ELEM_SIZE1(type), false);
  }
  const char* samples = binary ? text.binary_samples(count) : parsed.data();
  cv::Mat image(size, type);
  std::memcpy(image.data, samples, count);
  swap_order(image);
  return {size, 1, image};
}

// The sign of the scale gives the byte order. Its size is a unit, which stereo tools ignore.
Decoded decode_pfm(const std::string& bytes, Extent extent) {
  NetpbmText text(bytes);
  const cv::Size size = text.size();
  if (extent == Extent::Header) return {size, 1, {}};
  const bool little_endian = text.number<double>() < 0;
  const std::size_t count = size.area() * sizeof(float);
  const char* samples = text.binary_samples(count);
  cv::Mat map(size, CV_32FC1);
  std::memcpy(map.data, samples, count);
  if (little_endian != kLittleEndianHost) {
    for (uchar* at = map.data; at != map.data + count; at += 4) std::reverse(at, at + 4);
  }
  cv::flip(map, map, 0);
  return {size, 1, map};
}

std::string encode_pnm(const cv::Mat& image) {
  cv::Mat samples = image.clone();
  swap_order(samples);
  const std::string header =
      cv::format("P%d\n%d %d\n%d\n", image.channels() == 3 ? 6 : 5, image.cols, image.rows,
                 image.depth() == CV_16U ? 65535 : 255);
  return header + std::string(samples.ptr<char>(), samples.total() * samples.elemSize());
}

}  // namespace io
}  // namespace cstereo
