// The two cost stages on their own, for people who bring their own optimiser.
//
// With device views a call queues its work on `stream` and returns at once. With host views it runs
// on the CPU and gives the same bytes. All the views of one call are in the same kind of memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "cstereo/api.h"
#include "cstereo/error.h"
#include "cstereo/image.h"
#include "cstereo/stream.h"

namespace cstereo {

/// A dense volume that someone else owns: cell d of (x, y) is at (y * width + x) * disparities + d.
/// Any size and address work. It is fastest with a multiple of 16 disparities, aligned to 16 bytes.
template <typename Cell>
struct VolumeView {
  VolumeView(Cell* cells, int columns, int rows, int depth, Memory where = Memory::Host)
      : data(cells), width(columns), height(rows), disparities(depth), memory(where) {}

  std::size_t cell_count() const { return static_cast<std::size_t>(width) * height * disparities; }

  Cell* data;
  int width, height;
  int disparities;  ///< 1 to 512.
  Memory memory;
};

/// The cost of a match whose right window is not within the image's columns.
constexpr int kOutsideCost = 255;

/// Stage 1: census words and the disparity space image (DSI) of their Hamming distances.
///
/// A pixel's word has 63 bits, one for each pixel of the 9x7 window round it, shifted in from the
/// right in row-major order; a bit is 1 where that pixel is darker than the centre. Where the
/// window does not fit (4 columns and 3 rows at each edge), the image's edge is repeated outward.
///
/// Cell d of (x, y) is the number of bits in which the left word at (x, y) and the right word at
/// (r, y) differ, with r = x - min_disparity - d. If r < 4 or r > width - 5 it is kOutsideCost.
///
/// The object keeps the textures through which the GPU reads the images, so reuse it from frame to
/// frame, on one stream, and keep it until that stream has run. Images that are not aligned for a
/// texture (cudaMallocPitch's are) are copied on the device first.
class CSTEREO_API CensusDsi {
 public:
  explicit CensusDsi(int min_disparity = 0);
  ~CensusDsi();
  CensusDsi(CensusDsi&&) noexcept;
  CensusDsi& operator=(CensusDsi&&) noexcept;

  /// The images and the volume have the same width and height.
  void run(ImageView<const std::uint8_t> left, ImageView<const std::uint8_t> right,
           VolumeView<std::uint8_t> dsi, Stream stream = nullptr);
  void run(ImageView<const std::uint8_t> left, ImageView<const std::uint8_t> right,
           VolumeView<std::uint16_t> dsi, Stream stream = nullptr);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Stage 2: [y][x][d] to [x][y][d], so that a scan down a column reads contiguous memory. The width
/// of `to` is the height of `from`, and the other way round. They must not overlap.
CSTEREO_API void transpose(VolumeView<std::uint8_t> from, VolumeView<std::uint8_t> to,
                           Stream stream = nullptr);
CSTEREO_API void transpose(VolumeView<std::uint16_t> from, VolumeView<std::uint16_t> to,
                           Stream stream = nullptr);

}  // namespace cstereo
