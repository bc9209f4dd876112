// TIFF through libtiff. OpenCV 4.6 scrambles 16-bit colour that is stored a plane at a time,
// darkens pixels by their alpha, turns the image by its orientation tag whatever it is asked, and
// prints its complaints.
#include <tiffio.h>

#include <algorithm>
#include <cstdarg>
#include <memory>
#include <mutex>
#include <opencv2/imgproc/imgproc.hpp>

#include "lib/io/decode.h"
#include "lib/io/encode.h"

namespace cstereo {
namespace io {
namespace {

constexpr const char* kDamaged = "the TIFF is truncated or damaged";

// A file in memory, as libtiff's callbacks see it.
struct InMemory {
  const std::string& bytes;
  std::string* written;  // The same bytes, or null if they are only read.
  toff_t at;

  static InMemory& of(thandle_t handle) { return *static_cast<InMemory*>(handle); }
  static toff_t size(thandle_t handle) { return of(handle).bytes.size(); }
  static int close(thandle_t) { return 0; }

  static tmsize_t write(thandle_t handle, void* in, tmsize_t count) {
    InMemory& self = of(handle);
    if (!self.written) return 0;
    if (self.at > self.bytes.size()) self.written->resize(self.at);
    self.written->replace(self.at, count, static_cast<const char*>(in), count);
    self.at += count;
    return count;
  }

  static tmsize_t read(thandle_t handle, void* out, tmsize_t wanted) {
    InMemory& self = of(handle);
    if (self.at >= self.bytes.size()) return 0;
    const std::size_t count = self.bytes.copy(static_cast<char*>(out), wanted, self.at);
    self.at += count;
    return count;
  }

  static toff_t seek(thandle_t handle, toff_t offset, int whence) {
    if (whence == SEEK_CUR) offset += of(handle).at;
    if (whence == SEEK_END) offset += size(handle);
    return of(handle).at = offset;
  }
};

using File = std::unique_ptr<TIFF, void (*)(TIFF*)>;

File open(InMemory& memory) {
  return {TIFFClientOpen("", memory.written ? "w" : "rm", &memory, InMemory::read, InMemory::write,
                         InMemory::seek, InMemory::close, InMemory::size, nullptr, nullptr),
          TIFFClose};
}

thread_local bool silenced = false;
TIFFErrorHandler former_handlers[2];

template <int Kind>
void pass_on(const char* module, const char* format, va_list arguments) {
  if (!silenced && former_handlers[Kind]) former_handlers[Kind](module, format, arguments);
}

// Keeps libtiff from printing on this thread. Before 4.5, and so on every Jetson, it has only one
// pair of handlers for the process; ours pass the rest of the program's messages to the former
// ones.
struct Silence {
  Silence() {
    static std::once_flag once;
    std::call_once(once, [] {
      former_handlers[0] = TIFFSetErrorHandler(pass_on<0>);
      former_handlers[1] = TIFFSetWarningHandler(pass_on<1>);
    });
    silenced = true;
  }
  ~Silence() { silenced = false; }
};

template <typename Value>
Value field(TIFF* tiff, std::uint32_t tag, Value value = 0) {
  TIFFGetFieldDefaulted(tiff, tag, &value);
  return value;
}

// libtiff converts any layout, but only to 8 bits, and it multiplies colours by their alpha.
cv::Mat read_converted(TIFF* tiff, cv::Size size, bool grey) {
  cv::Mat storage(size, CV_32S);
  std::uint32_t* const pixels = storage.ptr<std::uint32_t>();
  // Asking for the file's own orientation keeps the rows as they are stored.
  const int orientation = field<std::uint16_t>(tiff, TIFFTAG_ORIENTATION);
  if (!TIFFReadRGBAImageOriented(tiff, size.width, size.height, pixels, orientation, 1)) {
    throw Error(kDamaged);
  }
  cv::Mat image(size, CV_8UC3);
  std::transform(pixels, pixels + size.area(), image.ptr<cv::Vec3b>(), [](std::uint32_t pixel) {
    return cv::Vec3b(TIFFGetB(pixel), TIFFGetG(pixel), TIFFGetR(pixel));
  });
  if (grey) cv::cvtColor(image, image, cv::COLOR_BGR2GRAY);
  return image;
}

// Grey, or RGB as BGR, without the samples that follow them. A block is a tile or a row, of all
// samples or of one plane.
cv::Mat read_samples(TIFF* tiff, cv::Size size, int type, int samples_in_block) {
  const bool tiled = TIFFIsTiled(tiff);
  cv::Mat image(size, type), block;
  block.create(tiled ? checked_size(field<std::uint32_t>(tiff, TIFFTAG_TILEWIDTH),
                                    field<std::uint32_t>(tiff, TIFFTAG_TILELENGTH))
                     : cv::Size(size.width, 1),
               CV_MAKETYPE(image.depth(), samples_in_block));
  const tmsize_t block_bytes = block.total() * block.elemSize();
  if (block_bytes != (tiled ? TIFFTileSize(tiff) : TIFFScanlineSize(tiff))) throw Error(kDamaged);
  for (int plane = 0; plane < image.channels(); plane += samples_in_block) {
    const int from_to[] = {0, image.channels() - 1 - plane, 1, 1, 2, 0};
    for (int y = 0; y < size.height; y += block.rows) {
      for (int x = 0; x < size.width; x += block.cols) {
        const tmsize_t status = tiled ? TIFFReadTile(tiff, block.data, x, y, 0, plane)
                                      : TIFFReadScanline(tiff, block.data, y, plane);
        if (status < 0) throw Error(kDamaged);
        const cv::Rect area = cv::Rect(x, y, block.cols, block.rows) & cv::Rect(cv::Point(), size);
        cv::Mat from = block(area - area.tl()), to = image(area);
        cv::mixChannels(&from, 1, &to, 1, from_to, std::min(samples_in_block, image.channels()));
      }
    }
  }
  return image;
}

cv::Mat read_pixels(TIFF* tiff, cv::Size size) {
  const int bits = field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE);
  const int format = field<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT);
  if (bits > 16 || (format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID)) {
    throw Error("the TIFF's samples are not unsigned integers of up to 16 bits");
  }
  const int compression = field<std::uint16_t>(tiff, TIFFTAG_COMPRESSION);
  if (!TIFFIsCODECConfigured(compression)) {
    throw Error("the TIFF's compression, number " + std::to_string(compression) +
                ", is not one that this libtiff reads");
  }
  const int samples = field<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL);
  // Some cameras' software leaves this tag out, and libtiff has no default for it.
  const int meaning = field<std::uint16_t>(tiff, TIFFTAG_PHOTOMETRIC,
                                           samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
  const bool grey = meaning == PHOTOMETRIC_MINISBLACK || meaning == PHOTOMETRIC_MINISWHITE;
  const bool plain = samples <= 4 && (bits == 8 || bits == 16) &&
                     (grey || (meaning == PHOTOMETRIC_RGB && samples >= 3));
  if (!plain) {
    if (bits > 8) throw Error("a TIFF of over 8 bits must be 16-bit grey or RGB");
    return read_converted(tiff, size, grey);
  }
  const bool interleaved = field<std::uint16_t>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG;
  cv::Mat image = read_samples(tiff, size, CV_MAKETYPE(bits == 8 ? CV_8U : CV_16U, grey ? 1 : 3),
                               interleaved ? samples : 1);
  if (meaning == PHOTOMETRIC_MINISWHITE) cv::bitwise_not(image, image);
  return image;
}

}  // namespace

Decoded decode_tiff(const std::string& bytes, Extent extent) {
  const Silence silence;
  InMemory memory = {bytes, nullptr, 0};
  const File file = open(memory);
  TIFF* tiff = file.get();
  if (!tiff) throw Truncated(kDamaged);
  const cv::Size size = checked_size(field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH),
                                     field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH));
  return {size, field<std::uint16_t>(tiff, TIFFTAG_ORIENTATION),
          extent == Extent::Pixels ? read_pixels(tiff, size) : cv::Mat()};
}

std::string encode_tiff(const cv::Mat& image) {
  constexpr const char* kFailed = "libtiff could not encode the image";
  const Silence silence;
  std::string bytes;
  InMemory memory = {bytes, &bytes, 0};
  File file = open(memory);
  TIFF* tiff = file.get();
  if (!tiff) throw Error(kFailed);
  const bool colour = image.channels() == 3;
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, image.cols);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, image.rows);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, image.depth() == CV_16U ? 16 : 8);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, image.channels());
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, colour ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_LZW);
  TIFFSetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, TIFFDefaultStripSize(tiff, 0));
  cv::Mat row;  // The predictor overwrites it.
  for (int y = 0; y < image.rows; ++y) {
    colour ? cv::cvtColor(image.row(y), row, cv::COLOR_BGR2RGB) : image.row(y).copyTo(row);
    if (TIFFWriteScanline(tiff, row.data, y, 0) < 0) throw Error(kFailed);
  }
  if (!TIFFFlush(tiff)) throw Error(kFailed);
  file.reset();
  return bytes;
}

}  // namespace io
}  // namespace cstereo
