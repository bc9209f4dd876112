#include "apps/cstereo/health_flags.h"

#include <cmath>
#include <cstdio>

#include "cstereo/matcher.h"

namespace cstereo {
namespace app {
namespace {

using Kind = HealthWarning::Kind;

// Measuring holds up the matching, and a camera may show nothing for a long time.
constexpr unsigned kRetryEvery = 16;

// A smaller offset is within the measurement's error.
constexpr double kLeastCorrectionPx = 0.1;

std::string range_flags(const Health& health) {
  const std::string first = "--min-disparity " + std::to_string(health.min_disparity);
  return first + " --disparities " + std::to_string(health.disparities);
}

std::string advice(Kind kind, const Health& health, bool correcting) {
  if (kind == Kind::Range) return "try " + range_flags(health);
  if (kind == Kind::Swapped)
    return "exchange them, or for verged cameras try " + range_flags(health);
  if (kind == Kind::RowOffset && !correcting) return "calibrate the rig, or give --correct-rows";
  return "raw images need a --calibration that fits the rig";
}

// A matcher that searches one pixel does nothing but convert and rectify.
Health check_raw(const InputImage& left, const InputImage& right, const Options& options) {
  Options converter = options;
  converter.backend = Backend::Cpu;
  converter.roi = Rect(0, 0, 1, 1);
  const RectifyMaps* maps = options.rectification.get();
  Image<std::uint8_t> grey_left(maps ? maps->left.width() : left.width,
                                maps ? maps->left.height() : left.height);
  Image<std::uint8_t> grey_right = grey_left;
  Outputs grey;
  grey.left = grey_left;
  grey.right = grey_right;
  Matcher(converter).compute(left, right, grey);
  return check_health(grey_left, grey_right, options);
}

}  // namespace

HealthFlags::HealthFlags(CommandLine& line) {
  line.add_switch("no-health-check", "no warnings of misaligned rows, swapped sides or the range",
                  &unchecked_);
  line.add_switch("correct-rows", "measure a constant row offset, and shift the right image by it",
                  &correct_rows_);
}

void HealthFlags::warn(const Health& health, const std::string& subject) {
  for (const HealthWarning& warning : health.warnings) {
    if (!reported_.insert(warning.kind).second) continue;
    report("warning: " + (subject.empty() ? "" : subject + ": ") + warning.text + "; " +
           advice(warning.kind, health, correct_rows_));
  }
}

HealthFlags::Maps HealthFlags::corrected(const Maps& calibrated, const InputImage& left,
                                         const InputImage& right, const Options& options) {
  if (!correct_rows_) return calibrated;
  Correction& correction = corrections_[std::make_pair(left.width, left.height)];
  if (correction.settled) return correction.maps;
  if (correction.pairs++ % kRetryEvery != 0) return calibrated;

  Options uncorrected = options;
  uncorrected.rectification = calibrated;
  const Health health = check_raw(left, right, uncorrected);
  if (health.evidence != Health::Evidence::Enough || health.has(Kind::UnevenRows)) {
    if (correction.pairs == 1)
      report("the rows are not corrected: this pair shows no constant offset");
    return calibrated;
  }
  const double offset_px = health.row_offset_px;
  correction.settled = true;
  correction.maps = calibrated;
  if (std::fabs(offset_px) < kLeastCorrectionPx) return calibrated;

  char text[80];
  std::snprintf(text, sizeof text, "correcting the rows: the right image moves %s by %.2f px",
                offset_px > 0 ? "up" : "down", std::fabs(offset_px));
  report(text);
  correction.maps = calibrated ? correct_rows(*calibrated, offset_px)
                               : correct_rows(left.width, left.height, offset_px);
  return correction.maps;
}

}  // namespace app
}  // namespace cstereo
