// A rainbow without the bands of "jet": a smooth path through Oklab, Björn Ottosson's perceptual
// colour space. Hue turns from blue to red while lightness rises to a peak at yellow and falls.
#include "lib/pipeline/overlay/colour_scale.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "cstereo/disparity.h"
#include "cstereo/error.h"

namespace cstereo {
namespace paint {
namespace {

constexpr int kColours = 1024;
constexpr double kWidestPx = 2048;  // No Disparity lies beyond it.

std::uint8_t to_srgb(double linear) {
  const double value =
      linear < 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
  return rules::clamped(static_cast<int>(std::lrint(255 * value)), 0, 255);
}

BgrPixel from_oklab(double lightness, double chroma, double hue) {
  const double a = chroma * std::cos(hue), b = chroma * std::sin(hue);
  const double l = std::pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
  const double m = std::pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
  const double s = std::pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
  return {to_srgb(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s),
          to_srgb(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
          to_srgb(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s)};
}

BgrPixel compute_colour(double position) {
  const double hue = (278 - 253 * position) * M_PI / 180;
  const double from_peak = position < 0.62 ? (0.62 - position) / 0.62 : (position - 0.62) / 0.44;
  const double lightness = 0.88 - 0.46 * from_peak * from_peak;
  // A screen's gamut is narrowest at cyan, so the chroma dips there.
  const double chroma = 0.19 - 0.06 * std::exp(-std::pow((position - 0.27) / 0.17, 2));
  return from_oklab(lightness, chroma, hue);
}

std::vector<BgrPixel> compute_palette() {
  std::vector<BgrPixel> colours(kColours);
  for (int i = 0; i < kColours; ++i) colours[i] = compute_colour(i / (kColours - 1.0));
  return colours;
}

template <typename Pixel>
rules::Plane<Pixel> plane_of(const ImageView<Pixel>& view) {
  return {view.data, view.width, view.height, static_cast<int>(view.pitch_bytes / sizeof(Pixel))};
}

}  // namespace

BgrPixel palette_colour(double position) {
  static const std::vector<BgrPixel> kPalette = compute_palette();
  return kPalette[std::lrint(std::min(std::max(position, 0.0), 1.0) * (kColours - 1))];
}

// A NaN fails each of these tests.
void check_range(double far_px, double near_px) {
  if (far_px >= -kWidestPx && near_px <= kWidestPx && near_px - far_px >= 1.0 / kDisparityScale) {
    return;
  }
  throw OptionError("far_px is " + std::to_string(far_px) + " and near_px is " +
                    std::to_string(near_px) + ", but they must rise within -2048 to 2048");
}

void check_opacity(double opacity) {
  if (opacity >= 0 && opacity <= 1) return;
  throw OptionError("opacity is " + std::to_string(opacity) + ", but must be 0 to 1");
}

bool ColourScale::fit(const OverlayStyle& style) {
  if (style.far_px == far_px_ && style.near_px == near_px_) return false;
  const int first = static_cast<int>(std::floor(style.far_px * kDisparityScale));
  const int last = std::min<int>(std::ceil(style.near_px * kDisparityScale), INT16_MAX);
  colours_.resize(last - first + 1);
  first_ = first;
  far_px_ = style.far_px;
  near_px_ = style.near_px;
  for (int value = first; value <= last; ++value) {
    const double px = static_cast<double>(value) / kDisparityScale;
    const BgrPixel colour = palette_colour((px - far_px_) / (near_px_ - far_px_));
    colours_[value - first] = colour.red << 16 | colour.green << 8 | colour.blue;
  }
  return true;
}

rules::Overlay ColourScale::rule(const OverlayStyle& style, ImageView<const std::int16_t> map,
                                 const Backdrop& image) const {
  const int opacity = static_cast<int>(std::lrint(style.opacity * rules::kOpaque));
  return {plane_of(map),
          style.map_only ? rules::Grey() : plane_of(image.bytes),
          style.map_only ? 1 : image.channels,
          style.width,
          style.height,
          rules::Scaling::between(map.width, style.width),
          rules::Scaling::between(map.height, style.height),
          {colours_.data(), first_, first_ + static_cast<int>(colours_.size()) - 1,
           style.map_only ? rules::kOpaque : opacity}};
}

}  // namespace paint
}  // namespace cstereo
