// A rainbow without the bands of "jet": a smooth path through Oklab, Björn Ottosson's perceptual
// colour space. Hue turns from blue to red while lightness rises to a peak at yellow and falls.
#include "lib/view/src/palette.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace cstereo {
namespace view {
namespace {

constexpr int kColours = 1024;

cv::Vec3d linear_bgr(double lightness, double chroma, double hue) {
  const double a = chroma * std::cos(hue), b = chroma * std::sin(hue);
  const double l = std::pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
  const double m = std::pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
  const double s = std::pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
  return {-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s,
          -1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s,
          4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s};
}

uchar to_srgb(double linear) {
  const double value =
      linear < 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
  return cv::saturate_cast<uchar>(255 * value);
}

cv::Vec3b compute_colour(double position) {
  const double hue = (278 - 253 * position) * CV_PI / 180;
  const double from_peak = position < 0.62 ? (0.62 - position) / 0.62 : (position - 0.62) / 0.44;
  const double lightness = 0.88 - 0.46 * from_peak * from_peak;
  // A screen's gamut is narrowest at cyan, so the chroma dips there.
  const double chroma = 0.19 - 0.06 * std::exp(-std::pow((position - 0.27) / 0.17, 2));
  const cv::Vec3d bgr = linear_bgr(lightness, chroma, hue);
  return {to_srgb(bgr[0]), to_srgb(bgr[1]), to_srgb(bgr[2])};
}

std::vector<cv::Vec3b> compute_palette() {
  std::vector<cv::Vec3b> colours(kColours);
  for (int i = 0; i < kColours; ++i) colours[i] = compute_colour(i / (kColours - 1.0));
  return colours;
}

}  // namespace

cv::Vec3b palette_colour(double position) {
  static const std::vector<cv::Vec3b> kPalette = compute_palette();
  return kPalette[cvRound(std::min(std::max(position, 0.0), 1.0) * (kColours - 1))];
}

}  // namespace view
}  // namespace cstereo
