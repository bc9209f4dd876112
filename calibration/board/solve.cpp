// From views to a rig: which views to believe, whether to believe the result, and how good it is.
#include <cmath>

#include "calibration/board/adjust.h"
#include "calibration/board/corners.h"
#include "calibration/board/coverage.h"
#include "calibration/board/lens_choice.h"
#include "calibration/board/trusted_angle.h"
#include "lib/base/in_parallel.h"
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

const Bundle& closest_of(const std::vector<Bundle>& models) {
  return *std::min_element(models.begin(), models.end(), [](const Bundle& a, const Bundle& b) {
    return median_error_px(a) < median_error_px(b);
  });
}

// A poor model fails on the views at the image's rim, which are the ones that tell against it. So
// only a view that none of the models explains is an outlier.
std::vector<bool> outliers_of(const std::vector<Bundle>& models) {
  const double median_px = median_error_px(closest_of(models));
  const double limit = std::max(kOutlierFactor * median_px, kOutlierFloorPx);
  std::vector<bool> dropped(models[0].observations.size(), true);
  for (const Bundle& model : models) {
    for (std::size_t i = 0; i < dropped.size(); ++i) {
      if (error_px(model, model.observations[i]) <= limit) dropped[i] = false;
    }
  }
  require_enough(std::count(dropped.begin(), dropped.end(), false), dropped.size(),
                 "agree with each other");
  return dropped;
}

Bundle without(const std::vector<bool>& dropped, const Bundle& all) {
  Bundle kept = {all.board, all.optics, {}};
  for (std::size_t i = 0; i < dropped.size(); ++i) {
    const Observation& observation = all.observations[i];
    if (!dropped[i]) kept.observations.push_back({observation.corners, observation.pose, 1});
  }
  return kept;
}

// The part of the left image where the board was seen.
double coverage_of(const Bundle& bundle, const cv::Size& size) {
  Coverage coverage(size);
  for (const Observation& observation : bundle.observations) coverage.add(observation.corners[0]);
  return coverage.share();
}

void judge_fit(const Bundle& bundle, const cv::Size& size, Notes& notes) {
  const double error = median_error_px(bundle);
  const double poor_px = std::max(1.0, size.width / 1280.0);
  const std::string misfit = "the corners miss the best rig by " + text::rounded(error, 2) +
                             " px; check that each pair was taken at one moment, that the board is "
                             "flat, and the lens model";
  if (error > 2 * poor_px) throw Error(misfit);
  if (error > poor_px) notes.push_back(misfit);
  const double distance = cv::norm(bundle.observations[0].pose.translation);
  if (cv::norm(bundle.optics.between.translation) < 1e-3 * distance) {
    throw Error("the left and right images are from one camera: there is no baseline");
  }
}

void judge(const Bundle& bundle, const cv::Size& size, double focal_doubt, Notes& notes) {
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
  if (bundle.observations.size() < kAdvisedViews) {
    notes.push_back("only " + std::to_string(bundle.observations.size()) +
                    " pairs were used; 15 or more are best");
  }
}

void note_coverage(const Bundle& bundle, const cv::Size& size, SolvedRig& solved) {
  const double untrusted = untrusted_part(solved.rig, view_of(solved.rig));
  if (untrusted >= 0.01) {
    solved.notes.push_back(
        "the outer " + text::fixed(100 * untrusted, 0) +
        " % of the image will have no depth, as the boards leave the lens unknown "
        "there; add views near its corners");
  } else if (coverage_of(bundle, size) < 0.5) {
    solved.notes.emplace_back(
        "the board covered under half of the image; add views near its edges");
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

// Sets the rig, with left and right as they stand.
void set_rig(const Optics& optics, const cv::Size& size, SolvedRig& solved) {
  Rig& rig = solved.rig;
  rig.width = size.width;
  rig.height = size.height;
  rig.left = optics.cameras[0];
  rig.right = optics.cameras[1];
  set_pose(rig, optics.between);
  if (is_swapped(rig)) {
    rig = exchanged(rig);
    rig.swapped = true;
    solved.notes.emplace_back(
        "left and right are swapped, or both cameras are upside down: the images given as left are "
        "from the camera on the right. The rig records that, so match them just as they come");
  }
  cstereo::validate(rig);
  note_turns(rig, solved.notes);
}

// `all` is the bundle before its outliers were dropped, and `kept` the final one.
void measure(const Bundle& all, const std::vector<bool>& dropped, const Bundle& kept,
             SolvedRig& solved) {
  const bool swapped = solved.rig.swapped;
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

SolvedRig solve(const std::vector<BoardView>& views, const Board& board, const cv::Size& size,
                const std::vector<Lens>& lenses) {
  cstereo::validate(board);
  SolvedRig solved;
  const std::vector<BoardView> whole = whole_views(views, board, solved.views);
  geometry::validate_size("image", size.width, size.height);
  const std::vector<Bundle> models = in_parallel(lenses, [&](Lens lens) {
    Bundle bundle = estimate_either_way_up(whole, board, size, lens);
    adjust_robustly(bundle);
    return bundle;
  });
  const std::vector<bool> dropped = outliers_of(models);
  std::vector<Bundle> kept;
  kept.reserve(models.size());
  for (const Bundle& model : models) kept.push_back(without(dropped, model));
  judge_fit(closest_of(kept), size, solved.notes);
  const Solution best = choose_lens(kept, size);
  judge(best.bundle, size, best.focal_doubt, solved.notes);
  set_rig(best.bundle.optics, size, solved);
  note_coverage(best.bundle, size, solved);
  const auto model = std::find(lenses.begin(), lenses.end(), solved.rig.left.lens);
  measure(models[model - lenses.begin()], dropped, best.bundle, solved);
  return solved;
}

}  // namespace
}  // namespace calibration

SolvedRig solve_rig(const std::vector<BoardView>& views, const Board& board, int width,
                    int height) {
  return calibration::solve(views, board, {width, height},
                            {Lens::RadialTangential, Lens::Equidistant, Lens::Rational});
}

SolvedRig solve_rig(const std::vector<BoardView>& views, const Board& board, int width, int height,
                    Lens lens) {
  return calibration::solve(views, board, {width, height}, {lens});
}

}  // namespace cstereo
