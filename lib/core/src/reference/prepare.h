// From the cameras' pixels to the grey, rectified pair and its margins, in plain C++.
#pragma once

#include <vector>

#include "kernels/rules/margins.h"
#include "lib/core/src/image.h"

namespace cstereo {
namespace reference {

/// The shift that brings the pair's samples to 8 bits. `input_bits` is as in Options.
int sample_shift(const rules::RawImage& left, const rules::RawImage& right, int input_bits);

/// Without taps, the image is rectified already.
Image<std::uint8_t> make_grey(const rules::RawImage& raw, const Image<rules::Tap>& taps, int shift,
                              int threads);

/// A grey image with its margins.
class Picture {
 public:
  explicit Picture(Image<std::uint8_t> grey);

  rules::Grey grey() const { return plane_of(grey_); }
  rules::Margins margins() { return {spans_.data(), grey_.height()}; }

 private:
  Image<std::uint8_t> grey_;
  std::vector<rules::Span> spans_;
};

}  // namespace reference
}  // namespace cstereo
