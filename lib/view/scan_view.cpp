// The scan from above: the camera is at the bottom, and each beam is a wedge.
#include <algorithm>
#include <cmath>
#include <opencv2/imgproc/imgproc.hpp>

#include "cstereo/pipeline.h"
#include "cstereo/view.h"
#include "lib/io/opencv_compat.h"

namespace cstereo {
namespace {

constexpr int kSmallestSide = 80;
constexpr int kFractionBits = 4;  // Of the corners that OpenCV is given.

const cv::Scalar kUnknown = cv::Scalar::all(85), kRing = cv::Scalar::all(170);
const cv::Scalar kClear(70, 160, 50), kObstacle(70, 70, 255), kWhite = cv::Scalar::all(255);

class TopView {
 public:
  TopView(const cv::Mat& panel, const Scan& scan, double scale)
      : panel_(panel),
        scan_(scan),
        scale_(scale),
        origin_(panel.cols / 2.0, panel.rows - 5 * scale) {
    for (const float range : scan.ranges_m) {
      if (std::isfinite(range)) far_m_ = std::max<double>(far_m_, range);
    }
    // Whole metres keep the scale still while the range wavers.
    far_m_ = std::ceil(std::max(far_m_, scan.range_max_m));
    const double sideways = std::sin(scan.angle_step_rad / 2 - scan.angle_min_rad);
    px_per_m_ = std::min(origin_.y - 5 * scale, (origin_.x - 5 * scale) / sideways) / far_m_;
  }

  void draw_beams() {
    for (std::size_t beam = 0; beam < scan_.ranges_m.size(); ++beam) {
      const double range_m = scan_.ranges_m[beam];
      fill(beam, 0, std::isfinite(range_m) ? range_m : scan_.range_max_m, kUnknown);
    }
    // Neighbouring wedges overlap, so in one pass the grey would speckle the green.
    for (std::size_t beam = 0; beam < scan_.clear_m.size(); ++beam) {
      const double clear_m = scan_.clear_m[beam];
      if (clear_m > scan_.blind_range_m) fill(beam, scan_.blind_range_m, clear_m, kClear);
    }
  }

  void draw_rings() {
    int step_m = 1;
    for (int i = 0; far_m_ > 5 * step_m; ++i) step_m = i % 3 == 1 ? step_m * 5 / 2 : step_m * 2;
    const double half_deg = (scan_.angle_step_rad / 2 - scan_.angle_min_rad) * 180 / CV_PI;
    for (int range_m = step_m; range_m <= far_m_; range_m += step_m) {
      const int radius = fixed(range_m * px_per_m_);
      cv::ellipse(panel_, at(0, 0), {radius, radius}, -90, -half_deg, half_deg, kRing, 1,
                  support::kSmoothLine, kFractionBits);
      const cv::Point end = at(scan_.angle_min_rad, range_m);
      const int x = (end.x >> kFractionBits) + cvRound(3 * scale_);
      cv::putText(panel_, std::to_string(range_m) + " m",
                  {std::min(x, panel_.cols - cvRound(30 * scale_)),
                   (end.y >> kFractionBits) + cvRound(12 * scale_)},
                  cv::FONT_HERSHEY_SIMPLEX, 0.35 * scale_, kWhite, 1, support::kSmoothLine);
    }
  }

  void draw_obstacles() {
    for (std::size_t beam = 0; beam < scan_.ranges_m.size(); ++beam) {
      const double range_m = scan_.ranges_m[beam];
      if (!(range_m < HUGE_VAL)) continue;
      const double shown_m = std::isinf(range_m) ? scan_.range_min_m : range_m;
      cv::circle(panel_, at(scan_.angle_rad(beam), shown_m), fixed(1.5 * scale_), kObstacle, -1,
                 support::kSmoothLine, kFractionBits);
    }
  }

 private:
  static int fixed(double px) { return cvRound(px * (1 << kFractionBits)); }

  cv::Point at(double angle_rad, double range_m) const {
    return {fixed(origin_.x - range_m * px_per_m_ * std::sin(angle_rad)),
            fixed(origin_.y - range_m * px_per_m_ * std::cos(angle_rad))};
  }

  void fill(std::size_t beam, double from_m, double to_m, const cv::Scalar& colour) {
    const double right = scan_.angle_rad(beam) - scan_.angle_step_rad / 2;
    const double left = right + scan_.angle_step_rad;
    const cv::Point corners[] = {at(right, from_m), at(right, to_m), at(left, to_m),
                                 at(left, from_m)};
    cv::fillConvexPoly(panel_, corners, 4, colour, 8, kFractionBits);
  }

  cv::Mat panel_;
  const Scan& scan_;
  double scale_;
  cv::Point2d origin_;
  double far_m_ = 1, px_per_m_;
};

}  // namespace

void draw_scan(const Frame& frame, cv::Mat& picture) {
  const bool no_ground = frame.ground.state == Ground::State::Missing;
  if (frame.scan.empty() && !no_ground) return;
  if (picture.type() != CV_8UC3) throw Error("the picture to draw a scan on must be 8-bit BGR");
  if (frame.scan.clear_m.size() != frame.scan.ranges_m.size()) {
    throw Error("the scan to draw must have a clear_m for each of its ranges");
  }
  const int side = std::min(picture.rows * 9 / 20, picture.cols * 3 / 10);
  if (side < kSmallestSide) return;
  const double scale = std::max(1.0, side / 220.0);
  const int margin = cvRound(8 * scale), width = side * 5 / 4;
  const int height = frame.scan.empty() ? 3 * margin : side;
  cv::Mat panel = picture(cv::Rect(picture.cols - margin - width, margin, width, height));
  panel.convertTo(panel, -1, 0.1, 12);
  if (no_ground) {
    cv::putText(panel, "no ground", {margin, 2 * margin}, cv::FONT_HERSHEY_SIMPLEX, 0.45 * scale,
                kWhite, 1, support::kSmoothLine);
  }
  if (frame.scan.empty()) return;
  TopView view(panel, frame.scan, scale);
  view.draw_beams();
  view.draw_rings();
  view.draw_obstacles();
}

}  // namespace cstereo
