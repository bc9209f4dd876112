#include "lib/capture/bayer.h"

#include <cstring>
#include <vector>

#include "lib/base/strings.h"
#include "lib/capture/media_pipeline.h"

namespace cstereo {
namespace capture {
namespace {

// Wherever it is centred, and whatever the order of the colours, the 3x3 binomial filter weighs
// them (R + 2 G + B) / 4. Mirroring at the borders keeps that so.
template <typename Sample>
void binomial_filter(const std::vector<Sample>& mosaic, int width, int height, Sample* grey) {
  const auto row = [&](int y) {
    return &mosaic[std::size_t(width) * (y < 0 ? 1 : y == height ? y - 2 : y)];
  };
  std::vector<int> columns(width + 2);
  int* const sums = &columns[1];
  for (int y = 0; y < height; ++y, grey += width) {
    const Sample *above = row(y - 1), *middle = row(y), *below = row(y + 1);
    for (int x = 0; x < width; ++x) sums[x] = above[x] + 2 * middle[x] + below[x];
    sums[-1] = sums[1];
    sums[width] = sums[width - 2];
    for (int x = 0; x < width; ++x) grey[x] = (sums[x - 1] + 2 * sums[x] + sums[x + 1] + 8) / 16;
  }
}

// The rows are copied first, because a driver's buffer may be uncached, and each is read thrice.
template <typename Sample>
void convert(GstBuffer* buffer, bool swap_bytes, VideoFrame& frame) {
  const int width = frame.image.width, height = frame.image.height;
  const std::size_t row_bytes = frame.image.pitch_bytes;
  // Bayer caps have no stride, and drivers pad their rows.
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  const std::size_t size = gst_buffer_get_size(buffer), offset = meta ? meta->offset[0] : 0;
  const std::size_t pitch = meta && meta->stride[0] > 0 ? meta->stride[0]
                            : size % height == 0        ? size / height
                                                        : GST_ROUND_UP_4(row_bytes);
  if (pitch < row_bytes || offset + std::uint64_t{pitch} * (height - 1) + row_bytes > size) {
    throw Error("a frame's buffer does not hold the image that its caps describe");
  }
  std::vector<Sample> mosaic(std::size_t(width) * height);
  for (int y = 0; y < height; ++y) {
    gst_buffer_extract(buffer, offset + y * pitch, &mosaic[std::size_t(width) * y], row_bytes);
  }
  if (swap_bytes) {
    for (Sample& sample : mosaic) sample = GUINT16_SWAP_LE_BE(sample);
  }
  const auto grey = std::make_shared<std::vector<Sample>>(mosaic.size());
  binomial_filter(mosaic, width, height, grey->data());
  frame.image.data = grey->data();
  frame.pixels = grey;
}

}  // namespace

VideoFrame grey_from_bayer(GstBuffer* buffer, const GstStructure* caps) {
  const char* name = gst_structure_get_string(caps, "format");
  const std::string format = name ? name : "";
  if (!matches("^(bggr|gbrg|grbg|rggb)(1[0246][lb]e)?$", format)) {
    throw Error("the Bayer format " + text::quoted(format) + " cannot be read");
  }
  int width = 0, height = 0, frames = 0, seconds = 1;
  gst_structure_get_int(caps, "width", &width);
  gst_structure_get_int(caps, "height", &height);
  gst_structure_get_fraction(caps, "framerate", &frames, &seconds);
  if (width < 2 || height < 2) throw Error("a Bayer frame must be at least 2x2");

  const bool deep = format.size() > 4;
  VideoFrame frame;
  frame.arrival = Clock::now();
  frame.image = InputImage(nullptr, deep ? PixelFormat::Grey16 : PixelFormat::Grey8, width, height);
  frame.partial = true;
  if (frames > 0) frame.period_ns = gst_util_uint64_scale_int(GST_SECOND, seconds, frames);
  if (deep) {
    convert<std::uint16_t>(buffer, (format[6] == 'b') != (G_BYTE_ORDER == G_BIG_ENDIAN), frame);
  } else {
    convert<std::uint8_t>(buffer, false, frame);
  }
  return frame;
}

}  // namespace capture
}  // namespace cstereo
