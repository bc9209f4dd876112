// Writes JSON. Each function returns the text of a value, and takes such texts as its members.
#pragma once

#include <cmath>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "lib/base/strings.h"

namespace cstereo {
namespace web {
namespace json {

using Members = std::vector<std::pair<std::string, std::string>>;

inline std::string string(const std::string& text) {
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

inline std::string boolean(bool value) {
  return value ? "true" : "false";
}

/// JSON has only finite numbers. The others are the strings that JavaScript's Number() reads.
inline std::string number(double value) {
  if (std::isfinite(value)) return text::fixed(value, 6);
  return string(std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
}

/// `write` is one of the functions above.
template <typename Values, typename Write>
std::string array(const Values& values, Write write) {
  std::vector<std::string> texts;
  texts.reserve(values.size());
  for (const auto& value : values) texts.push_back(write(value));
  return "[" + text::join(texts, ",") + "]";
}

inline std::string object(const Members& members) {
  std::vector<std::string> texts;
  for (const auto& member : members) texts.push_back(string(member.first) + ":" + member.second);
  return "{" + text::join(texts, ",") + "}";
}

}  // namespace json
}  // namespace web
}  // namespace cstereo
