#include "apps/cstereo/live/screen.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc/imgproc.hpp>
#include <tuple>

#include "apps/cstereo/live/statistics.h"
#include "cstereo/opencv.h"
#include "lib/io/opencv_compat.h"
#include "lib/view/distance_text.h"

namespace cstereo {
namespace display {
namespace {

constexpr int kBarHeight = 28, kLineHeight = 22, kMargin = 8, kRowLineGap = 24;
constexpr int kNarrowest = 800, kWidest = 1600, kTallest = 900, kLowest = 120;
constexpr int kFont = cv::FONT_HERSHEY_SIMPLEX;
constexpr double kFontScale = 0.5;

const cv::Scalar kWhite = cv::Scalar::all(255), kGrey = cv::Scalar::all(175);
const cv::Scalar kBackground = cv::Scalar::all(24), kAmber(70, 200, 255), kGreen(90, 230, 90);

// Small maps are enlarged by a whole factor, and large ones shrunk to fit a monitor.
cv::Size view_size(int width, int height) {
  const double scale = std::min(
      {std::ceil(1.0 * kNarrowest / width), 1.0 * kWidest / width, 1.0 * kTallest / height});
  const auto even = [scale](int length) { return std::max(2, cvRound(length * scale / 2) * 2); };
  return {even(width), std::max(even(height), kLowest)};
}

bool same(const OverlayStyle& a, const OverlayStyle& b) {
  const auto fields = [](const OverlayStyle& s) {
    return std::tie(s.width, s.height, s.far_px, s.near_px, s.opacity, s.map_only);
  };
  return fields(a) == fields(b);
}

int width_of(const std::string& text, double scale = kFontScale) {
  int descent = 0;
  return cv::getTextSize(text, kFont, scale, 1, &descent).width;
}

// `corner` is the top left of a line of kLineHeight.
void write(cv::Mat& area, const std::string& text, cv::Point corner, const cv::Scalar& colour,
           double scale = kFontScale) {
  const cv::Point baseline(0, kLineHeight / 2 + cvRound(10 * scale));
  cv::putText(area, text, corner + baseline, kFont, scale, colour, 1, support::kSmoothLine);
}

void darken(cv::Mat& area, const cv::Rect& box) {
  cv::Mat part = area(box & cv::Rect(cv::Point(), area.size()));
  if (!part.empty()) part.convertTo(part, -1, 0.2, 8);
}

// Text on a dark patch, moved to lie inside `area`.
void label(cv::Mat& area, const std::string& text, cv::Point corner, const cv::Scalar& colour,
           double scale = kFontScale) {
  const cv::Size size(width_of(text, scale) + 2 * kMargin, kLineHeight + kMargin);
  corner.x = std::max(0, std::min(corner.x, area.cols - size.width));
  corner.y = std::max(0, std::min(corner.y, area.rows - size.height));
  darken(area, cv::Rect(corner, size));
  write(area, text, corner + cv::Point(kMargin, kMargin / 2), colour, scale);
}

void draw_bar(cv::Mat bar, const Frame& frame, const Captions& captions) {
  bar.setTo(kBackground);
  const int top = (kBarHeight - kLineHeight) / 2;
  write(bar, captions.statistics, {kMargin, top}, kWhite);
  const std::string settings = settings_of(frame.options) + (captions.has_keys ? "   h: help" : "");
  const int left = bar.cols - kMargin - width_of(settings);
  if (left > width_of(captions.statistics) + 3 * kMargin) write(bar, settings, {left, top}, kGrey);
}

void draw_help(cv::Mat& area, const Captions& captions) {
  int key_width = 0, text_width = 0;
  for (const auto& line : captions.help) {
    key_width = std::max(key_width, width_of(line.first) + 2 * kMargin);
    text_width = std::max(text_width, width_of(line.second));
  }
  const int lines = captions.help.size();
  const int rows = std::max(1, std::min(lines, (area.rows - 3 * kMargin) / kLineHeight));
  const int columns = (lines + rows - 1) / rows, step = key_width + text_width + 2 * kMargin;
  darken(area, {kMargin, kMargin, columns * step, rows * kLineHeight + kMargin});
  for (int i = 0; i < lines; ++i) {
    const cv::Point corner(2 * kMargin + i / rows * step, 3 * kMargin / 2 + i % rows * kLineHeight);
    write(area, captions.help[i].first, corner, kAmber);
    write(area, captions.help[i].second, corner + cv::Point(key_width, 0), kWhite);
  }
}

void draw_warnings(cv::Mat& area, const Health& health, const Captions& captions) {
  int top = captions.banner.empty() ? kMargin : kLineHeight + 3 * kMargin;
  for (const HealthWarning& warning : health.warnings) {
    const std::string& text = warning.text;
    const double fit = std::min(1.0, (area.cols - 4.0 * kMargin) / width_of(text));
    label(area, text, {kMargin, top}, kAmber, kFontScale * std::max(fit, 0.6));
    top += kLineHeight + kMargin;
  }
}

void scale_grey(ImageView<const std::uint8_t> image, cv::Size size, cv::Mat& scaled) {
  const int filter = size.width < image.width ? cv::INTER_AREA : cv::INTER_LINEAR;
  cv::resize(mat_of(image), scaled, size, 0, 0, filter);
}

void draw_grey(const cv::Mat& grey, cv::Mat area) {
  cv::cvtColor(grey, area, cv::COLOR_GRAY2BGR);
}

}  // namespace

void Screen::refit(const Frame& frame) {
  fitted_size_ = cv::Size();
  follow(frame);
}

void Screen::follow(const Frame& frame) {
  const cv::Size size(frame.disparity.width, frame.disparity.height);
  if (size != fitted_size_) scene_ = {};
  fitted_size_ = size;
  if (scene_.next_frame() || scene_.range().empty()) scene_.look_at(frame.disparity);
}

OverlayStyle Screen::overlay_style(const Frame& frame) const {
  const cv::Size size = view_size(frame.disparity.width, frame.disparity.height);
  OverlayStyle style;
  style.width = size.width;
  style.height = size.height;
  style.near_px = ViewStyle().near_px;  // Until a map has a value.
  style.opacity = opacity;
  style.map_only = view == View::Map;
  return scene_.range().applied_to(style);
}

void Screen::draw_map(const Frame& frame, cv::Mat& area) {
  const OverlayStyle style = overlay_style(frame);
  if (!frame.overlay.empty() && same(frame.overlay_style, style)) {
    mat_of(frame.overlay).copyTo(area);
  } else {
    painter_.paint(style, frame.disparity, frame.colour,
                   {area.ptr<BgrPixel>(), area.cols, area.rows, area.step});
  }
  ViewStyle legend = style_for(frame);
  legend.far_px = style.far_px;
  legend.near_px = style.near_px;
  draw_legend(legend, area);
}

void Screen::draw_pair(const Frame& frame, cv::Mat& area) {
  area.setTo(kBackground);
  const cv::Rect left(0, area.rows / 4, area.cols / 2, area.rows / 2);
  scale_grey(frame.left, left.size(), left_);
  draw_grey(left_, area(left));
  scale_grey(frame.right, left.size(), left_);
  draw_grey(left_, area(left + cv::Point(left.width, 0)));
  for (int y = left.y + kRowLineGap / 2; y < left.br().y; y += kRowLineGap) {
    area.row(y).setTo(kGreen);
  }
  const int pointed = pointer.y - kBarHeight;
  if (pointed >= left.y && pointed < left.br().y) area.row(pointed).setTo(kAmber);
  write(area, "left", {kMargin, left.y - kLineHeight}, kGrey);
  write(area, "right", {left.width + kMargin, left.y - kLineHeight}, kGrey);
  write(area, "In a well rectified pair, each line crosses the same points in both images.",
        {kMargin, left.br().y + kMargin / 2}, kGrey);
}

void Screen::draw_distance(const Frame& frame, cv::Mat& area) const {
  cv::Point at = pointer - cv::Point(0, kBarHeight);
  if (!cv::Rect(cv::Point(), area.size()).contains(at))
    at = cv::Point(area.cols / 2, area.rows / 2);
  cv::circle(area, at, 6, kBackground, 3, support::kSmoothLine);
  cv::circle(area, at, 6, kWhite, 1, support::kSmoothLine);
  const int x = at.x * frame.disparity.width / area.cols,
            y = at.y * frame.disparity.height / area.rows;
  label(area, view::distance_at(frame, x, y), at + cv::Point(12, -40), kWhite, 0.6);
}

const cv::Mat& Screen::draw(const Frame& frame, const Captions& captions) {
  const cv::Size size = view_size(frame.disparity.width, frame.disparity.height);
  picture_.create(kBarHeight + size.height, size.width, CV_8UC3);
  draw_bar(picture_.rowRange(0, kBarHeight), frame, captions);
  cv::Mat area = picture_.rowRange(kBarHeight, picture_.rows);
  if (captions.stale) {
    scale_grey(frame.left, size, left_);
    draw_grey(left_ / 3, area);
  } else if (view == View::Pair) {
    draw_pair(frame, area);
  } else {
    draw_map(frame, area);
    if (frame.options.show_scan) draw_scan(frame, area);  // A browser may ask for it too.
    draw_distance(frame, area);
  }
  if (frame.health && !captions.stale) draw_warnings(area, *frame.health, captions);
  if (!captions.banner.empty()) {
    const int left = (area.cols - width_of(captions.banner, 0.7)) / 2 - kMargin;
    label(area, captions.banner, {left, kMargin}, kAmber, 0.7);
  }
  if (!captions.message.empty()) {
    label(area, captions.message, {kMargin, area.rows - kLineHeight - 2 * kMargin}, kWhite);
  }
  if (!captions.help.empty()) draw_help(area, captions);
  return picture_;
}

}  // namespace display
}  // namespace cstereo
