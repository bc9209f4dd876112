#include "lib/pipeline/self_calibration/calibrator.h"

#include <algorithm>
#include <cmath>

#include "lib/base/strings.h"
#include "lib/matcher/cuda/device.h"
#include "lib/rig/rectified_rig.h"
#include "lib/rig/warp.h"

namespace cstereo {
namespace self_calibration {
namespace {

// In pairs. They vary, so that no rhythm in the rig's motion is always met at one phase.
constexpr int kPauses[] = {0, 2, 3, 1};

// What a settled rig adds to each pause.
constexpr int kRest = 10;

// A correction is told again once it moves the rows this much more, or less.
constexpr double kNewsPx = 0.5;

// Rows that are bent this much, as a root mean square, are worth a warning.
constexpr double kBentPx = 0.2;

constexpr double kDegreesPerRad = 57.29577951308232;

bool knows_focal(const RectifiedGeometry& ideal) {
  const double side = std::max(ideal.width, ideal.height);
  const auto sane = [side](double focal) { return focal > side / 10 && focal < side * 100; };
  return sane(ideal.focal_px) && sane(ideal.focal_y_px) &&
         std::hypot(std::hypot(ideal.left_cx_px, ideal.right_cx_px), ideal.cy_px) < side * 10;
}

// The rig whose raw images are the rectified ones. A wrong guess at the focal length does no harm,
// as a pitch and a shift together can stand for a pitch at any other.
Rig ideal_rig(RectifiedGeometry ideal) {
  if (!knows_focal(ideal)) {
    ideal.focal_px = ideal.focal_y_px = 0.8 * std::max(ideal.width, ideal.height);
    ideal.left_cx_px = ideal.right_cx_px = (ideal.width - 1) / 2.0;
    ideal.cy_px = (ideal.height - 1) / 2.0;
  }
  ideal.baseline_m = 1;
  return rectified_rig(ideal);
}

RectifiedPair rectify_on_host(const TimedPair& pair, const Rectification& rectification,
                              const Options& options) {
  std::vector<char> left, right;
  const auto on_host = [](const InputImage& image, std::vector<char>& room) {
    return image.memory == Memory::Host ? image : copy_to_host(image, room);
  };
  return rectify_pair(on_host(pair.left, left), on_host(pair.right, right),
                      rectification.maps.get(), options.input_bits);
}

void copy(const sparse::Grey& from, Image<std::uint8_t>& to) {
  if (to.width() != from.width) to = Image<std::uint8_t>(from.width, from.height);
  for (int y = 0; y < from.height; ++y) std::copy_n(from.row(y), from.width, &to(0, y));
}

std::string text_of(const Correction& correction) {
  if (correction.rows_px == 0) return "self-calibration: the rig needs no correction any more";
  std::string text = "self-calibration: the rows were " + text::fixed(correction.rows_px, 2) +
                     " px off; correcting";
  const char* separator = " ";
  const auto add = [&](const char* name, double value, const char* unit) {
    if (value == 0) return;
    text += separator + std::string(name) + " by " + text::fixed(value, 2) + unit;
    separator = ", ";
  };
  add("pitch", correction.pitch_rad * kDegreesPerRad, " deg");
  add("roll", correction.roll_rad * kDegreesPerRad, " deg");
  add("a yaw's bend of the rows", correction.yaw_rad * kDegreesPerRad, " deg");
  add("the left camera's roll", correction.left_roll_rad * kDegreesPerRad, " deg");
  add("vertical shift", correction.shift_px, " px");
  add("vertical scale", correction.scale * 100, " %");
  return text;
}

}  // namespace

Calibrator::Calibrator(Pipeline::Mode mode, const Rectification& calibrated,
                       std::shared_ptr<const Rig> rig, const Calibrator* earlier)
    : mode_(mode),
      calibrated_(calibrated),
      rig_(std::move(rig)),
      modelled_(rig_ ? *rig_ : ideal_rig(calibrated.geometry())),
      current_(uncorrected()),
      estimator_(modelled_) {
  if (earlier && earlier->follows_video_) carry_over(*earlier);
}

// Angles hold at any size, and pixels go with the focal length.
void Calibrator::carry_over(const Calibrator& earlier) {
  const Correction& was = earlier.current_.correction;
  const double zoom = modelled_.right.fy_px / earlier.modelled_.right.fy_px;
  const Terms terms = {{was.pitch_rad, was.roll_rad, was.yaw_rad, was.left_roll_rad,
                        zoom * was.shift_px, was.scale}};
  estimator_ = Estimator(modelled_, terms, zoom * was.rows_px);
  current_ = result_of(estimator_);
  told_px_ = zoom * earlier.told_px_;
  follows_video_ = true;
}

Calibrator::Result Calibrator::uncorrected() const {
  return {Correction(), rig_, calibrated_.maps, nullptr};
}

Calibrator::Result Calibrator::result_of(const Estimator& estimator) const {
  const Terms& terms = estimator.model().terms();
  Result result = uncorrected();
  if (terms != Terms()) {
    Correction& correction = result.correction;
    correction.rows_px = estimator.correction_px();
    correction.pitch_rad = terms[kPitch];
    correction.roll_rad = terms[kRoll];
    correction.yaw_rad = terms[kYaw];
    correction.left_roll_rad = terms[kLeftRoll];
    correction.shift_px = terms[kShift];
    correction.scale = terms[kScale];
    const std::shared_ptr<const RectifyMaps> maps = estimator.model().maps();
    if (rig_) result.rig = std::make_shared<const Rig>(estimator.model().rig());
    if (rig_ || !result.maps) {
      result.maps = maps;
    } else if (maps) {
      result.maps = warped(*result.maps, *maps);
    }
  }
  result.tables = make_remap_tables(result.maps);
  return result;
}

bool Calibrator::correct(const TimedPair& pair, MatchEngine& engine, Frame& frame,
                         pipeline::Notices& notices) {
  const Options& options = frame.options;
  const bool live = mode_ == Pipeline::Mode::Live, on = is_on(options, mode_);
  const bool of_video = on && live && pair.origin != TimedPair::Origin::Stills;
  if (follows_video_ && !of_video) forget_video();
  if (!follows_video_) current_ = uncorrected();  // A still's correction is its own.
  follows_video_ = of_video;
  if (of_video) {
    take_result_if_due(pair);
  } else if (on) {
    const RectifiedPair grey = rectify_on_host(pair, calibrated_, options);
    Estimator alone(modelled_);
    if (alone.learn_from_still({grey.left, grey.right}, options)) current_ = result_of(alone);
  }
  if (on) tell(notices);

  frame.correction = current_.correction;
  frame.rig = current_.rig;
  const std::shared_ptr<const RectifyMaps>& maps = frame.options.rectification = current_.maps;
  if (maps == engine.plan().options.rectification) return false;
  engine.replace_maps(current_.tables ? current_.tables : make_remap_tables(maps));
  current_.tables = nullptr;
  return true;
}

void Calibrator::forget_video() {
  running_ = {};  // This waits for the thread.
  estimator_ = Estimator(modelled_);
  follows_video_ = has_before_ = false;
  last_role_ = Role::None;
  pause_ = delay_ = 0;
}

void Calibrator::take_result_if_due(const TimedPair& pair) {
  if (delay_ != 1 || !working_) return;
  const bool late =
      running_.valid() && running_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
  if (late && pair.origin != TimedPair::Origin::Video) return;
  delay_ = 0;
  pause_ = kPauses[cycles_++ % (sizeof kPauses / sizeof *kPauses)];
  if (!running_.valid()) return;
  if (const std::unique_ptr<Result> result = running_.get()) current_ = *result;
  if (estimator_.is_settled()) pause_ += kRest;
}

// Among stills, a sound pair after a knocked one is no news.
void Calibrator::tell(pipeline::Notices& notices) {
  const double now_px = current_.correction.rows_px;
  const bool news = now_px == 0 ? told_px_ != 0 && follows_video_
                                : told_px_ == 0 || std::fabs(now_px - told_px_) > kNewsPx;
  if (!news) return;
  notices.waiting.push_back({text_of(current_.correction), false});
  told_px_ = now_px;
}

// A yaw moves the point (x, y) by x * y / focal, and a side's root mean square is 1 / sqrt(12) of
// it.
std::vector<HealthWarning> Calibrator::warnings() const {
  const double yaw_rad = std::fabs(current_.correction.yaw_rad);
  if (yaw_rad * modelled_.width * modelled_.height / 12 < kBentPx * modelled_.right.fx_px)
    return {};
  return {{HealthWarning::Kind::Yaw,
           "the rows are bent as by a yaw of " + text::fixed(yaw_rad * kDegreesPerRad, 2) +
               " deg: they are straightened, but if a camera has really turned, the depth is off"}};
}

bool Calibrator::wants_pair() const {
  return follows_video_ && delay_ == 0 && pause_ == 0;
}

Role Calibrator::count_pair(bool working) {
  working_ = working;
  const bool wanted = working && wants_pair();
  last_role_ = !wanted ? Role::None : last_role_ == Role::First ? Role::Second : Role::First;
  if (delay_ > 1) --delay_;
  if (pause_ > 0) --pause_;
  if (last_role_ == Role::Second) delay_ = kDelay;
  return last_role_;
}

// The first pair is missing if it failed.
void Calibrator::learn_from(const Frame& frame, Role role) {
  if (role == Role::None || (role == Role::Second && !has_before_)) return;
  has_before_ = role == Role::First;
  RectifiedPair& kept = has_before_ ? before_ : latest_;
  copy(frame.left, kept.left);
  copy(frame.right, kept.right);
  if (has_before_) return;

  const Options options = frame.options;
  running_ = std::async(std::launch::async, [this, options] {
    const bool changed = estimator_.learn_from_video({latest_.left, latest_.right},
                                                     {before_.left, before_.right}, options);
    return std::unique_ptr<Result>(changed ? new Result(result_of(estimator_)) : nullptr);
  });
}

}  // namespace self_calibration
}  // namespace cstereo
