// The formats that OpenCV decodes, and the checks of their headers that come first.
#include <zlib.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <locale>
#include <opencv2/imgproc/imgproc.hpp>
#include <sstream>

#include "lib/io/decode.h"
#include "lib/io/opencv_compat.h"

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

// Any other flag would apply an orientation.
cv::Mat decode_with_opencv(const std::string& bytes, const std::string& format, bool grey = false) {
  const cv::Mat file(1, bytes.size(), CV_8U, const_cast<char*>(bytes.data()));
  cv::Mat image = cv::imdecode(file, cv::IMREAD_UNCHANGED);
  if (image.empty()) throw Error("the " + format + " is damaged, or this OpenCV cannot read it");
  if (image.channels() == 4)
    cv::cvtColor(image, image, grey ? cv::COLOR_BGRA2GRAY : cv::COLOR_BGRA2BGR);
  return image;
}

}  // namespace

// A chunk is the length of its data, its name, the data and a checksum. Under OpenCV, libpng prints
// its errors, warns of each colour profile that it dislikes, and unpacks gigabytes of text. So it
// gets only the chunks that the pixels need, whose names begin with a capital, and only sound ones.
Decoded decode_png(const std::string& bytes, Extent extent) {
  constexpr int kColour = 2, kSmallLetter = 0x20;
  const auto field = [&](std::uint64_t at) { return number_at(bytes, at, 4, false); };
  const bool colour = number_at(bytes, 25, 1) & kColour;
  std::string plain = "\x89PNG\r\n\x1a\n", name;
  if (bytes.compare(0, 8, plain) != 0 || bytes.compare(12, 4, "IHDR") != 0) {
    throw Error("the PNG is damaged at its start");
  }
  Decoded image = {checked_size(field(16), field(20)), 1, {}};
  for (std::uint64_t at = 8, length = 0; name != "IEND"; at += 12 + length) {
    if (at + 12 > bytes.size() && extent == Extent::Header) return image;
    if (at + 12 > bytes.size()) throw Truncated();
    length = field(at);
    name = bytes.substr(at + 4, 4);
    if (name == "eXIf") image.orientation = exif_orientation(bytes.substr(at + 8, length));
    // One damaged bit makes a small letter of a capital.
    const bool needed = (name[0] & kSmallLetter) == 0 || name == "iDAT" || name == "pLTE";
    if (extent == Extent::Header || !needed) continue;
    const std::uint32_t checksum = field(at + 8 + length);
    if (checksum != crc32(0, reinterpret_cast<const Bytef*>(&bytes[at + 4]), 4 + length)) {
      throw Error("the PNG is damaged (a checksum is wrong)");
    }
    if ((name == "IHDR" && at != 8) ||
        (name == "IEND" && plain.find("IDAT") == std::string::npos)) {
      throw Error("the PNG is damaged (a chunk is missing or out of place)");
    }
    plain.append(bytes, at, 12 + length);
  }
  if (extent == Extent::Pixels) image.pixels = decode_with_opencv(plain, "PNG", !colour);
  return image;
}

// OpenCV gets a plain header. It would take the LF of a CRLF for the first sample, and would scale
// and clip samples that are given as text.
Decoded decode_pnm(const std::string& bytes, Extent extent) {
  NetpbmText text(bytes);
  const cv::Size size = text.size();
  if (extent == Extent::Header) return {size, 1, {}};
  const int stated = text.number<int>(), largest = stated > 255 ? 65535 : 255;
  if (stated < 1 || stated > largest) throw Error("its maximum value is not 1 to 65535");
  const bool colour = bytes[1] == '3' || bytes[1] == '6', binary = bytes[1] >= '5';
  const std::size_t samples = static_cast<std::size_t>(size.area()) * (colour ? 3 : 1);
  std::string plain = cv::format("P%c %d %d %d\n", bytes[1], size.width, size.height, largest);
  if (binary) {
    const std::size_t count = samples * (largest > 255 ? 2 : 1);
    plain.append(text.binary_samples(count), count);
  }
  for (std::size_t i = 0; !binary && i < samples; ++i) {
    const int value = text.number<int>();
    if (value < 0 || value > largest) {
      throw Error(cv::format("it has a sample of %d, but its maximum value is %d", value, stated));
    }
    plain += std::to_string(value) + " ";
  }
  return {size, 1, decode_with_opencv(plain, "image")};
}

// The sign of the scale gives the byte order. Its size is a unit, which stereo tools ignore and
// OpenCV divides by; and OpenCV 2.4 has no PFM. So the floats are copied here.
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

Decoded decode_bmp(const std::string& bytes, Extent extent) {
  const auto field = [&](int at, int size) -> std::int64_t {
    return static_cast<std::int32_t>(number_at(bytes, at, size));
  };
  const std::int64_t pixels_at = field(10, 4), header_size = field(14, 4), bits = field(28, 2);
  const std::int64_t compression = field(30, 4), colours = field(46, 4);
  const std::int64_t palette_size = bits > 8 ? 0 : 4 * (colours == 0 ? 1 << bits : colours);
  if (header_size < 40 || colours < 0 || colours > 256 || pixels_at < header_size + palette_size ||
      (compression != 0 && compression != 3)) {
    throw Error("the BMP is damaged, compressed or of the OS/2 kind");
  }
  const cv::Size size = checked_size(field(18, 4), std::llabs(field(22, 4)));
  if (extent == Extent::Header) return {size, 1, {}};
  const std::int64_t end = pixels_at + (size.width * bits + 31) / 32 * 4 * size.height;
  // After the header, OpenCV reads the palette, or the three masks of a 16-bit pixel.
  const std::int64_t tables_end =
      14 + header_size + (bits == 16 && compression == 3 ? 12 : palette_size);
  if (std::max(end, tables_end) > static_cast<std::int64_t>(bytes.size())) throw Truncated();
  return {size, 1, decode_with_opencv(bytes, "BMP")};
}

// A chunk is its name, its length and its data. The first one holds the size, in a way of its own
// for lossy ("VP8 "), lossless ("VP8L") and extended ("VP8X") files.
Decoded decode_webp(const std::string& bytes, Extent extent) {
  constexpr std::size_t kShortestForOpenCv = 32;
  constexpr int kAnimated = 2, kSideMask = 0x3fff;
  if (bytes.size() < kShortestForOpenCv) throw Truncated();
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
  // OpenCV offers a WebP whose start it dislikes to GDCM and GDAL, which look for these, and print.
  if (bytes.find("DICM", 128) == 128 || bytes.find("DTED", 140) == 140) {
    throw Error("the WebP is damaged");
  }
  image.pixels = decode_with_opencv(bytes, "WebP");
  return image;
}

}  // namespace io
}  // namespace cstereo
