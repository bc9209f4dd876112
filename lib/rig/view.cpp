// Choosing the rectified cameras, by Bouguet's method.
//
// For an ordinary rig, the choice is that of OpenCV 4.6's stereoRectify, with CALIB_ZERO_DISPARITY
// and an alpha of 0. Points are rounded to float where OpenCV rounds them, so that the two agree to
// 1e-8 px.
#include <algorithm>
#include <cfloat>
#include <cmath>

#include "lib/rig/lens.h"
#include "lib/rig/rig.h"

namespace cstereo {
namespace geometry {
namespace {

// The view that leaves the left image as it is.
RectifiedView raw_view(const Rig& rig) {
  RectifiedView view;
  view.geometry = geometry_of(rig.left, rig.right, rig.width, rig.height);
  return view;
}

bool is_untouched(const Camera& camera, const Rotation& rotation, const RectifiedGeometry& ideal,
                  double ideal_cx_px) {
  const Matrix intrinsics = {{camera.fx_px, camera.fy_px, camera.cx_px, camera.cy_px}};
  Matrix distortion = {};
  std::copy(camera.distortion.begin(), camera.distortion.end(), distortion.begin());
  return camera.lens != Lens::Equidistant && !has_prism_or_tilt(camera) && camera.skew_px == 0 &&
         distance(distortion, Matrix()) < 1e-7 && distance(rotation, kNoRotation) < 1e-6 &&
         distance(intrinsics, {{ideal.focal_px, ideal.focal_y_px, ideal_cx_px, ideal.cy_px}}) <
             2e-3;
}

bool is_rectified_already(const Rig& rig) {
  return distance(rig.rotation, kNoRotation) < 1e-6 &&
         std::hypot(rig.translation_m[1], rig.translation_m[2]) < 1e-6 * baseline_of(rig) &&
         leaves_images_untouched(rig, raw_view(rig));
}

// Each camera turns half way to the other, and then both turn until x lies along the baseline.
RectifiedView turned_view(const Rig& rig) {
  const Matrix half_way = rotation_about(scaled(rotation_vector(rig.rotation), -0.5));
  const Vector line = times(half_way, rig.translation_m);
  const Vector axis = {{0, -line[2], line[1]}};
  const double angle = std::acos(std::fabs(line[0]) / length(line));
  const Matrix along = rotation_about(scaled(axis, length(axis) > 0 ? angle / length(axis) : 0));
  RectifiedView view = raw_view(rig);
  view.left_rotation = times(along, transposed(half_way));
  view.right_rotation = times(along, half_way);
  return view;
}

RectifiedView framed(RectifiedView view, double focal_px, const Point& centre) {
  RectifiedGeometry& ideal = view.geometry;
  ideal.focal_px = ideal.focal_y_px = focal_px;
  ideal.left_cx_px = ideal.right_cx_px = centre.x;
  ideal.cy_px = centre.y;
  return view;
}

struct Edges {
  float left, top, right, bottom;
};

// One camera of a rig, turned to the rectified axes.
struct TurnedCamera {
  const Rig& rig;
  const Camera& camera;
  const Rotation& rotation;
  double focal_px;

  // Where the point of an undistorted image lands, if the principal point is at `centre`.
  Point rectified(const Point& point, const Point& centre) const {
    const Vector ray = times(rotation, Vector{{point.x, point.y, 1}});
    return {static_cast<float>(focal_px * ray[0] / ray[2] + centre.x),
            static_cast<float>(focal_px * ray[1] / ray[2] + centre.y)};
  }

  // The principal point that puts the mean of the image's corners in the middle.
  Point centre() const {
    const double last_x = rig.width - 1, last_y = rig.height - 1;
    Point sum = {0, 0};
    for (const Point& pixel : {Point{0, 0}, {last_x, 0}, {0, last_y}, {last_x, last_y}}) {
      const Point point = roughly_undistorted(camera, pixel);
      const Point corner =
          rectified({static_cast<float>(point.x), static_cast<float>(point.y)}, {0, 0});
      sum = {sum.x + corner.x, sum.y + corner.y};
    }
    return {last_x / 2 - sum.x / 4, last_y / 2 - sum.y / 4};
  }

  // The largest rectangle that has no black border, judged by 9 points of each edge.
  Edges inner_edges(const Point& centre) const {
    const auto at = [&](double across, double down) {
      return rectified(roughly_undistorted(camera, {across * rig.width, down * rig.height}),
                       centre);
    };
    float left = -FLT_MAX, top = -FLT_MAX, right = FLT_MAX, bottom = FLT_MAX;
    for (int eighths = 0; eighths <= 8; ++eighths) {
      left = std::max<float>(left, at(0, eighths / 8.0).x);
      right = std::min<float>(right, at(1, eighths / 8.0).x);
      top = std::max<float>(top, at(eighths / 8.0, 0).y);
      bottom = std::min<float>(bottom, at(eighths / 8.0, 1).y);
    }
    return {left, top, right, bottom};
  }

  // The least zoom about `centre` that leaves no black border.
  double zoom_to_fill(const Point& centre) const {
    const Edges edges = inner_edges(centre);
    const float left = edges.left, top = edges.top;
    const float width = edges.right - left, height = edges.bottom - top;
    return std::max({centre.x / (centre.x - left), centre.y / (centre.y - top),
                     (rig.width - centre.x) / (left + width - centre.x),
                     (rig.height - centre.y) / (top + height - centre.y)});
  }
};

// Cameras that are toed in look at where their axes cross. With one principal point, that place
// would lie beyond any search, and outside one of the images. So each image is centred on its own
// camera's axis, but for a shift that leaves room in the search for what lies behind the crossing.
// Infinity then has a negative disparity, which is why a slight vergence is not treated so.
bool frame_toed_in(const Rig& rig, RectifiedView& view) {
  constexpr double kLeastVergenceRad = 8 * M_PI / 180;
  RectifiedGeometry& ideal = view.geometry;
  const double left = view.left_rotation[2] / view.left_rotation[8];
  const double right = view.right_rotation[2] / view.right_rotation[8];
  const double crossing_px = ideal.focal_px * (left - right);
  if (std::atan(left) - std::atan(right) < kLeastVergenceRad || crossing_px < rig.width / 4.0)
    return false;
  ideal.left_cx_px = rig.left.cx_px - ideal.focal_px * left;
  ideal.right_cx_px = ideal.left_cx_px + crossing_px - rig.width / 8.0;
  return true;
}

// Pixels that are not square keep their resolution across, where disparity is measured. Their
// height is arbitrary, so the rows that both cameras see are spread over the whole image.
RectifiedView with_shared_rows(RectifiedView view, const Edges& left, const Edges& right) {
  RectifiedGeometry& ideal = view.geometry;
  const double top = std::max(left.top, right.top), bottom = std::min(left.bottom, right.bottom);
  const double zoom = ideal.height / (bottom - top);
  if (!(zoom > 0.5 && zoom < 2)) return view;
  ideal.focal_y_px *= zoom;
  ideal.cy_px = -top * zoom;
  return view;
}

RectifiedView chosen_view(const Rig& rig) {
  const RectifiedView view = turned_view(rig);
  const double focal = (rig.left.fy_px + rig.right.fy_px) / 2;

  // The plain view keeps the raw resolution at the centre, and the cameras' axes where they were on
  // average.
  const double across = (rig.left.fx_px + rig.right.fx_px) / 2;
  const bool square = std::fabs(across / focal - 1) < 0.05;
  const double focal_x = square ? focal : across;
  const auto sum = [&view](int i) { return view.left_rotation[i] + view.right_rotation[i]; };
  const Point axes = {(rig.left.cx_px + rig.right.cx_px) / 2 - focal_x * sum(2) / sum(8),
                      (rig.left.cy_px + rig.right.cy_px) / 2 - focal * sum(5) / sum(8)};
  RectifiedView plain = framed(view, focal, axes);
  plain.geometry.focal_px = focal_x;
  const bool fisheye = rig.left.lens == Lens::Equidistant || rig.right.lens == Lens::Equidistant;
  if (frame_toed_in(rig, plain) || fisheye) return plain;

  const TurnedCamera left = {rig, rig.left, view.left_rotation, focal};
  const TurnedCamera right = {rig, rig.right, view.right_rotation, focal};
  if (!square) return with_shared_rows(plain, left.inner_edges({0, 0}), right.inner_edges({0, 0}));
  const Point a = left.centre(), b = right.centre(), centre = {(a.x + b.x) / 2, (a.y + b.y) / 2};
  const double zoom = std::max(left.zoom_to_fill(centre), right.zoom_to_fill(centre));
  // Undistorting the image's border goes astray where the lens model does not reach that far.
  const double drift = std::hypot(centre.x - axes.x, centre.y - axes.y);
  const bool sound = zoom > 0.5 && zoom < 2 && drift < 0.15 * rig.width;
  return sound ? framed(view, focal * zoom, centre) : plain;
}

// Makes `camera` the one that would take its images, of this size, turned. Returns the rotation to
// the new axes.
Matrix turn(Camera& camera, int width, int height, int quarters) {
  Matrix rotation = kNoRotation;
  for (int i = 0; i < quarters; ++i) {
    const Camera before = camera;
    std::swap(camera.fx_px, camera.fy_px);
    camera.cx_px = before.cy_px;
    camera.cy_px = (i % 2 == 0 ? width : height) - 1 - before.cx_px;
    if (camera.lens != Lens::Equidistant) {
      camera.distortion[2] = -before.distortion[3];
      camera.distortion[3] = before.distortion[2];
    }
    rotation = times(Matrix{{0, 1, 0, -1, 0, 0, 0, 0, 1}}, rotation);
  }
  return rotation;
}

// The view of a vertical rig, or of one with a camera upside down, is that of its turned images.
RectifiedView upright_view(const Rig& rig) {
  const QuarterTurns turns = quarter_turns(rig);
  if (turns.left == 0 && turns.right == 0) return chosen_view(rig);
  Rig upright = rig;
  const Matrix left = turn(upright.left, rig.width, rig.height, turns.left);
  const Matrix right = turn(upright.right, rig.width, rig.height, turns.right);
  if (turns.left % 2 == 1) std::swap(upright.width, upright.height);
  upright.rotation = times(times(right, rig.rotation), transposed(left));
  upright.translation_m = times(right, rig.translation_m);
  RectifiedView view = chosen_view(upright);
  view.left_rotation = times(view.left_rotation, left);
  view.right_rotation = times(view.right_rotation, right);
  return view;
}

}  // namespace

RectifiedGeometry geometry_of(const Camera& left, const Camera& right, int width, int height) {
  RectifiedGeometry geometry;
  geometry.width = width;
  geometry.height = height;
  geometry.focal_px = left.fx_px;
  geometry.focal_y_px = left.fy_px;
  geometry.left_cx_px = left.cx_px;
  geometry.right_cx_px = right.cx_px;
  geometry.cy_px = left.cy_px;
  return geometry;
}

bool leaves_images_untouched(const Rig& rig, const RectifiedView& view) {
  const RectifiedGeometry& ideal = view.geometry;
  return ideal.width == rig.width && ideal.height == rig.height &&
         is_untouched(rig.left, view.left_rotation, ideal, ideal.left_cx_px) &&
         is_untouched(rig.right, view.right_rotation, ideal, ideal.right_cx_px);
}

RectifiedView view_of(const Rig& rig) {
  RectifiedView view = has_view(rig)               ? rig.view
                       : is_rectified_already(rig) ? raw_view(rig)
                                                   : upright_view(rig);
  view.geometry.baseline_m = rig.metric ? baseline_of(rig) : 0;
  return view;
}

}  // namespace geometry
}  // namespace cstereo
