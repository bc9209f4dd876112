#include "lib/core/src/reference/prepare.h"

#include <utility>

#include "lib/core/src/parallel.h"

namespace cstereo {
namespace reference {

int sample_shift(const rules::RawImage& left, const rules::RawImage& right, int input_bits) {
  if (left.sample_bytes == 1) return 0;
  if (input_bits != 0) return input_bits - 8;
  int bits = 0;
  each_pixel(left.width, left.height, 1,
             [&](int x, int y) { bits |= left.bits_at(x, y) | right.bits_at(x, y); });
  return rules::shift_for(bits);
}

Image<std::uint8_t> make_grey(const rules::RawImage& raw, const Image<rules::Tap>& taps, int shift,
                              int threads) {
  const bool rectifies = taps.width() > 0;
  Image<std::uint8_t> grey(rectifies ? taps.width() : raw.width,
                           rectifies ? taps.height() : raw.height);
  each_pixel(grey.width(), grey.height(), threads, [&](int x, int y) {
    grey(x, y) = rectifies ? rules::rectified_grey(raw, taps(x, y), shift) : raw.grey(x, y, shift);
  });
  return grey;
}

Picture::Picture(Image<std::uint8_t> grey)
    : grey_(std::move(grey)), spans_(grey_.width() + grey_.height()) {
  for (int line = 0; line < grey_.width() + grey_.height(); ++line) {
    margins().measure(plane_of(grey_), line);
  }
}

}  // namespace reference
}  // namespace cstereo
