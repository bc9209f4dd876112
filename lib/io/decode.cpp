#include "lib/io/decode.h"

#include <fstream>

#include "cstereo/image.h"
#include "lib/base/size_text.h"
#include "lib/io/files.h"
#include "lib/io/opencv_compat.h"

namespace cstereo {
namespace io {
namespace {

constexpr std::size_t kUsualHeaderBytes = 1 << 16;

}  // namespace

Decoded decode_naming(const std::string& path, const std::string& bytes, Extent extent) {
  const std::string prefix = "cannot read " + path + ": ";
  try {
    return decode(bytes, extent);
  } catch (const Truncated& error) {
    throw Truncated(prefix + error.what());
  } catch (const Error& error) {
    throw Error(prefix + error.what());
  } catch (const cv::Exception& error) {
    throw Error(prefix + (error.code == support::kNoMemory ? kOutOfMemory : error.err.c_str()));
  }
}

Decoded decode(const std::string& bytes, Extent extent) {
  const auto begins = [&](const std::string& magic) {
    return bytes.compare(0, magic.size(), magic) == 0;
  };
  if (bytes.empty()) throw Error("the file is empty");
  if (begins("\x89PNG")) return decode_png(bytes, extent);
  if (begins("\xff\xd8")) return decode_jpeg(bytes, extent);
  if (begins("II*") || begins("II+") || begins({'M', 'M', 0})) return decode_tiff(bytes, extent);
  if (begins("BM")) return decode_bmp(bytes, extent);
  if (begins("RIFF") && bytes.find("WEBP", 8) == 8) return decode_webp(bytes, extent);
  if (begins("P2") || begins("P3") || begins("P5") || begins("P6"))
    return decode_pnm(bytes, extent);
  if (begins("Pf")) return decode_pfm(bytes, extent);
  throw Error("it is not a PNG, JPEG, TIFF, WebP, PGM, PPM, BMP or one-channel PFM file");
}

// An oversized image, or a video that is given by mistake, is refused from its start. Looking into
// a pipe would take its bytes.
Decoded decode_file(const std::string& path, Extent extent) {
  std::string start(kUsualHeaderBytes, '\0');
  if (support::has_content(path) && std::ifstream(path).read(&start[0], start.size())) {
    try {
      Decoded header = decode_naming(path, start, Extent::Header);
      if (extent == Extent::Header) return header;
    } catch (const Truncated&) {  // The header is longer, or at the end, as a TIFF's may be.
    }
  }
  return decode_naming(path, support::read_file(path, kMaxFileBytes), extent);
}

cv::Size checked_size(std::int64_t width, std::int64_t height) {
  if (width < 1 || height < 1 || width > kMaxImageSide || height > kMaxImageSide) {
    throw Error("it is " + size_text(width, height) + ", but each side must be 1 to " +
                std::to_string(kMaxImageSide));
  }
  return {static_cast<int>(width), static_cast<int>(height)};
}

std::uint32_t number_at(const std::string& bytes, std::uint64_t at, int size, bool little_endian) {
  if (at + size > bytes.size()) throw Truncated();
  std::uint32_t value = 0;
  for (int i = 0; i < size; ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[at + (little_endian ? size - 1 - i : i)]);
  }
  return value;
}

// OpenCV can apply the orientation, but not report it. EXIF data is laid out as a TIFF file is: an
// entry of the first directory is a tag, a type, a count and a value.
int exif_orientation(std::string exif) {
  constexpr int kOrientationTag = 274, kEntryBytes = 12;
  if (exif.compare(0, 4, "Exif") == 0) exif.erase(0, 6);
  const auto number = [&](std::uint64_t at, int size) {
    return at + size <= exif.size() ? number_at(exif, at, size, exif[0] == 'I') : 0;
  };
  const std::uint64_t directory = number(4, 4);
  for (std::uint64_t i = 0; i < number(directory, 2); ++i) {
    const std::uint64_t entry = directory + 2 + i * kEntryBytes;
    const int value = number(entry + 8, 2);
    if (number(entry, 2) == kOrientationTag && value >= 1 && value <= 8) return value;
  }
  return 1;
}

}  // namespace io
}  // namespace cstereo
