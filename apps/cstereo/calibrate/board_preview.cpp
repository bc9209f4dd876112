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

void draw_corners(cv::Mat& area, const Corners& corners, double scale, int radius,
                  const cv::Scalar& colour) {
  for (const SourcePoint& corner : corners) {
    if (std::isnan(corner.x)) continue;
    const cv::Point centre(cvRound(corner.x * scale), cvRound(corner.y * scale));
    cv::circle(area, centre, radius, colour, -1, support::kSmoothLine);
  }
}

}  // namespace

cv::Mat draw_preview(const CapturedPair& pair, const BoardView& now,
                     const std::vector<BoardView>& taken, const std::string& caption) {
  const double scale = kLongestSide / std::max(pair.left.width, pair.left.height);
  const cv::Size size(cvCeil(pair.left.width * scale), cvCeil(pair.left.height * scale));
  cv::Mat picture(size.height + kBarHeight, 2 * size.width, CV_8UC3, cv::Scalar::all(32));
  for (const bool right : {false, true}) {
    cv::Mat area = picture(cv::Rect(cv::Point(right ? size.width : 0, kBarHeight), size)), grey;
    cv::resize(support::stretched_grey(right ? pair.right : pair.left), grey, size, 0, 0,
               cv::INTER_AREA);
    cv::cvtColor(grey, area, cv::COLOR_GRAY2BGR);
    for (const BoardView& view : taken) {
      draw_corners(area, right ? view.right : view.left, scale, 2, cv::Scalar(255, 160, 0));
    }
    draw_corners(area, right ? now.right : now.left, scale, 4, cv::Scalar(0, 160, 255));
  }
  cv::putText(picture, caption, cv::Point(10, 22), cv::FONT_HERSHEY_SIMPLEX, 0.6,
              cv::Scalar::all(255), 1, support::kSmoothLine);
  return picture;
}

}  // namespace display
}  // namespace cstereo
