// All that lies in one direction from the point under the camera is on one straight line of the
// image. Up that line, the ground goes from near to far. This file has the lines and their samples.
#pragma once

#include "kernels/rules/ground.h"

namespace cstereo {
namespace rules {

/// A line's angle from straight ahead, positive to the left.
struct Bearing {
  float cosine, sine;
};

constexpr float kMatchError = kPixel / 2;
constexpr float kJump = 2 * kPixel;   ///< Samples that differ by more are on two surfaces.
constexpr float kSameRange = 1.15F;   ///< Ranges within this factor are of one thing.
constexpr float kLeastRows = 4;       ///< Fewer are stray matches, or stray holes.
constexpr float kThinnestM = 0.015F;  ///< And so is a thinner thing.
constexpr float kWindowRows = 10;     ///< The matcher's reach, and so the size of its mistakes.

/// What was seen along one line.
struct Sighting {
  float obstacle_m;  ///< Infinite if there is none, and minus that if it is too near to measure.
  float clear_m;
};

CSTEREO_RULE Sighting nearer(Sighting a, Sighting b) {
  return {smaller(a.obstacle_m, b.obstacle_m), smaller(a.clear_m, b.clear_m)};
}

CSTEREO_RULE Sighting farther(Sighting a, Sighting b) {
  return {larger(a.obstacle_m, b.obstacle_m), larger(a.clear_m, b.clear_m)};
}

struct ScanSettings {
  int beams, lines_per_beam, row_step;
  bool flies;  ///< There is no ground, and heights count from the camera.
  float min_height_m, max_height_m;
  float blind_range_m;  ///< Nearer ground need not be seen.
  float range_m;        ///< 0 leaves it to the rig, up to most_range_m.
  float most_range_m;

  CSTEREO_RULE int lines() const { return beams * lines_per_beam; }
};

/// The scan's axes and its reach, which follow from a frame's ground.
struct ScanFrame {
  CSTEREO_RULE ScanFrame(const DepthView& view, const ScanSettings& settings, const Mount& mount,
                         const GroundState& ground)
      : grounded(is_plane(ground.below)), slope(mount.max_slope), start(ground.ahead) {
    const Vector plane = grounded ? ground.below : is_plane(start) ? start : mount.down;
    height_m = grounded ? 1 / length(plane) : 0;
    down = 1 / length(plane) * plane;
    ahead = Vector{0, 0, 1} + -down.z * down;
    ahead = 1 / length(ahead) * ahead;

    resolved_m = view.focal_baseline / (8 * kMatchError);
    if (grounded) {
      // There, a match's error moves the ground by one and a half times the least height.
      const float c = 1.5F * settings.min_height_m * view.focal_baseline / kMatchError;
      resolved_m = smaller(2 * c / (height_m + sqrtf(height_m * height_m + 4 * slope * c)),
                           settings.min_height_m * view.focal_y / 3);
    }
    range_m =
        settings.range_m > 0 ? settings.range_m : smaller(2 * resolved_m, settings.most_range_m);
    sure_m = larger(resolved_m, settings.range_m);
    share_in_view = grounded ? larger(1 - 2 * settings.min_height_m / height_m, 0.01F) : 1;
  }

  /// The range of the level ground that a ray meets.
  CSTEREO_RULE float range_along(Vector ray) const {
    const float fall = dot(down, ray);
    return grounded && fall > 0 ? height_m * length(cross(ray, down)) / fall : infinite();
  }

  bool grounded;
  float slope;
  Vector start;  ///< The plane of the nearest ground in view.
  Vector down, ahead;
  float height_m;    ///< The camera's, or 0 if that is not known.
  float resolved_m;  ///< Farther off, a low obstacle may pass for the ground.
  float range_m;     ///< Of the farthest obstacle.
  float sure_m;      ///< Of the farthest that is inferred, as a drop or a blank patch is.
  /// Of the ground's range at the image's top edge, the share within which a thing of twice the
  /// least height is in view.
  float share_in_view;
};

/// One pixel, as it was loaded. Nothing is worked out until it is asked for, so that a GPU can load
/// the next while it judges this one.
struct Sample {
  static constexpr int kTextureReach = 2, kWideReach = 11, kLeastContrast = 8;

  int x;
  std::int16_t disparity;  ///< To widen it, a GPU would wait for the load.
  int confidence, mask;
  int far_before, before, grey, after, far_after;  ///< Along its row.

  static CSTEREO_RULE Sample at(const DepthView& view, int x, int y) {
    return {x,
            view.map(x, y),
            view.confidence(x, y),
            view.limits.mask_at(x, y),
            view.left(greater(x - kWideReach, 0), y),
            view.left(greater(x - kTextureReach, 0), y),
            view.left(x, y),
            view.left(lesser(x + kTextureReach, view.left.width - 1), y),
            view.left(lesser(x + kWideReach, view.left.width - 1), y)};
  }

  CSTEREO_RULE int mean_grey() const { return (far_before + before + after + far_after) / 4; }
  CSTEREO_RULE int spread() const {
    return greater(greater(far_before, before), greater(after, far_after)) -
           lesser(lesser(far_before, before), lesser(after, far_after));
  }

  CSTEREO_RULE bool hidden() const { return mask == 0; }
  CSTEREO_RULE bool textured() const {
    return distance(before, grey) + distance(grey, after) >= kLeastContrast;
  }
  CSTEREO_RULE bool has_value() const {
    return !hidden() && disparity != kInvalid && disparity <= 16 * x;
  }

  /// Only such a value shows that the way to it is free.
  CSTEREO_RULE bool measured() const {
    return has_value() && confidence >= kLeastMeasuredConfidence;
  }

  /// Less is asked of an obstacle, since matches are unsure along an outline.
  CSTEREO_RULE bool may_mark() const { return measured() || (has_value() && textured()); }
};

/// Its samples are numbered from the bottom row up. A point on sample k's ray that has the parallax
/// p lies at the range reach(k) / p, and fall(k) / p below the camera.
class ScanLine {
 public:
  struct Linear {
    float first, step;
    CSTEREO_RULE float operator()(float k) const { return first + k * step; }
  };

  CSTEREO_RULE ScanLine(const DepthView& view, const ScanSettings& settings, const ScanFrame& frame,
                        Bearing bearing)
      : view_(view), row_step_(settings.row_step) {
    const Vector along =
        bearing.cosine * frame.ahead + bearing.sine * cross(frame.ahead, frame.down);
    const Vector across = cross(along, frame.down);
    if (across.x > -0.1F) return;  // The line lies nearly along a row.

    // The line's rays are those with across . ray = 0.
    Vector ray = view.ray(0, static_cast<float>(view.y_end - 1));
    ray.x = -(across.y * ray.y + across.z) / across.x;
    Vector rise = {0, -static_cast<float>(row_step_) / view.focal_y, 0};
    rise.x = -across.y * rise.y / across.x;
    column_ = {view.cx + 0.5F + view.focal_x * ray.x, view.focal_x * rise.x};
    reach = projected(along, ray, rise);
    fall = projected(frame.down, ray, rise);
    start = projected(frame.start, ray, rise);

    // Where the ground is too near to be matched, so is all that stands on it.
    const float most = frame.grounded ? view.most_parallax() - kPixel : infinite();
    end = divide_up(view.y_end - view.y_begin, row_step_);
    for (; begin < end; ++begin) {
      const float k = static_cast<float>(begin);
      if (reach(k) > 0 && start(k) <= most && in_image(begin)) break;
      cut_short = cut_short || (reach(k) > 0 && start(k) <= most &&
                                start(k) * settings.blind_range_m <= reach(k));
    }
    while (end > begin && !in_image(end - 1)) --end;
  }

  CSTEREO_RULE int row(int k) const { return view_.y_end - 1 - k * row_step_; }
  CSTEREO_RULE int column(int k) const { return static_cast<int>(column_(static_cast<float>(k))); }

  /// Calls `walk.step(k, sample)` for each sample, and returns `walk.finish()`.
  template <typename Walk>
  CSTEREO_RULE Sighting walked_by(Walk& walk) const {
    Sample next = {};
    if (begin < end) next = Sample::at(view_, column(begin), row(begin));
    for (int k = begin; k < end; ++k) {
      const Sample sample = next;
      const int after = lesser(k + 1, end - 1);
      next = Sample::at(view_, column(after), row(after));
      walk.step(static_cast<float>(k), sample);
    }
    return walk.finish();
  }

  CSTEREO_RULE float least_samples() const {
    return larger(kLeastRows / static_cast<float>(row_step_), 3);
  }

  CSTEREO_RULE float window_samples() const { return kWindowRows / static_cast<float>(row_step_); }

  /// How many samples a metre of height covers at a parallax of 1.
  CSTEREO_RULE float samples_per_metre() const {
    return view_.focal_y / (view_.focal_baseline * static_cast<float>(row_step_));
  }

  Linear reach = {}, fall = {};
  Linear start = {};       ///< The parallax of ScanFrame::start.
  int begin = 0, end = 0;  ///< The samples that are of use.
  bool cut_short = false;  ///< The nearest ground is beside the image.

 private:
  CSTEREO_RULE Linear projected(Vector axis, Vector ray, Vector rise) const {
    return {view_.focal_baseline * dot(axis, ray), view_.focal_baseline * dot(axis, rise)};
  }

  CSTEREO_RULE bool in_image(int k) const {
    const float x = column_(static_cast<float>(k));
    return x >= static_cast<float>(view_.x_begin) && x < static_cast<float>(view_.x_end);
  }

  const DepthView& view_;
  int row_step_;
  Linear column_ = {};
};

}  // namespace rules
}  // namespace cstereo
