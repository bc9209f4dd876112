// Rectification at every edge: the CPU engine against the reference, and the GPU against the CPU.
#include <random>

#include "cstereo/pipeline.h"
#include "tests/common/environment.h"
#include "tests/core/buffer.h"

namespace cstereo {
namespace test {
namespace {

// Any points, many of them on or past the raw image's edges.
Image<SourcePoint> scattered_map(int width, int height, const Rect& raw, unsigned seed) {
  std::mt19937 random(seed);
  const auto position = [&](int size) {
    return std::uniform_real_distribution<float>(-1, size)(random);
  };
  Image<SourcePoint> map(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) map(x, y) = {position(raw.width), position(raw.height)};
  }
  return map;
}

std::vector<std::uint8_t> rectified(Options options, Memory memory, PixelFormat left_format,
                                    PixelFormat right_format) {
  const RectifyMaps& maps = *options.rectification;
  const int raw_width = maps.source_width, raw_height = maps.source_height;
  const int left_bytes = bytes_per_pixel(left_format), right_bytes = bytes_per_pixel(right_format);
  const PaddedImage<std::uint8_t> left(noise(raw_width * left_bytes, raw_height, 1), memory, 3, 1);
  const PaddedImage<std::uint8_t> right(noise(raw_width * right_bytes, raw_height, 2), memory);
  const int width = maps.left.width(), height = maps.left.height();
  Image<std::uint8_t> both(width, 2 * height);
  Outputs outputs;
  outputs.left = both.view().crop({0, 0, width, height});
  outputs.right = both.view().crop({0, height, width, height});
  options.backend = memory == Memory::Device ? Backend::Cuda : Backend::Cpu;
  Matcher(options).compute(
      {left.view().data, left_format, raw_width, raw_height, left.view().pitch_bytes, memory},
      {right.view().data, right_format, raw_width, raw_height, 0, memory}, outputs);
  return both.pixels();
}

template <typename Pixel>
void append(std::vector<std::uint8_t>& bytes, const ImageView<const Pixel>& view) {
  const auto* const first = reinterpret_cast<const std::uint8_t*>(view.data);
  bytes.insert(bytes.end(), first, first + view.pitch_bytes * view.height);
}

// The grey pair, the colour image and the cloud, of noise in each format.
std::vector<std::uint8_t> all_formats(Engine engine, int input_bits, const Rect& raw,
                                      const Rectification& rectification) {
  Options options;
  options.backend = Backend::Cpu;
  options.engine = engine;
  options.input_bits = input_bits;
  options.roi = Rect(0, 0, 1, 1);
  options.disparities = 1;
  options.health_check = false;
  Pipeline pipeline(options);
  pipeline.set_rig(rectification);
  std::vector<std::uint8_t> bytes;
  using Format = PixelFormat;
  for (const Format format :
       {Format::Grey8, Format::Grey16, Format::Bgr8, Format::Rgb8, Format::Bgra8, Format::Rgba8,
        Format::Bgr16, Format::Rgb16, Format::Yuyv, Format::Uyvy}) {
    // Samples of 16 bits that use few levels get a curve which is no plain shift.
    const int most = format == Format::Rgb16 ? 17 : 255;
    const int pitch = raw.width * bytes_per_pixel(format) + 2;
    const auto left = noise(pitch, raw.height, 1, most), right = noise(pitch, raw.height, 2, most);
    const auto image = [&](const Image<std::uint8_t>& pixels) {
      return InputImage(&pixels(0, 0), format, raw.width, raw.height, pitch);
    };
    const Frame frame =
        pipeline.process({image(left), image(right)},
                         Frame::kLeft | Frame::kRight | Frame::kColour | Frame::kPoints);
    append(bytes, frame.left);
    append(bytes, frame.right);
    append(bytes, frame.colour);
    append(bytes, frame.points);
  }
  return bytes;
}

TEST(RectificationOnCpu, GivesTheReferencesBytesInEveryFormatAndAtEveryEdge) {
  for (const Rect raw : {Rect(0, 0, 78, 7), Rect(0, 0, 2, 2), Rect(0, 0, 1, 5), Rect(0, 0, 5, 1)}) {
    for (const int width : {0, 3, 256, 301}) {
      Rectification rectification;
      RectifiedGeometry& geometry = rectification.view.geometry;
      geometry.focal_px = geometry.focal_y_px = 50;
      geometry.baseline_m = 0.1;
      if (width > 0) {
        rectification.maps = std::make_shared<RectifyMaps>(
            RectifyMaps{raw.width, raw.height, scattered_map(width, 5, raw, 1),
                        scattered_map(width, 5, raw, 2)});
      }
      for (const int input_bits : {0, 13}) {
        EXPECT_TRUE(same(all_formats(Engine::Auto, input_bits, raw, rectification),
                         all_formats(Engine::Staged, input_bits, raw, rectification)))
            << raw.width << "x" << raw.height << " to " << width << ", bits " << input_bits;
      }
    }
  }
}

TEST(RectificationOnGpu, GivesTheCpusBytesInEveryFormatAndAtEveryEdge) {
  SKIP_WITHOUT_GPU();
  using Format = PixelFormat;
  const std::pair<Format, Format> formats[] = {{Format::Grey8, Format::Grey8},
                                               {Format::Yuyv, Format::Uyvy},
                                               {Format::Bgr8, Format::Rgb8},
                                               {Format::Rgba8, Format::Bgra8},
                                               {Format::Grey8, Format::Bgr8}};
  Options options;
  options.roi = Rect(0, 0, 1, 1);
  options.disparities = 1;
  for (const Rect raw : {Rect(0, 0, 9, 7), Rect(0, 0, 2, 2), Rect(0, 0, 1, 5), Rect(0, 0, 5, 1)}) {
    for (const int width : {255, 256, 301}) {
      options.rectification = std::make_shared<RectifyMaps>(RectifyMaps{
          raw.width, raw.height, scattered_map(width, 5, raw, 1), scattered_map(width, 5, raw, 2)});
      for (const auto& format : formats) {
        EXPECT_TRUE(same(rectified(options, Memory::Device, format.first, format.second),
                         rectified(options, Memory::Host, format.first, format.second)))
            << raw.width << "x" << raw.height << " to " << width << " in format "
            << static_cast<int>(format.second);
      }
    }
  }
}

}  // namespace
}  // namespace test
}  // namespace cstereo
