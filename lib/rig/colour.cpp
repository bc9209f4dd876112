#include "lib/rig/colour.h"

#include <cmath>

#include "lib/rig/raw_image.h"

namespace cstereo {
namespace {

// In a pair of one Yuyv and one Uyvy image, each has the other camera's pixels in place of chroma.
Chroma packed_chroma(const InputImage& left, const InputImage& right) {
  Chroma chroma = left.chroma;
  const bool packed = left.format == PixelFormat::Yuyv || left.format == PixelFormat::Uyvy;
  if (!packed || left.format != right.format || (chroma.x + left.width) % 2 != 0) return chroma;
  chroma.x = chroma.x % 2;
  chroma.y = 0;
  const auto* const group = static_cast<const std::uint8_t*>(left.data) - 2 * chroma.x;
  chroma.u = group + (left.format == PixelFormat::Yuyv ? 1 : 0);
  chroma.v = chroma.u + 2;
  chroma.pitch_bytes = left.pitch_bytes;
  chroma.step_bytes = 4;
  chroma.across = 2;
  chroma.down = 1;
  return chroma;
}

void check_chroma(const InputImage& image) {
  const Chroma& chroma = image.chroma;
  const rules::RawImage luma = raw_of(image);
  if (luma.sample_bytes != 1 || luma.red != luma.green) {
    throw Error("the left image has chroma, so its format must be Grey8, Yuyv or Uyvy");
  }
  const auto can_share = [](int pixels) { return pixels == 1 || pixels == 2 || pixels == 4; };
  if (!can_share(chroma.across) || !can_share(chroma.down) || chroma.step_bytes < 1 ||
      chroma.step_bytes > 4 || chroma.x < 0 || chroma.y < 0 || !chroma.u || !chroma.v) {
    throw Error(
        "the left image's chroma needs both u and v, a step of 1 to 4 bytes, 1, 2 or 4 pixels to a "
        "sample each way, and a start inside the frame");
  }
}

rules::YuvToRgb matrix_of(const Chroma& chroma) {
  const double red = chroma.bt709 ? 0.2126 : 0.299, blue = chroma.bt709 ? 0.0722 : 0.114;
  const double green = 1 - red - blue, gain = chroma.full_range ? 2 : 2 * 255.0 / 224;
  const auto fixed = [](double weight) {
    return static_cast<int>(std::lround(weight * (1 << rules::YuvToRgb::kFraction)));
  };
  return {chroma.full_range ? 0 : 16,
          fixed(chroma.full_range ? 1 : 255.0 / 219),
          fixed(gain * (1 - red)),
          fixed(gain * (1 - blue) * blue / green),
          fixed(gain * (1 - red) * red / green),
          fixed(gain * (1 - blue))};
}

}  // namespace

Chroma chroma_of(const InputImage& left, const InputImage& right) {
  Chroma chroma = left.chroma;
  if (chroma.u == nullptr && chroma.v == nullptr) return packed_chroma(left, right);
  check_chroma(left);
  const std::size_t offset =
      chroma.y / chroma.down * chroma.pitch_bytes + chroma.x / chroma.across * chroma.step_bytes;
  chroma.u += offset;
  chroma.v += offset;
  chroma.x %= chroma.across;
  chroma.y %= chroma.down;
  const InputImage used = bytes_used(left, chroma, chroma.u);
  check_layout("the left image's chroma", used.data, 1, used.height, chroma.pitch_bytes, used.width,
               1);
  return chroma;
}

InputImage bytes_used(const InputImage& image, const Chroma& chroma, const std::uint8_t* samples) {
  const int columns = rules::divide_up(chroma.x + image.width, chroma.across);
  const int rows = rules::divide_up(chroma.y + image.height, chroma.down);
  const int row_bytes = (columns - 1) * chroma.step_bytes + 1;
  return {samples, PixelFormat::Grey8, row_bytes, rows, chroma.pitch_bytes, image.memory};
}

bool has_colour(const InputImage& left, const InputImage& right) {
  const rules::RawImage raw = raw_of(left);
  return raw.red != raw.green || chroma_of(left, right).u != nullptr;
}

rules::ColourSource colour_source(const rules::RawImage& raw,
                                  rules::Plane<const rules::RemapPoint> remap,
                                  const Chroma& chroma) {
  const auto plane = [&](const std::uint8_t* samples) -> rules::ChromaPlane {
    return {samples,  chroma.pitch_bytes, raw.width,         raw.height,     chroma.step_bytes,
            chroma.x, chroma.y,           chroma.across / 2, chroma.down / 2};
  };
  return {raw, remap, plane(chroma.u), plane(chroma.v), matrix_of(chroma)};
}

void chroma_row(rules::ChromaPlane plane, int y, std::uint8_t* to) {
  int x = 0;
  if (plane.shift_x == 1 && plane.first_x == 0) {  // As nearly every camera has it.
    for (; x + 1 < plane.width; x += 2) to[x] = to[x + 1] = plane.grey(x, y);
  }
  for (; x < plane.width; ++x) to[x] = plane.grey(x, y);
}

}  // namespace cstereo
