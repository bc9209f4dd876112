#include "apps/cstereo/calibrate/board_preview.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc/imgproc.hpp>

#include "lib/io/opencv_compat.h"
#include "lib/io/stretched_grey.h"

namespace cstereo {
namespace display {
namespace {

constexpr double kLongestSide = 640;
constexpr int kBarHeight = 32;

void draw_coverage(cv::Mat& picture, const Coverage& coverage) {
  const auto corner = [&](int column, int row) {
    return cv::Point(column * picture.cols / Coverage::kColumns,
                     row * picture.rows / Coverage::kRows);
  };
  for (int row = 0; row < Coverage::kRows; ++row) {
    for (int column = 0; column < Coverage::kColumns; ++column) {
      if (!coverage.has(column, row)) continue;
      cv::Mat cell = picture(cv::Rect(corner(column, row), corner(column + 1, row + 1)));
      cell = 0.65 * cell + cv::Scalar(25, 85, 15);
    }
  }
}

cv::Mat draw_side(const InputImage& image, const Corners& corners, const Coverage& coverage) {
  const double scale = kLongestSide / std::max(image.width, image.height);
  const cv::Size size(cvCeil(image.width * scale), cvCeil(image.height * scale));
  cv::Mat grey, picture;
  cv::resize(support::stretched_grey(image), grey, size, 0, 0, cv::INTER_AREA);
  cv::cvtColor(grey, picture, cv::COLOR_GRAY2BGR);
  draw_coverage(picture, coverage);
  for (const SourcePoint& corner : corners) {
    if (std::isnan(corner.x)) continue;
    const cv::Point centre(cvRound((corner.x + 0.5) * scale), cvRound((corner.y + 0.5) * scale));
    cv::circle(picture, centre, 4, cv::Scalar(0, 160, 255), -1, support::kSmoothLine);
  }
  return picture;
}

}  // namespace

cv::Mat draw_preview(const CapturedPair& pair, const BoardView& now, const Coverage& left,
                     const Coverage& right) {
  cv::Mat picture;
  cv::hconcat(draw_side(pair.left, now.left, left), draw_side(pair.right, now.right, right),
              picture);
  return picture;
}

cv::Mat with_caption(const cv::Mat& picture, const std::string& caption) {
  cv::Mat result;
  cv::copyMakeBorder(picture, result, kBarHeight, 0, 0, 0, cv::BORDER_CONSTANT,
                     cv::Scalar::all(32));
  cv::putText(result, caption, cv::Point(10, 22), cv::FONT_HERSHEY_SIMPLEX, 0.6,
              cv::Scalar::all(255), 1, support::kSmoothLine);
  return result;
}

}  // namespace display
}  // namespace cstereo
