#include "apps/web/state.h"

#include <algorithm>
#include <cmath>

#include "apps/web/json.h"
#include "cstereo/verdict.h"
#include "lib/base/strings.h"
#include "lib/matcher/plan.h"
#include "lib/view/distance_text.h"

namespace cstereo {
namespace web {
namespace {

constexpr double kDegreesPerRadian = 180 / M_PI;

std::string distance_at(const Frame& frame, double x, double y) {
  if (frame.disparity.empty()) return "";
  const auto pixel = [](double place, int side) {
    return static_cast<int>(std::min(std::max(place * side, 0.0), side - 1.0));
  };
  return view::distance_at(frame, pixel(x, frame.disparity.width),
                           pixel(y, frame.disparity.height));
}

// Adding zero turns -0 into 0.
std::string degrees(double angle_rad) {
  return text::fixed(std::round(10 * angle_rad * kDegreesPerRadian) / 10 + 0.0, 1) + "°";
}

std::string ground_of(const Ground& ground) {
  if (ground.state == Ground::State::NotAsked) return "";
  if (!ground.known()) return "no ground in view";
  return "camera " + text::fixed(ground.height_m, 2) + " m high, tilt " + degrees(ground.tilt_rad) +
         ", roll " + degrees(ground.roll_rad) +
         (ground.state == Ground::State::Remembered ? " (as last seen)" : "");
}

std::string correction_of(const Correction& correction) {
  if (correction.rows_px == 0) return "";
  return "self-calibration corrects " + text::fixed(correction.rows_px, 1) + " px";
}

// A viewer who looks at the cloud makes the pipeline seek the ground. It is no fault if there is
// none, and the page has a figure of its own for that.
Verdict verdict_of(Frame frame) {
  if (!frame.options.show_scan) frame.ground = Ground();
  return verdict_on(frame);
}

// A checkbox has no third state, such as auto.
std::string control_json(const OptionRow* row) {
  const bool toggle = row->type == OptionRow::Type::Toggle, third = toggle && !row->word.empty();
  const std::vector<std::string> states = {row->word, "true", "false"};
  return json::object({{"name", json::string(row->name)},
                       {"help", json::string(row->help)},
                       {"range", json::string(row->range)},
                       {"default", json::string(row->get(Options()))},
                       {"choices", json::array(third ? states : row->choices, json::string)},
                       {"toggle", json::boolean(toggle && !third)},
                       {"of_matcher", json::boolean(row->of_matcher)}});
}

std::string settings_json(const Options& options) {
  json::Members settings;
  for (const OptionRow& row : option_table()) {
    if (has_control(row)) settings.emplace_back(row.name, json::string(row.get(options)));
  }
  return json::object(settings);
}

}  // namespace

std::string controls_json() {
  std::vector<const OptionRow*> rows;
  for (const OptionRow& row : option_table()) {
    if (has_control(row)) rows.push_back(&row);
  }
  return json::object({{"controls", json::array(rows, control_json)}});
}

std::string state_json(const Shown& shown, double x, double y, std::uint64_t pictures_encoded) {
  const Frame& frame = shown.frame;
  const Verdict verdict =
      shown.current() ? verdict_of(frame) : verdict_while_waiting(shown.silent_s);
  const bool sound = shown.current() && verdict.level != Verdict::Level::Fault;
  const Options in_force = shown.serial > 0 ? resolve_preset(frame.options) : shown.options;
  return json::object({{"serial", std::to_string(shown.serial)},
                       {"statistics", json::string(shown.statistics)},
                       {"health", json::string(to_string(verdict.level))},
                       {"verdict", json::string(verdict.text)},
                       {"fault", json::string(sound ? "" : verdict.text)},
                       {"distance", json::string(sound ? distance_at(frame, x, y) : "")},
                       {"ground", json::string(sound ? ground_of(frame.ground) : "")},
                       {"correction", json::string(correction_of(frame.correction))},
                       {"pictures_encoded", std::to_string(pictures_encoded)},
                       {"settings", settings_json(shown.options)},
                       {"in_force", settings_json(in_force)}});
}

}  // namespace web
}  // namespace cstereo
