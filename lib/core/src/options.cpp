#include "cstereo/options.h"

#include "cstereo/error.h"
#include "kernels/rules/bands.h"
#include "lib/core/src/image.h"

namespace cstereo {
namespace {

constexpr int kFarthestDisparity = 2047;  // What int16_t holds in 1/16 px.

[[noreturn]] void refuse(const std::string& field, int value, const std::string& allowed) {
  throw OptionError(field + " is " + std::to_string(value) + ", but must be " + allowed);
}

void require_within(const std::string& field, int value, int low, int high) {
  if (value >= low && value <= high) return;
  refuse(field, value, std::to_string(low) + " to " + std::to_string(high));
}

void require_within_or_preset(const std::string& field, int value, int low, int high) {
  if (value != kFromPreset) require_within(field, value, low, high);
}

void validate_roi(const Rect& roi) {
  if (roi.x == 0 && roi.y == 0 && roi.width == 0 && roi.height == 0) return;
  require_within("roi.x", roi.x, 0, kMaxImageSide - 1);
  require_within("roi.y", roi.y, 0, kMaxImageSide - 1);
  require_within("roi.width", roi.width, 1, kMaxImageSide);
  require_within("roi.height", roi.height, 1, kMaxImageSide);
}

void validate_fast(const Options& options) {
  const std::string most =
      "at most " + std::to_string(rules::kBandsMaxP2) + " with the fast preset";
  if (options.paths == 8) refuse("paths", options.paths, "4 with the fast preset");
  if (options.p1 > rules::kBandsMaxP2) refuse("p1", options.p1, most);
  if (options.p2 > rules::kBandsMaxP2) refuse("p2", options.p2, most);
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

}  // namespace

void validate(const Options& options) {
  require_within("preset", static_cast<int>(options.preset), 0, 2);
  require_within("backend", static_cast<int>(options.backend), 0, 2);
  require_within("disparities", options.disparities, 1, kMaxDisparities);
  require_within("min_disparity", options.min_disparity, -kFarthestDisparity,
                 kFarthestDisparity + 1 - options.disparities);
  validate_roi(options.roi);
  if (options.rectification) validate_maps(*options.rectification);
  if (options.input_bits != 0) require_within("input_bits", options.input_bits, 8, 16);
  require_within("threads", options.threads, 0, 1024);
  if (options.paths != kFromPreset && options.paths != 4 && options.paths != 8) {
    refuse("paths", options.paths, "4 or 8");
  }
  require_within_or_preset("p1", options.p1, 0, 255);
  require_within_or_preset("p2", options.p2, 0, 255);
  if (options.p2 != kFromPreset && options.p1 > options.p2) {
    refuse("p1", options.p1, "at most p2, which is " + std::to_string(options.p2));
  }
  if (options.preset == Preset::Fast) validate_fast(options);
  require_within_or_preset("uniqueness_percent", options.uniqueness_percent, 0, 100);
  require_within_or_preset("speckle_size", options.speckle_size, 0, kMaxImageSide * kMaxImageSide);
  require_within("min_confidence", options.min_confidence, 0, 255);
}

const char* to_string(Preset preset) {
  if (preset == Preset::Fast) return "fast";
  return preset == Preset::Balanced ? "balanced" : "accurate";
}

const char* to_string(Backend backend) {
  if (backend == Backend::Auto) return "auto";
  return backend == Backend::Cpu ? "cpu" : "cuda";
}

Preset parse_preset(const std::string& name) {
  for (const Preset preset : {Preset::Fast, Preset::Balanced, Preset::Accurate}) {
    if (name == to_string(preset)) return preset;
  }
  throw OptionError("preset is '" + name + "', but must be fast, balanced or accurate");
}

Backend parse_backend(const std::string& name) {
  for (const Backend backend : {Backend::Auto, Backend::Cpu, Backend::Cuda}) {
    if (name == to_string(backend)) return backend;
  }
  throw OptionError("backend is '" + name + "', but must be auto, cpu or cuda");
}

}  // namespace cstereo
