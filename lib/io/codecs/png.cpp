// PNG through libpng, which would unpack gigabytes of text if a file asked it to. So it gets only
// the chunks that the pixels need, whose names begin with a capital, and only sound ones. A chunk
// is the length of its data, its name, the data and a checksum.
#include <png.h>

#include <new>
#include <utility>

#include "lib/io/codecs/deflate.h"
#include "lib/io/decode.h"
#include "lib/io/encode.h"

namespace cstereo {
namespace io {
namespace {

constexpr std::size_t kDepthAt = 24, kColourAt = 25;

// Storing the rows takes twice their memory, so larger images are left to zlib.
constexpr std::uint64_t kMostStoredBytes = 64 << 20;

class PngReader {
 public:
  // The file needs no end, and its checksums are not checked again.
  explicit PngReader(const std::string& bytes)
      : bytes_(bytes),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, ignore)),
        info_(png_create_info_struct(png_)) {}
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  // libpng reports errors by longjmp, so nothing here may have a destructor while it runs.
  cv::Mat read() {
    if (!info_) throw std::bad_alloc();
    if (setjmp(png_jmpbuf(png_)) != 0) throw Error("the PNG is damaged (" + problem_ + ")");
    png_set_read_fn(png_, this, take_bytes);
    png_set_crc_action(png_, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    png_read_info(png_, info_);
    png_set_expand(png_);
    png_set_strip_alpha(png_);
    png_set_bgr(png_);
    if (kLittleEndianHost) png_set_swap(png_);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    const int depth = png_get_bit_depth(png_, info_) == 16 ? CV_16U : CV_8U;
    image_.create(png_get_image_height(png_, info_), png_get_image_width(png_, info_),
                  CV_MAKETYPE(depth, png_get_channels(png_, info_)));
    for (int pass = 0; pass < passes; ++pass) {
      for (int y = 0; y < image_.rows; ++y) png_read_row(png_, image_.ptr(y), nullptr);
    }
    return image_;
  }

 private:
  static void take_bytes(png_structp png, png_bytep out, png_size_t count) {
    PngReader& self = *static_cast<PngReader*>(png_get_io_ptr(png));
    if (count > self.bytes_.size() - self.at_) png_error(png, "Not enough image data");
    self.at_ += self.bytes_.copy(reinterpret_cast<char*>(out), count, self.at_);
  }

  static void fail(png_structp png, png_const_charp message) {
    static_cast<PngReader*>(png_get_error_ptr(png))->problem_ = message;
    longjmp(png_jmpbuf(png), 1);
  }

  static void ignore(png_structp, png_const_charp) {}

  const std::string& bytes_;
  std::size_t at_ = 0;
  std::string problem_;
  png_structp png_;
  png_infop info_;
  cv::Mat image_;
};

// At least the bytes of the filtered rows, each of which opens with its filter's number. An
// interlaced image has under twice as many rows, and each may end in a part of a byte.
std::uint64_t most_row_bytes(const std::string& bytes, cv::Size size) {
  const int samples = 1 + (bytes[kColourAt] & PNG_COLOR_MASK_COLOR ? 2 : 0) +
                      (bytes[kColourAt] & PNG_COLOR_MASK_ALPHA ? 1 : 0);
  const std::uint64_t pixel_bytes = bytes[kDepthAt] == 16 ? 2 * samples : samples;
  return (size.width * pixel_bytes + 4) * (size.height + 8);
}

}  // namespace

Decoded decode_png(const std::string& bytes, Extent extent) {
  constexpr int kSmallLetter = 0x20;
  const auto field = [&](std::uint64_t at) { return number_at(bytes, at, 4, false); };
  if (bytes.size() <= kColourAt) throw Truncated();
  std::string plain = kPngSignature, stream, name;
  if (bytes.compare(0, 8, plain) != 0 || bytes.compare(12, 4, "IHDR") != 0) {
    throw Error("the PNG is damaged at its start");
  }
  Decoded image = {checked_size(field(16), field(20)), 1, {}};
  if (extent == Extent::Pixels) stream.reserve(bytes.size());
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
    if (checksum != crc32_of(&bytes[at + 4], 4 + length)) {
      throw Error("the PNG is damaged (a checksum is wrong)");
    }
    if ((name == "IHDR" && at != 8) || (name == "IEND" && stream.empty())) {
      throw Error("the PNG is damaged (a chunk is missing or out of place)");
    }
    if (name == "IDAT") stream.append(bytes, at + 8, length);
    if (stream.empty()) plain.append(bytes, at, 12 + length);
  }
  if (extent == Extent::Header) return image;

  const std::uint64_t most = most_row_bytes(bytes, image.size);
  if (most <= kMostStoredBytes) stream = with_stored_blocks(std::move(stream), most);
  append_png_chunk("IDAT", stream.data(), stream.size(), plain);
  image.pixels = PngReader(plain).read();
  return image;
}

}  // namespace io
}  // namespace cstereo
