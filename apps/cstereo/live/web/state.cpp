#include "apps/cstereo/live/web/state.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "apps/cstereo/live/statistics.h"
#include "cstereo/verdict.h"
#include "lib/base/strings.h"

namespace cstereo {
namespace web {
namespace {

using Texts = std::vector<std::string>;

constexpr double kDegreesPerRadian = 180 / M_PI;

std::string json(const std::string& text) {
  std::string result = "\"";
  for (const char c : text) {
    char escaped[8] = {c};
    if (c == '"' || c == '\\' || text::is_control(c)) {
      std::snprintf(escaped, sizeof escaped, "\\u%04x", static_cast<unsigned char>(c));
    }
    result += escaped;
  }
  return result + "\"";
}

std::string json(Texts texts) {
  for (std::string& text : texts) text = json(text);
  return "[" + text::join(texts, ",") + "]";
}

// The values are JSON already.
std::string object(const std::vector<std::pair<std::string, std::string>>& members) {
  Texts texts;
  for (const auto& member : members) texts.push_back(json(member.first) + ":" + member.second);
  return "{" + text::join(texts, ",") + "}";
}

std::string distance_at(const Frame& frame, double x, double y) {
  const auto pixel = [](double place, int side) {
    return static_cast<int>(std::min(std::max(place * side, 0.0), side - 1.0));
  };
  return display::distance_at(frame, pixel(x, frame.disparity.width),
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
         ", roll " + degrees(ground.roll_rad);
}

std::string correction_of(const Correction& correction) {
  if (correction.rows_px == 0) return "";
  return "self-calibration corrects " + text::fixed(correction.rows_px, 1) + " px";
}

}  // namespace

std::string controls_json() {
  Texts rows;
  for (const OptionRow& row : option_table()) {
    if (!has_control(row)) continue;
    // A checkbox has no third state, such as auto.
    const bool toggle = row.type == OptionRow::Type::Toggle, third = toggle && !row.word.empty();
    rows.push_back(
        object({{"name", json(row.name)},
                {"help", json(row.help)},
                {"range", json(row.range)},
                {"choices", json(third ? Texts{row.word, "true", "false"} : row.choices)},
                {"toggle", toggle && !third ? "true" : "false"},
                {"of_matcher", row.of_matcher ? "true" : "false"}}));
  }
  return object({{"controls", "[" + text::join(rows, ",") + "]"}});
}

std::string state_json(const Shown& shown, const Options& options, double x, double y,
                       std::uint64_t pictures_encoded) {
  std::vector<std::pair<std::string, std::string>> settings;
  for (const OptionRow& row : option_table()) {
    if (has_control(row)) settings.emplace_back(row.name, json(row.get(options)));
  }
  const Frame& frame = shown.frame;
  const bool current = shown.serial > 0 && shown.silent_s == 0;
  const Verdict verdict = current ? verdict_on(frame) : verdict_while_waiting(shown.silent_s);
  const bool sound = current && verdict.level != Verdict::Level::Fault;
  return object({{"serial", std::to_string(shown.serial)},
                 {"statistics", json(shown.statistics)},
                 {"health", json(to_string(verdict.level))},
                 {"verdict", json(verdict.text)},
                 {"fault", json(sound ? "" : verdict.text)},
                 {"distance", json(sound ? distance_at(frame, x, y) : "")},
                 {"ground", json(sound ? ground_of(frame.ground) : "")},
                 {"correction", json(correction_of(frame.correction))},
                 {"pictures_encoded", std::to_string(pictures_encoded)},
                 {"settings", object(settings)}});
}

}  // namespace web
}  // namespace cstereo
