#include "lib/view/legend.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc/imgproc.hpp>

#include "lib/base/strings.h"
#include "lib/io/opencv_compat.h"
#include "lib/view/palette.h"

namespace cstereo {
namespace view {
namespace {

constexpr int kFont = cv::FONT_HERSHEY_SIMPLEX;
const cv::Size kSmallestPicture(160, 100);

bool in_metres(const ViewStyle& style) {
  return style.focal_baseline_px_m > 0;
}

// The multiples of a round step that divides `low` to `high` into at most `parts`.
std::vector<double> even_values(double low, double high, int parts) {
  const double least = (high - low) / parts;
  const double decade = std::pow(10, std::floor(std::log10(least)));
  double step = 10 * decade;
  for (const int factor : {5, 2, 1}) {
    if (factor * decade >= least) step = factor * decade;
  }
  std::vector<double> values;
  const double first = std::ceil(low / step);
  for (int i = 0; i <= parts; ++i) values.push_back((first + i) * step);
  return values;
}

// Depth is not linear on the scale, so over a wide range even steps would crowd at the far end.
std::vector<double> round_depths(const ViewStyle& style) {
  const double nearest = style.focal_baseline_px_m / (style.near_px + style.disparity_offset_px);
  const double farthest = style.focal_baseline_px_m / (style.far_px + style.disparity_offset_px);
  if (nearest > 0 && farthest > 0 && farthest < 2.5 * nearest) {
    return even_values(nearest, farthest, 8);
  }
  std::vector<double> depths;
  for (const double factor : {1.0, 2.0, 5.0, 3.0, 1.5, 7.0, 4.0, 1.2, 2.5}) {
    for (int power = -3; power <= 3; ++power) depths.push_back(factor * std::pow(10, power));
  }
  return depths;
}

// Writes labels in the legend's size, each only where it touches no earlier one.
class Labels {
 public:
  Labels(const cv::Mat& panel, double scale, int baseline)
      : panel_(panel), scale_(scale), baseline_(baseline) {}

  int width_of(const std::string& text) const {
    int descent = 0;
    return cv::getTextSize(text, kFont, 0.4 * scale_, stroke(), &descent).width;
  }

  bool write_centred(const std::string& text, int x) {
    const int width = width_of(text), gap = cvRound(4 * scale_);
    const cv::Rect area(x - width / 2 - gap, 0, width + 2 * gap, 1);
    if (x - width / 2 < 0 || x + width / 2 >= panel_.cols) return false;
    for (const cv::Rect& other : taken_) {
      if ((area & other).area() > 0) return false;
    }
    taken_.push_back(area);
    write(text, cv::Point(x - width / 2, baseline_));
    return true;
  }

  void write(const std::string& text, cv::Point at) {
    cv::putText(panel_, text, at, kFont, 0.4 * scale_, cv::Scalar::all(255), stroke(),
                support::kSmoothLine);
  }

  int stroke() const { return std::max(1, cvFloor(0.8 * scale_)); }

 private:
  cv::Mat panel_;
  double scale_;
  int baseline_;
  std::vector<cv::Rect> taken_;
};

}  // namespace

std::vector<Tick> legend_ticks(const ViewStyle& style) {
  const bool metres = in_metres(style);
  std::vector<Tick> ticks;
  for (const double value :
       metres ? round_depths(style) : even_values(style.far_px, style.near_px, 8)) {
    const double disparity =
        metres ? style.focal_baseline_px_m / value - style.disparity_offset_px : value;
    const double position = (disparity - style.far_px) / (style.near_px - style.far_px);
    if (position >= 0 && position <= 1) ticks.push_back({position, text::rounded(value, 6)});
  }
  return ticks;
}

void draw_scale(const ViewStyle& style, cv::Mat& picture) {
  if (picture.cols < kSmallestPicture.width || picture.rows < kSmallestPicture.height) return;
  const double scale = std::max(1.0, std::min(picture.cols / 900.0, picture.rows / 450.0));
  const auto scaled = [scale](int length) { return cvRound(length * scale); };

  const int margin = scaled(8), width = std::min(scaled(320), picture.cols - 2 * margin);
  const int height = scaled(38);
  cv::Mat panel = picture(
      cv::Rect(picture.cols - margin - width, picture.rows - margin - height, width, height));
  panel.convertTo(panel, -1, 0.2, 8);

  const cv::Rect bar(scaled(12), scaled(7), width - scaled(42), scaled(10));
  for (int x = 0; x < bar.width; ++x) {
    const cv::Vec3b colour = palette_colour(x / (bar.width - 1.0));
    for (int y = 0; y < bar.height; ++y) panel.at<cv::Vec3b>(bar.y + y, bar.x + x) = colour;
  }

  Labels labels(panel, scale, scaled(33));
  labels.write(in_metres(style) ? "m" : "px", bar.br() + cv::Point(scaled(7), -scaled(2)));
  for (const Tick& tick : legend_ticks(style)) {
    const int x = bar.x + cvRound(tick.position * (bar.width - 1));
    if (!labels.write_centred(tick.label, x)) continue;
    panel(cv::Rect(x, bar.br().y, labels.stroke(), scaled(3))).setTo(cv::Scalar::all(255));
  }
}

}  // namespace view
}  // namespace cstereo
