// From a survey's figures to a verdict and its wording.
#include "cstereo/health.h"

#include <algorithm>
#include <cmath>

#include "lib/base/image_checks.h"
#include "lib/base/strings.h"
#include "lib/matcher/disparity_limit.h"
#include "lib/pipeline/health/survey.h"

namespace cstereo {
namespace {

using Evidence = Health::Evidence;
using Kind = HealthWarning::Kind;

constexpr int kLeastWidth = 64, kLeastHeight = 32;

// The rows of well rectified pairs are up to 0.4 px apart.
constexpr double kRowTolerancePx = 0.7;

// Points at infinity fall either side of zero, and a slanted patch spans several disparities.
constexpr int kRangeToleranceSteps = 2;
constexpr double kOutsideShare = 0.02;
constexpr int kLeastOutside = 5;

void check_view(const std::string& what, const sparse::Grey& view) {
  if (view.memory == Memory::Host) return;
  throw Error(what + " is on the device, but the health check takes host views");
}

Rect area_of(const sparse::Grey& image, const Rect& roi) {
  if (roi.width == 0) return {0, 0, image.width, image.height};
  return {roi.x, roi.y, std::min(roi.width, image.width - roi.x),
          std::min(roi.height, image.height - roi.y)};
}

// How far to look, to either side: well past the search, and farther in a large image.
int reach_for(const Options& options, int width) {
  const int farthest =
      std::max(-options.min_disparity, options.min_disparity + options.disparities);
  return std::max(std::max(farthest, 128) + 256, width / 3);
}

// The spread of the middle half of the corners' own row offsets; 0 if there are too few to say.
double row_spread_px(const health::Survey& survey) {
  const std::vector<double>& offsets = survey.row_offsets;
  const std::size_t quarter = offsets.size() / 4;
  return quarter < 2 ? 0 : offsets[offsets.size() - 1 - quarter] - offsets[quarter];
}

bool has_uneven_rows(const health::Survey& survey) {
  return row_spread_px(survey) >= 2.5 * survey.scale;
}

// Upright edges match at any row offset, so up to a tenth of a misaligned pair's patches do.
Evidence evidence_of(const health::Survey& survey) {
  const int matched = static_cast<int>(survey.disparities.size());
  const bool many = 8 * matched >= survey.textured || has_uneven_rows(survey);
  if (many && matched >= 12 && survey.located >= 4) return Evidence::Enough;
  const bool repeats = 4 * survey.alike >= 3 * survey.textured;
  return many || repeats || survey.textured < 64 ? Evidence::TooFlat : Evidence::Unrelated;
}

bool holds_a_survey(const Rect& area, int scale) {
  return area.width >= scale * kLeastWidth && area.height >= scale * kLeastHeight;
}

// Patches are made for about half a megapixel. Half that size again shows more in a blurred or
// noisy pair, and reaches twice as many rows.
health::Survey best_survey(const sparse::Grey& left, const sparse::Grey& right, const Rect& area,
                           int reach) {
  int scale = std::max(1L, std::lround(std::sqrt(area.width * area.height / 450e3)));
  while (!holds_a_survey(area, scale)) --scale;
  health::Survey fine = health::survey(left, right, area, reach, scale);
  const bool enough = evidence_of(fine) == Evidence::Enough;
  if (enough || !holds_a_survey(area, 2 * scale)) return fine;
  const health::Survey coarse = health::survey(left, right, area, reach, 2 * scale);
  return evidence_of(coarse) == Evidence::Enough ? coarse : fine;
}

std::string span_text(int least, int greatest) {
  return std::to_string(least) + " to " + std::to_string(greatest);
}

void judge_rows(const health::Survey& survey, Health& health) {
  health.row_offset_px = survey.row_offset_px;
  if (has_uneven_rows(survey)) {
    health.warnings.push_back(
        {Kind::UnevenRows, "the pair is not rectified: its row offset varies by " +
                               text::fixed(row_spread_px(survey), 0) +
                               " px or more across the image"});
  } else if (std::fabs(health.row_offset_px) >= kRowTolerancePx) {
    health.warnings.push_back(
        {Kind::RowOffset, "the rows are misaligned: the right image is " +
                              text::fixed(std::fabs(health.row_offset_px), 2) + " px " +
                              (health.row_offset_px > 0 ? "lower" : "higher") + " than the left"});
  }
}

// Widens each end of the range that the scene passes, with room for what lies between the patches.
void suggest_range(int first, int last, int tolerance, Health& health) {
  const int room = 4 + (health.greatest_disparity - health.least_disparity) / 8;
  if (health.least_disparity < first - tolerance) {
    first = health.least_disparity - room;
    if (health.least_disparity >= -tolerance) first = std::max(first, 0);
  }
  if (health.greatest_disparity > last) last = health.greatest_disparity + room;
  if (last - first >= kMaxDisparities) {  // Give up the end that the scene does not use.
    first = std::max(first, health.least_disparity - room);
    last = std::min(last, health.greatest_disparity + room);
  }
  health.disparities = std::min((last - first + 16) / 16 * 16, kMaxDisparities);
  health.min_disparity =
      std::min(std::max(first, -kFarthestDisparity), kFarthestDisparity + 1 - health.disparities);
}

void judge_range(const health::Survey& survey, Health& health) {
  const std::vector<int>& seen = survey.disparities;
  const int tolerance = kRangeToleranceSteps * survey.scale;
  const int first = health.min_disparity, last = first + health.disparities - 1;
  const auto outside = std::count_if(seen.begin(), seen.end(), [=](int disparity) {
    return disparity < first - tolerance || disparity > last + tolerance;
  });
  const std::size_t strays = 2;  // Two chance matches can bear each other out.
  health.least_disparity = seen[strays];
  health.greatest_disparity = seen[seen.size() - 1 - strays];
  health.outside_share = static_cast<double>(outside) / seen.size();
  if (outside < kLeastOutside || health.outside_share < kOutsideShare) return;

  suggest_range(first, last, tolerance, health);
  const std::string scene =
      "the scene's disparities are " + span_text(health.least_disparity, health.greatest_disparity);
  const bool none_positive = seen[seen.size() - 1 - seen.size() / 20] <= tolerance;
  if (none_positive && health.least_disparity < std::min(first, 0) - tolerance) {
    health.warnings.push_back({Kind::Swapped, "left and right look swapped: " + scene});
    return;
  }
  health.warnings.push_back(
      {Kind::Range, "the range is too small: " + scene + ", and " +
                        std::to_string(std::lround(100 * health.outside_share)) +
                        " % of it is outside the search, " + span_text(first, last)});
}

}  // namespace

bool Health::has(HealthWarning::Kind kind) const {
  return std::any_of(warnings.begin(), warnings.end(),
                     [kind](const HealthWarning& warning) { return warning.kind == kind; });
}

Health check_health(ImageView<const std::uint8_t> left, ImageView<const std::uint8_t> right,
                    const Options& given) {
  validate(given);
  Options options = given;
  options.disparities = disparities_for(given, left.width);
  check_pair(left, right);
  check_view("the left image", left);
  check_view("the right image", right);

  Health health;
  health.min_disparity = options.min_disparity;
  health.disparities = options.disparities;
  const Rect area = area_of(left, options.roi);
  if (!holds_a_survey(area, 1)) return health;

  const health::Survey survey = best_survey(left, right, area, reach_for(options, left.width));
  health.evidence = evidence_of(survey);
  if (health.evidence == Evidence::Unrelated &&
      !health::is_more_than_grain(left, area, survey.scale)) {
    health.evidence = Evidence::TooFlat;
  }
  if (health.evidence == Evidence::Enough) {
    judge_rows(survey, health);
    judge_range(survey, health);
  } else if (health.evidence == Evidence::Unrelated) {
    health.warnings.push_back(
        {Kind::Unrelated,
         "the images have little in common: they are not rectified, are not a "
         "pair, or show only noise"});
  }
  return health;
}

}  // namespace cstereo
