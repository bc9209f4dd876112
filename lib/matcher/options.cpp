// The rules that hold between options. Each one's own range is in option_table.cpp.
#include "cstereo/options.h"

#include "lib/base/size_text.h"
#include "lib/matcher/option_rows.h"

#include "lib/matcher/presets.h"

namespace cstereo {
namespace {

constexpr double kLeastStepM = 0.005;

void validate_fast(const Options& options) {
  const std::string most = "at most " + std::to_string(kFastMostP2) + " with the fast preset";
  if (options.paths == 8) refuse("paths", options.paths, "4 with the fast preset");
  if (options.p1 > kFastMostP2) refuse("p1", options.p1, most);
  if (options.p2 > kFastMostP2) refuse("p2", options.p2, most);
}

void validate_maps(const RectifyMaps& maps) {
  require_within("rectification.source_width", maps.source_width, 1, kMaxImageSide);
  require_within("rectification.source_height", maps.source_height, 1, kMaxImageSide);
  require_within("rectification.left's width", maps.left.width(), 1, kMaxImageSide);
  require_within("rectification.left's height", maps.left.height(), 1, kMaxImageSide);
  if (maps.left.width() != maps.right.width() || maps.left.height() != maps.right.height()) {
    throw OptionError("rectification.left is " + size_text(maps.left.width(), maps.left.height()) +
                      ", but rectification.right is " +
                      size_text(maps.right.width(), maps.right.height()));
  }
}

void require_below(const char* name, double value, const char* other, double bound) {
  if (value < bound) return;
  refuse(name, value, std::string("below ") + other + ", which is " + text::exact(bound));
}

template <typename Enumeration>
const char* name_of(const char* key, Enumeration value) {
  const std::vector<std::string>& names = option_row(key).choices;
  return names[std::min(static_cast<std::size_t>(value), names.size() - 1)].c_str();
}

}  // namespace

void validate(const Options& options) {
  for (const OptionRow& row : option_table()) row.check(options);
  if (options.rectification) validate_maps(*options.rectification);
  if (options.p2 != kFromPreset && options.p1 > options.p2) {
    refuse("p1", options.p1, "at most p2, which is " + std::to_string(options.p2));
  }
  if (options.preset == Preset::Fast) validate_fast(options);
  if (options.max_depth_m > 0) {
    require_below("min_depth_m", options.min_depth_m, "max_depth_m", options.max_depth_m);
  }
  if (options.ground == GroundMode::Auto && options.scan_min_height_m < kLeastStepM) {
    refuse("scan_min_height_m", options.scan_min_height_m,
           "at least " + text::exact(kLeastStepM) + ", unless ground is none");
  }
  require_below("scan_min_height_m", options.scan_min_height_m, "scan_max_height_m",
                options.scan_max_height_m);
  if (options.scan_range_m > 0) {
    require_below("scan_blind_range_m", options.scan_blind_range_m, "scan_range_m",
                  options.scan_range_m);
  }
}

int disparities_for(const Options& options, int width) {
  if (options.disparities != kAutoDisparities) return options.disparities;
  const int wanted = rules::clamped(rules::round_up(rules::divide_up(width, 4), 16),
                                    kLeastAutoDisparities, kMaxDisparities);
  return rules::clamped(kFarthestDisparity + 1 - options.min_disparity, 1, wanted);
}

const char* to_string(Preset preset) {
  return name_of("preset", preset);
}

const char* to_string(Backend backend) {
  return name_of("backend", backend);
}

}  // namespace cstereo
