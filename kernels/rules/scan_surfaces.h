// What a line's values say: how the ground runs, what rises from it, and where it drops away.
#pragma once

#include "kernels/rules/scan_line.h"

namespace cstereo {
namespace rules {

/// A sample's point, in its line's upright plane.
struct LinePoint {
  float k, parallax, range_m;
  float fall_m;  ///< Below the camera.
};

/// The ground along a line. Each point of it bounds the next ones, by the greatest slope up and
/// down. The tightest bounds are kept, so the ground can't creep up a wall in small steps.
class GroundProfile {
 public:
  /// The plane that it starts from may be off by this slope, as on a cambered road.
  static constexpr float kStartError = 0.02F;
  static constexpr float kStartSamples = 6, kGain = 0.25F, kTrendGain = 1.0F / 12;

  CSTEREO_RULE GroundProfile(const ScanLine& line, const ScanFrame& frame)
      : line_(line), frame_(frame) {
    const float k = static_cast<float>(line.begin), earlier = k - 1 / kTrendGain;
    recent_ = {k, larger(line.start(k), 1)};
    older_ = {earlier, line.start(earlier)};
    last_k_ = k;
    range_m_ = line.reach(k) / recent_.parallax;
    const float height_m = frame.height_m - line.fall(k) / recent_.parallax;
    start_error_m_ = frame.grounded ? kStartError * range_m_ : kAnywhereM;
    upper_m_ = height_m - frame.slope * range_m_;
    lower_m_ = height_m + frame.slope * range_m_;
  }

  /// The ground's height, as far as it has been followed. Nearer, it is taken to be straight.
  CSTEREO_RULE float height_at(float range_m) const {
    const float height_m = upper_m_ + frame_.slope * range_m_;
    return frame_.grounded && range_m < range_m_ ? height_m * range_m / range_m_ : height_m;
  }

  /// How far a point lies above the last ground that was followed, which is `ground_m` high there.
  CSTEREO_RULE float above_m(const LinePoint& point, float ground_m) const {
    return frame_.height_m - point.fall_m - ground_m - start_error_m_;
  }

  /// How much higher than that the ground could be by the point's range.
  CSTEREO_RULE float most_climb_m(const LinePoint& point) const {
    return frame_.slope * larger(point.range_m - range_m_, 0);
  }

  /// Whether it lies more than `step_m` beneath the ground. A drop hides the floor below it, so the
  /// way down may seem gentle. It shows as a point that is beneath both the ground's level and its
  /// trend.
  CSTEREO_RULE bool is_beneath(const LinePoint& point, float step_m) const {
    const float height_m = frame_.height_m - point.fall_m;
    const bool too_steep =
        lower_m_ - frame_.slope * point.range_m - height_m - start_error_m_ > step_m;
    const bool lower = upper_m_ + frame_.slope * range_m_ - height_m - start_error_m_ > step_m;
    if (too_steep || !lower) return too_steep;
    // A match may belong to a neighbouring row.
    const float trend = larger(parallax_at(point.k + 1), point.parallax);
    return point.fall_m * (1 - point.parallax / trend) - start_error_m_ > step_m;
  }

  /// Where a sample's ray would meet the ground, if that went on as it has.
  CSTEREO_RULE float parallax_at(float k) const {
    const float trend = (recent_.parallax - older_.parallax) / (recent_.k - older_.k);
    return recent_.parallax + (k - recent_.k) * trend;
  }

  /// A plane's parallax is linear in k, so means of the two stay on it.
  CSTEREO_RULE void follow(const LinePoint& point) {
    const bool starting = samples_ < kStartSamples;
    const float step = larger(point.k - last_k_, 1);
    float gain = smaller(kGain * step, 0.75F);
    if (starting) {
      gain = larger(gain, 1 / ++samples_);
      older_.parallax += gain * (point.parallax - parallax_at(point.k));
    }
    recent_.approach({point.k, point.parallax}, gain);
    older_.approach(recent_, smaller(kTrendGain * step, 0.5F));
    last_k_ = point.k;
    if (samples_ < kStartSamples) return;
    const float per_parallax = 1 / recent_.parallax;
    range_m_ = line_.reach(recent_.k) * per_parallax;
    const float height_m = frame_.height_m - line_.fall(recent_.k) * per_parallax;
    const float climb_m = frame_.slope * range_m_;
    upper_m_ = starting ? height_m - climb_m : smaller(upper_m_, height_m - climb_m);
    lower_m_ = starting ? height_m + climb_m : larger(lower_m_, height_m + climb_m);
    start_error_m_ = 0;
  }

 private:
  static constexpr float kAnywhereM = 1e9F;

  struct Mean {
    float k, parallax;

    CSTEREO_RULE void approach(Mean other, float gain) {
      k += gain * (other.k - k);
      parallax += gain * (other.parallax - parallax);
    }
  };

  const ScanLine& line_;
  const ScanFrame& frame_;
  Mean recent_, older_;
  float last_k_, samples_ = 0;  // Those that were followed, up to kStartSamples.
  float range_m_;               // How far it has been followed.
  float upper_m_, lower_m_;     // The two bounds, as their heights at range 0.
  float start_error_m_;
};

/// Joins raised samples into stixels, which are upright strips of one range, and keeps the nearest
/// that is more than stray pixels. A slope is cut into the shortest stixels that count.
class Stixels {
 public:
  CSTEREO_RULE explicit Stixels(const ScanLine& line)
      : least_(line.least_samples()),
        thinnest_(kThinnestM * line.samples_per_metre()),
        unsure_weight_(2 / (line.window_samples() + 1)) {}

  /// A `raised` point is above the ground, and a `tall` one is high enough to be an obstacle.
  CSTEREO_RULE void add(const LinePoint& point, int confidence, bool raised, bool tall) {
    const bool leans =
        fabsf(point.range_m * count_ - sum_m_) * point.parallax > kMatchError * sum_m_;
    const bool broken = !raised || fabsf(point.parallax - last_) > kJump;
    if (broken || (leans && counts())) close();
    last_ = point.parallax;
    if (!raised) return;
    count_ += 1;
    if (tall) tall_ += confidence >= kSureConfidence ? 1 : unsure_weight_;
    sum_m_ += point.range_m;
    if (point.parallax > greatest_) greatest_ = point.parallax;
  }

  CSTEREO_RULE void close() {
    if (counts() && sum_m_ < nearest_m * count_) {
      nearest_m = sum_m_ / count_;
      nearest_parallax = greatest_;
    }
    count_ = tall_ = sum_m_ = greatest_ = 0;
  }

  float nearest_m = infinite(), nearest_parallax = 0;

 private:
  static constexpr int kSureConfidence = 2 * kLeastMeasuredConfidence;

  /// One false match can fill the matcher's window with unsure values. So it takes more tall
  /// samples than that, or two sure ones.
  CSTEREO_RULE bool counts() const {
    return tall_ >= 2 && count_ >= larger(least_, thinnest_ * last_);
  }

  float least_, thinnest_, unsure_weight_;
  float count_ = 0, tall_ = 0, sum_m_ = 0, greatest_ = 0, last_ = 0;  // The open stixel.
};

/// Tells a drop from a reflection, which lies beneath the ground too. Beyond a drop, the view goes
/// on outward, over a lower floor or up the far side of a pit. A reflection ends in a jump back to
/// the floor, or at the foot of the thing that it mirrors.
class Drop {
 public:
  /// For a point that is not beneath the ground.
  CSTEREO_RULE void pass(const LinePoint& point) {
    found_ |= count_ >= least_ && !jumps_back(point);
    count_ = 0;
  }

  /// For one that is. `edge_m` is where the ground would have been. A drop needs `least` samples.
  CSTEREO_RULE void add(const LinePoint& point, float edge_m, float least) {
    if (found_) return;
    if (jumps_back(point)) count_ = 0;
    if (count_ == 0) {
      edge_m_ = edge_m;
      least_ = least;
    }
    if (count_ == 0 || point.parallax < last_ - kJump) first_m_ = point.range_m;
    count_ += 1;
    last_ = point.parallax;
    found_ = count_ >= least_ && point.range_m > kSameRange * first_m_;
  }

  /// The edge's range, or infinity, for a line whose nearest obstacle is at `obstacle_m`.
  CSTEREO_RULE float edge_m(float obstacle_m) const {
    return found_ && obstacle_m > kSameRange * first_m_ ? edge_m_ : infinite();
  }

 private:
  CSTEREO_RULE bool jumps_back(const LinePoint& point) const {
    return point.parallax > last_ + kJump;
  }

  float count_ = 0, least_ = 1, edge_m_ = 0;
  float first_m_ = 0;  // Where the surface that is beneath begins.
  float last_ = 0;     // Its last parallax.
  bool found_ = false;
};

/// Finds a line's nearest obstacle, and how far its ground was seen.
class SurfaceWalk {
 public:
  CSTEREO_RULE SurfaceWalk(const DepthView& view, const ScanSettings& settings,
                           const ScanFrame& frame, const ScanLine& line)
      : view_(view),
        settings_(settings),
        frame_(frame),
        line_(line),
        ground_(line, frame),
        stixels_(line),
        least_samples_(line.least_samples()),
        least_height_samples_(settings.min_height_m * line.samples_per_metre()),
        per_resolved_(1 / frame.resolved_m),
        blocked_(line.cut_short) {}

  CSTEREO_RULE void step(float k, const Sample& sample) {
    const float parallax = larger(view_.parallax(sample.disparity), 1), per_parallax = 1 / parallax;
    const LinePoint point = {k, parallax, line_.reach(k) * per_parallax,
                             line_.fall(k) * per_parallax};
    const float height_m = frame_.height_m - point.fall_m;
    if (settings_.flies) {
      const bool in_way = height_m >= settings_.min_height_m && height_m <= settings_.max_height_m;
      doubt(point, sample.has_value() && in_way);
      return stixels_.add(point, sample.confidence, sample.may_mark() && in_way, true);
    }

    // A match's error moves its point along the ray, and with it the bounds. Beyond the resolved
    // range, more is asked.
    const float error_m = kMatchError * per_parallax * larger(point.range_m * per_resolved_, 1) *
                          (fabsf(point.fall_m) + frame_.slope * point.range_m);
    const float step_m = larger(settings_.min_height_m, error_m);
    const float ground_m = ground_.height_at(point.range_m);
    const float above_m = ground_.above_m(point, ground_m);
    // The matcher rounds a kerb into a short ramp, so what is too steep is measured from its foot.
    const bool raised = above_m - ground_.most_climb_m(point) > step_m / 2;
    const bool tall = raised && above_m > step_m;
    const bool overhead = height_m - (frame_.grounded ? ground_m : 0) > settings_.max_height_m;
    // Where the right camera can't see the floor, its unsure values are chance matches.
    const bool marks = sees_floor(k, sample) ? sample.may_mark() : sample.measured();
    stixels_.add(point, sample.confidence, marks && raised && !overhead, tall);
    doubt(point, sample.has_value() && tall && !overhead);

    const bool beneath = !raised && frame_.grounded && ground_.is_beneath(point, step_m);
    if (sample.measured() && beneath) {
      const float meets = larger(ground_.parallax_at(k), 1);
      drop_.add(point, foot_m_ > 0 || blocked_ ? line_.reach(k) / meets : -infinite(),
                larger(least_samples_, least_height_samples_ * meets / 2));
    } else if (sample.measured()) {
      drop_.pass(point);
      if (!raised) follow_ground(point, step_m);
    }
    watch_ground(point, sample, !tall && !beneath, beneath);
  }

  CSTEREO_RULE Sighting finish() {
    stixels_.close();
    float obstacle_m = stixels_.nearest_m;
    if (stixels_.nearest_parallax > view_.parallax(view_.limits.most)) obstacle_m = -infinite();
    if (settings_.flies) return {obstacle_m, line_.begin < line_.end ? doubtful_m_ : 0};
    const float clear_m = blocked_ ? foot_m_ : frame_.share_in_view * foot_m_;
    const float edge_m = drop_.edge_m(obstacle_m);
    if (edge_m <= frame_.sure_m) obstacle_m = smaller(obstacle_m, edge_m);
    return {obstacle_m, frame_.grounded ? smaller(clear_m, doubtful_m_) : 0};
  }

 private:
  static constexpr float kLeastDoubts = 3;

  CSTEREO_RULE bool sees_floor(float k, const Sample& sample) const {
    return line_.start(k) - view_.offset <= static_cast<float>(16 * sample.x);
  }

  /// The matcher rounds a drop's edge over a few rows, which would bend the ground down with it. So
  /// ground that sinks is followed only once it has gone on for longer, as a ramp does.
  CSTEREO_RULE void follow_ground(const LinePoint& point, float step_m) {
    sinking_ = frame_.grounded && ground_.is_beneath(point, step_m / 2) ? sinking_ + 1 : 0;
    if (sinking_ == 0 || sinking_ >= least_samples_) ground_.follow(point);
  }

  /// Values that are too unsure to mark with still end the clear way.
  CSTEREO_RULE void doubt(const LinePoint& point, bool in_way) {
    doubts_ = in_way ? doubts_ + 1 : 0;
    if (doubts_ >= kLeastDoubts) doubtful_m_ = smaller(doubtful_m_, point.range_m);
  }

  /// The ground was seen up to the foot of the first gap that could hide a thing of one and a half
  /// times the least height. A sample of ground takes a few off a gap, so one chance match does not
  /// end it. An unsure value on the ground adds little, as smooth floors have many. Unmatched
  /// texture adds half, as it is more often glitter than a thing.
  CSTEREO_RULE void watch_ground(const LinePoint& point, const Sample& sample, bool level,
                                 bool beneath) {
    if (blocked_ || line_.start(point.k) * settings_.blind_range_m > line_.reach(point.k)) return;
    if (foot_m_ == 0 && gap_ == 0) {
      foot_parallax_ = line_.start(point.k);
      blocked_ = sample.hidden() || !sees_floor(point.k, sample);
    }
    const bool seen = sample.may_mark() && level;
    const float unmatched = sample.textured() && !sample.hidden() ? 0.5F : 1.0F;
    const float off_ground = sample.measured() && beneath ? 3.0F : 1.0F;
    const float unseen = !sample.has_value() ? unmatched : level ? 0.25F : off_ground;
    gap_ = larger(gap_ + (seen ? -3.0F : unseen), 0);
    if (seen && gap_ == 0 && !blocked_) {
      foot_m_ = point.range_m;
      foot_parallax_ = point.parallax;
    }
    blocked_ |= gap_ >= larger(least_samples_, 1.5F * least_height_samples_ * foot_parallax_);
  }

  const DepthView& view_;
  const ScanSettings& settings_;
  const ScanFrame& frame_;
  const ScanLine& line_;
  GroundProfile ground_;
  Stixels stixels_;
  Drop drop_;
  float least_samples_;
  float least_height_samples_;  // At a parallax of 1.
  float per_resolved_;
  float sinking_ = 0, gap_ = 0, foot_m_ = 0, foot_parallax_ = 0;
  float doubts_ = 0, doubtful_m_ = infinite();
  bool blocked_;
};

}  // namespace rules
}  // namespace cstereo
