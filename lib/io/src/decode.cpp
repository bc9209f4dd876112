#include "lib/io/src/decode.h"

#include "cstereo/error.h"
#include "cstereo/image.h"
#include "lib/core/src/size_text.h"
#include "lib/support/files.h"

namespace cstereo {
namespace io {
namespace {

constexpr std::size_t kMaxFileBytes = std::size_t{1} << 30;

cv::Mat decode(const std::string& bytes) {
  const auto begins = [&bytes](const char* magic) {
    return bytes.compare(0, std::strlen(magic), magic) == 0;
  };
  if (bytes.empty()) throw Error("the file is empty");
  if (begins("\x89PNG")) return decode_png(bytes);
  if (begins("\xff\xd8")) return decode_jpeg(bytes);
  if (begins("II*") || begins("II+") || bytes.compare(0, 3, "MM\0", 3) == 0) {
    return decode_tiff(bytes);
  }
  if (begins("BM")) return decode_bmp(bytes);
  if (begins("P2") || begins("P3") || begins("P5") || begins("P6")) return decode_pnm(bytes);
  if (begins("Pf")) return decode_pfm(bytes);
  throw Error("it is not a PNG, JPEG, TIFF, PGM, PPM, BMP or one-channel PFM file");
}

}  // namespace

cv::Mat decode_file(const std::string& path) {
  const std::string bytes = support::read_file(path, kMaxFileBytes);
  try {
    return decode(bytes);
  } catch (const Error& error) {
    throw Error("cannot read " + path + ": " + error.what());
  } catch (const cv::Exception& error) {
    throw Error("cannot read " + path + ": " + error.err);
  }
}

void require_sane_size(std::int64_t width, std::int64_t height) {
  if (width >= 1 && height >= 1 && width <= kMaxImageSide && height <= kMaxImageSide) return;
  throw Error("it is " + size_text(width, height) + ", but each side must be 1 to " +
              std::to_string(kMaxImageSide));
}

}  // namespace io
}  // namespace cstereo
