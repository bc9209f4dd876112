#include "cstereo/verdict.h"

#include "lib/base/strings.h"

namespace cstereo {

using Level = Verdict::Level;

const char* to_string(Level level) {
  const char* const kNames[] = {"good", "unchecked", "warning", "fault"};
  return kNames[static_cast<int>(level)];
}

Verdict verdict_on(const Frame& frame) {
  if (!frame.camera_fault.empty()) return {Level::Fault, frame.camera_fault};

  std::vector<std::string> warnings;
  if (frame.health) {
    for (const HealthWarning& warning : frame.health->warnings) warnings.push_back(warning.text);
  }
  if (frame.ground.state == Ground::State::Missing) {
    warnings.emplace_back("the ground is not in view, so no beam is clear");
  }
  if (!warnings.empty()) return {Level::Warning, text::join(warnings, "; ")};

  if (!frame.options.health_check) return {Level::Unchecked, "working, but not checked"};
  if (!frame.health) return {Level::Unchecked, "working, but not checked yet"};
  if (frame.health->evidence != Health::Evidence::Enough) {
    return {Level::Unchecked, "working, but with too little texture to check"};
  }
  return {Level::Good, "working"};
}

Verdict verdict_while_waiting(double silent_s) {
  if (silent_s > 0) return {Level::Fault, "no pair for " + text::fixed(silent_s, 0) + " s"};
  return {Level::Warning, "waiting for the first pair"};
}

}  // namespace cstereo
