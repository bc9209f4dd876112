// Image files in memory. Each decoder checks the size in the header before it allocates, prints
// nothing, and gives what read_image promises, or throws Error with a reason that does not name the
// file. cv::imdecode does none of this, and on Debian its module loads 120 more libraries, which
// takes longer than matching a pair.
#pragma once

#include <cstdint>
#include <opencv2/core/core.hpp>
#include <string>

#include "cstereo/error.h"

namespace cstereo {
namespace io {

enum class Extent { Header, Pixels };

struct Decoded {
  cv::Size size;
  int orientation;  ///< EXIF's, 1 to 8.
  cv::Mat pixels;   ///< Empty for Extent::Header.
};

Decoded decode_png(const std::string& bytes, Extent extent);
Decoded decode_jpeg(const std::string& bytes, Extent extent);
Decoded decode_tiff(const std::string& bytes, Extent extent);
Decoded decode_bmp(const std::string& bytes, Extent extent);
Decoded decode_webp(const std::string& bytes, Extent extent);
Decoded decode_pnm(const std::string& bytes, Extent extent);
Decoded decode_pfm(const std::string& bytes, Extent extent);  ///< CV_32FC1, top row first.

/// Any of the above, chosen by the first bytes.
Decoded decode(const std::string& bytes, Extent extent);

/// The same, with errors that name the file.
Decoded decode_naming(const std::string& path, const std::string& bytes, Extent extent);

/// The same for a file. For Extent::Header it may read only the file's start.
Decoded decode_file(const std::string& path, Extent extent);

/// Throws for a size that is empty or past the limit.
cv::Size checked_size(std::int64_t width, std::int64_t height);

/// An unsigned integer of up to 4 bytes. Throws Truncated past the end.
std::uint32_t number_at(const std::string& bytes, std::uint64_t at, int size,
                        bool little_endian = true);

/// The orientation in a block of EXIF data, or 1.
int exif_orientation(std::string exif);

struct Truncated : Error {
  explicit Truncated(const std::string& reason = "the file is truncated") : Error(reason) {}
};

constexpr std::size_t kMaxFileBytes = std::size_t{1} << 30;
constexpr const char* kOutOfMemory = "there is not enough memory for it";
constexpr bool kLittleEndianHost = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;

}  // namespace io
}  // namespace cstereo
