#include "apps/cstereo/matcher_flags.h"

#ifndef CSTEREO_CORE_ONLY
#include "cstereo/config.h"
#include "lib/support/files.h"
#endif

namespace cstereo {
namespace app {

#ifndef CSTEREO_CORE_ONLY
namespace {

// An image, a calibration or a recording is never replaced, nor is the name of an output taken.
void require_settings_path(const std::string& path) {
  const std::string extension = support::extension_of(path);
  if (extension != ".yaml" && extension != ".yml") {
    throw UsageError("--save-config is " + path + ", but must end in .yaml or .yml");
  }
  if (!support::has_content(path)) return;
  try {
    load_options(path);
  } catch (const Error&) {
    throw UsageError("cannot write " + path + ": it exists, and is not a settings file");
  }
}

}  // namespace
#endif

MatcherFlags::MatcherFlags(CommandLine& line) {
  using Change = std::function<void(Options&, const std::string&)>;
  const auto add = [&](const std::string& name, const char* value, const std::string& help,
                       const Change& change) {
    line.add(name, value, help, [this, change](const std::string& text) {
      changes_.emplace_back([change, text](Options& options) { change(options, text); });
    });
  };
  const auto number = [&](const char* name, int Options::*field, const char* help) {
    add(name, "N", help, [=](Options& options, const std::string& text) {
      options.*field = parse_int(std::string("--") + name, text);
    });
  };
  // Both ways, so that a flag can override a settings file.
  const auto toggle = [&](const std::string& name, bool Options::*field, const std::string& on,
                          const std::string& off) {
    for (const bool value : {true, false}) {
      add(value ? name : "no-" + name, "",
          (value ? on : off) + (value == Options().*field ? " (the default)" : ""),
          [=](Options& options, const std::string&) { options.*field = value; });
    }
  };

  number("disparities", &Options::disparities, "how many to search, 1 to 512 (128)");
  number("min-disparity", &Options::min_disparity, "the first of them; may be negative (0)");
  add("preset", "NAME", "fast, balanced or accurate (balanced)",
      [](Options& options, const std::string& text) { options.preset = parse_preset(text); });
  add("backend", "NAME", "auto, cpu or cuda (auto)",
      [](Options& options, const std::string& text) { options.backend = parse_backend(text); });
  number("threads", &Options::threads, "CPU threads (one for each core)");
  add("roi", "X,Y,W,H", "match only this part of the left image",
      [](Options& options, const std::string& text) {
        const std::vector<int> n = parse_ints("--roi", text, "X,Y,W,H", ',');
        options.roi = Rect(n[0], n[1], n[2], n[3]);
      });
  number("input-bits", &Options::input_bits, "bits in use in 16-bit images (detected)");
  number("paths", &Options::paths, "aggregation paths, 4 or 8 (the preset's)");
  number("p1", &Options::p1, "penalty for a step of one disparity (the preset's)");
  number("p2", &Options::p2, "penalty for a larger step, up to 255 (the preset's)");
  number("uniqueness", &Options::uniqueness_percent, "margin over the runner-up, % (the preset's)");
  number("speckle-size", &Options::speckle_size, "remove smaller islands; 0: off (the preset's)");
  number("min-confidence", &Options::min_confidence, "drop less confident pixels, 0 to 255 (0)");
  toggle("subpixel", &Options::subpixel, "refine to 1/16 px", "whole pixels only");
  toggle("left-right-check", &Options::left_right_check, "drop occluded pixels", "keep them");
  toggle("median", &Options::median, "smooth the map", "leave it unsmoothed");
  toggle("fill-holes", &Options::fill_holes, "give holes the background's disparity",
         "leave them invalid");
  toggle("temporal", &Options::temporal, "for video: steady the map over time",
         "match each pair alone");
#ifndef CSTEREO_CORE_ONLY
  line.add("config", "FILE", "read these settings from a YAML file; flags override it",
           [this](const std::string& path) {
             if (!config_.empty()) throw UsageError("--config is given twice");
             config_ = path;
           });
  line.add("save-config", "FILE", "write the settings in force to a YAML file", &saved_config_);
#endif
}

Options MatcherFlags::options(Options base) const {
#ifndef CSTEREO_CORE_ONLY
  if (!config_.empty()) base = load_options(config_, base);
#endif
  for (const auto& change : changes_) change(base);
  validate(base);
  return base;
}

void MatcherFlags::save_config() const {
#ifndef CSTEREO_CORE_ONLY
  if (saved_config_.empty()) return;
  require_settings_path(saved_config_);
  save_options(saved_config_, options());
#endif
}

Matcher make_matcher(const Options& options) {
  Matcher matcher(options);
  if (!matcher.fallback_reason().empty()) {
    report("matching on the CPU: " + matcher.fallback_reason());
  }
  return matcher;
}

}  // namespace app
}  // namespace cstereo
