// From views to a rig: which views to believe, whether to believe the result, and how good it is.
#include <cmath>
#include <set>

#include "calibration/board/adjust.h"
#include "calibration/board/corners.h"
#include "lib/base/strings.h"

namespace cstereo {
namespace calibration {
namespace {

constexpr std::size_t kLeastViews = 3, kAdvisedViews = 10;
constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

// A view is dropped if its error is this many times the median, unless it is under the floor.
constexpr double kOutlierFactor = 3, kOutlierFloorPx = 0.5;

// The focal length's standard deviation at which the user is warned, and the rig refused.
constexpr double kDoubtfulFocal = 0.01, kUselessFocal = 0.05;

constexpr double kPoorRowErrorPx = 0.5;

void require_enough(std::size_t usable, std::size_t given, const char* which) {
  if (usable >= kLeastViews) return;
  throw Error("only " + std::to_string(usable) + " of " + std::to_string(given) + " pairs " +
              which + ", but at least 3 must, and 15 or more are best");
}

// The views with a board on both sides, numbered alike. The others are marked as dropped.
std::vector<BoardView> whole_views(const std::vector<BoardView>& views, const Board& board,
                                   std::vector<ViewFit>& fits) {
  std::vector<BoardView> whole;
  for (const BoardView& view : views) {
    validate(view, board);
    ViewFit fit;
    fit.reprojection_px = fit.row_error_px = kUnknown;
    if (view.left.empty() || view.right.empty()) {
      fit.dropped = !view.left.empty()    ? "no board in the right image"
                    : !view.right.empty() ? "no board in the left image"
                                          : "no board in either image";
    } else {
      whole.push_back({view.left, ordered_like(view.left, view.right, board)});
    }
    fits.push_back(fit);
  }
  require_enough(whole.size(), views.size(), "show the whole board in both images");
  return whole;
}

// Most boards look the same upside down, so only the fit tells that one camera is.
Bundle estimate_either_way_up(std::vector<BoardView> views, const Board& board,
                              const cv::Size& size, Lens lens) {
  constexpr double kSurelyUprightPx = 1;
  Bundle upright = initial_estimate(views, board, size, lens);
  if (board.pattern == Pattern::Charuco || median_error_px(upright) < kSurelyUprightPx)
    return upright;
  for (BoardView& view : views) view.right = ordered_like(view.left, view.right, board, true);
  Bundle turned = initial_estimate(views, board, size, lens);
  return median_error_px(turned) < median_error_px(upright) / 2 ? turned : upright;
}

// Takes the observations that disagree with the rest out of the bundle, and says which those were.
std::vector<bool> drop_outliers(Bundle& bundle) {
  const double limit = std::max(kOutlierFactor * median_error_px(bundle), kOutlierFloorPx);
  std::vector<bool> dropped;
  std::vector<Observation> kept;
  for (const Observation& observation : bundle.observations) {
    dropped.push_back(error_px(bundle, observation) > limit);
    if (!dropped.back()) kept.push_back({observation.corners, observation.pose, 1});
  }
  require_enough(kept.size(), dropped.size(), "agree with each other");
  bundle.observations = kept;
  return dropped;
}

// The part of the left image, in cells of an 8x6 grid, where a corner was seen.
double coverage_of(const Bundle& bundle, const cv::Size& size) {
  std::set<std::pair<int, int>> cells;
  for (const Observation& observation : bundle.observations) {
    for (const SourcePoint& corner : observation.corners[0]) {
      if (!is_seen(corner)) continue;
      cells.emplace(cvFloor(corner.x * 8.0 / size.width), cvFloor(corner.y * 6.0 / size.height));
    }
  }
  return cells.size() / 48.0;
}

bool has_pole(const Bundle& bundle, const cv::Size& size) {
  return std::any_of(
      bundle.optics.cameras.begin(), bundle.optics.cameras.end(),
      [&](const Camera& camera) { return geometry::has_pole(camera, size.width, size.height); });
}

// Where no board reached the corners of a wide image, the rational model may run to infinity there.
// Fewer terms in its denominator fit almost as well. Returns what adjust() does.
double adjust_without_poles(Bundle& bundle, const cv::Size& size) {
  double focal_doubt = adjust(bundle);
  while (has_pole(bundle, size) && bundle.optics.fixed_terms < 2) {
    ++bundle.optics.fixed_terms;
    for (Camera& camera : bundle.optics.cameras) camera.distortion = Camera().distortion;
    focal_doubt = adjust(bundle);
  }
  return focal_doubt;
}

void judge(const Bundle& bundle, const cv::Size& size, double focal_doubt, Notes& notes) {
  const double error = median_error_px(bundle);
  const double poor_px = std::max(1.0, size.width / 1280.0);
  const std::string misfit = "the corners miss the best rig by " + text::rounded(error, 2) +
                             " px; check that each pair was taken at one moment, that the board is "
                             "flat, and the lens model";
  if (error > 2 * poor_px) throw Error(misfit);
  if (error > poor_px) notes.push_back(misfit);

  const std::string advice = "; add views with the board tilted in different directions";
  if (focal_doubt > kUselessFocal) throw Error("the views do not fix the focal length" + advice);
  if (focal_doubt > kDoubtfulFocal) {
    notes.push_back("the focal length is uncertain by " + text::rounded(100 * focal_doubt, 2) +
                    " %" + advice);
  }
  if (has_pole(bundle, size)) {
    throw Error(
        "the rational model breaks down inside the image; add views near its corners, or use the "
        "fisheye or the radial-tangential model");
  }
  const double distance = cv::norm(bundle.observations[0].pose.translation);
  if (cv::norm(bundle.optics.between.translation) < 1e-3 * distance) {
    throw Error("the left and right images are from one camera: there is no baseline");
  }
  if (bundle.observations.size() < kAdvisedViews) {
    notes.push_back("only " + std::to_string(bundle.observations.size()) +
                    " pairs were used; 15 or more are best");
  }
  if (coverage_of(bundle, size) < 0.5) {
    notes.emplace_back("the board covered under half of the image; add views near its edges");
  }
}

// Where a corner is in the rectified image. The two cameras share their principal point.
cv::Point2d rectified(const SourcePoint& corner, const Camera& camera, const Rotation& rotation,
                      const RectifiedGeometry& ideal) {
  const cv::Vec3d ray = matrix_of(rotation) * unproject(camera, point_of(corner));
  if (!(ray[2] > 0)) return {kUnknown, kUnknown};
  return {ideal.focal_px * ray[0] / ray[2] + ideal.left_cx_px,
          ideal.focal_y_px * ray[1] / ray[2] + ideal.cy_px};
}

class Mean {
 public:
  void add(double value) {
    if (std::isnan(value)) return;
    sum_ += value;
    ++count_;
  }
  double value() const { return count_ > 0 ? sum_ / count_ : kUnknown; }

 private:
  double sum_ = 0;
  int count_ = 0;
};

double row_error_px(const Corners& left, const Corners& right, const Rig& rig,
                    const RectifiedView& view) {
  const cv::Rect_<double> image(0, 0, view.geometry.width, view.geometry.height);
  Mean error;
  for (std::size_t i = 0; i < left.size(); ++i) {
    const cv::Point2d a = rectified(left[i], rig.left, view.left_rotation, view.geometry);
    const cv::Point2d b = rectified(right[i], rig.right, view.right_rotation, view.geometry);
    if (image.contains(a)) error.add(std::fabs(a.y - b.y));
  }
  return error.value();
}

// Sets the rig, with left and right as they stand. Returns true if that exchanged them.
bool set_rig(const Optics& optics, const cv::Size& size, SolvedRig& solved) {
  Rig& rig = solved.rig;
  rig.width = size.width;
  rig.height = size.height;
  rig.left = optics.cameras[0];
  rig.right = optics.cameras[1];
  set_pose(rig, optics.between);
  const bool swapped = is_swapped(rig);
  if (swapped) {
    rig = exchanged(rig);
    solved.notes.emplace_back(
        "left and right are swapped, or both cameras are upside down: the images given as left are "
        "from the camera on the right. "
        "The rig has them the true way round, so exchange them when you match");
  }
  cstereo::validate(rig);
  note_turns(rig, solved.notes);
  return swapped;
}

// `all` is the bundle before its outliers were dropped, and `kept` the final one.
void measure(const Bundle& all, const std::vector<bool>& dropped, const Bundle& kept, bool swapped,
             SolvedRig& solved) {
  const RectifiedView view = view_of(solved.rig);
  Mean squares, rows;
  std::size_t whole = 0, used = 0;
  for (ViewFit& fit : solved.views) {
    if (!fit.dropped.empty()) continue;
    const Observation& observation = all.observations[whole];
    fit.row_error_px =
        row_error_px(observation.corners[swapped], observation.corners[!swapped], solved.rig, view);
    if (dropped[whole++]) {
      fit.reprojection_px = error_px(all, observation);
      fit.dropped = "disagrees with the other pairs";
      continue;
    }
    fit.reprojection_px = error_px(kept, kept.observations[used++]);
    squares.add(fit.reprojection_px * fit.reprojection_px);
    rows.add(fit.row_error_px);
  }
  solved.overall.reprojection_px = std::sqrt(squares.value());
  solved.overall.row_error_px = rows.value();
  if (rows.value() > kPoorRowErrorPx) {
    solved.notes.push_back("a row error of " + text::rounded(rows.value(), 2) +
                           " px will cost matches; try another lens model, or stiller views");
  }
}

}  // namespace
}  // namespace calibration

SolvedRig solve_rig(const std::vector<BoardView>& views, const Board& board, int width, int height,
                    Lens lens) {
  using namespace calibration;
  validate(board);
  SolvedRig solved;
  const std::vector<BoardView> whole = whole_views(views, board, solved.views);
  geometry::validate_size("image", width, height);
  const cv::Size size(width, height);
  Bundle all = estimate_either_way_up(whole, board, size, lens);
  adjust_robustly(all);
  Bundle kept = all;
  const std::vector<bool> dropped = drop_outliers(kept);
  const double focal_doubt = adjust_without_poles(kept, size);
  judge(kept, size, focal_doubt, solved.notes);
  const bool swapped = set_rig(kept.optics, size, solved);
  measure(all, dropped, kept, swapped, solved);
  return solved;
}

}  // namespace cstereo
