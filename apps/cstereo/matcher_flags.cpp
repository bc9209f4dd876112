#include "apps/cstereo/matcher_flags.h"

namespace cstereo {
namespace app {

MatcherFlags::MatcherFlags(CommandLine& line) {
  using Change = std::function<void(Options&, const std::string&)>;
  const auto add = [&](const char* name, const char* value, const char* help,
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
  const auto toggle = [&](const char* name, bool Options::*field, bool value, const char* help) {
    add(name, "", help, [=](Options& options, const std::string&) { options.*field = value; });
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
  toggle("no-subpixel", &Options::subpixel, false, "whole pixels only");
  toggle("no-left-right-check", &Options::left_right_check, false, "keep occluded pixels");
  toggle("no-median", &Options::median, false, "leave the map unsmoothed");
  toggle("fill-holes", &Options::fill_holes, true, "give holes the background's disparity");
  toggle("temporal", &Options::temporal, true, "for video: steady the map over time");
}

Options MatcherFlags::options(Options base) const {
  for (const auto& change : changes_) change(base);
  validate(base);
  return base;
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
