// Strings, and the numbers in them whatever the locale. It is all inline, so that core can use it.
#pragma once

#include <algorithm>
#include <climits>
#include <cmath>
#include <iomanip>
#include <locale>
#include <sstream>
#include <string>
#include <vector>

namespace cstereo {
namespace text {

inline bool is_control(char c) {
  return static_cast<unsigned char>(c) < ' ';
}

/// The runs of `text` between any of `separators`, none of them empty.
inline std::vector<std::string> split(const std::string& text, const char* separators) {
  std::vector<std::string> parts;
  std::size_t end = 0;
  for (std::size_t at; (at = text.find_first_not_of(separators, end)) != std::string::npos;) {
    end = text.find_first_of(separators, at);
    parts.push_back(text.substr(at, end - at));
  }
  return parts;
}

inline std::string join(const std::vector<std::string>& parts, const std::string& separator) {
  std::string out;
  for (std::size_t i = 0; i < parts.size(); ++i) out.append(i ? separator : "").append(parts[i]);
  return out;
}

inline std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t\n");
  if (first == std::string::npos) return "";
  return text.substr(first, text.find_last_not_of(" \t\n") - first + 1);
}

inline std::string lower_case(std::string text) {
  for (char& c : text) c = std::tolower(c, std::locale::classic());
  return text;
}

inline bool starts_with(const std::string& text, const std::string& prefix) {
  return text.compare(0, prefix.size(), prefix) == 0;
}

/// False unless the whole text is one finite number.
inline bool parse_number(const std::string& text, double& number) {
  std::istringstream stream(trimmed(text));
  stream.imbue(std::locale::classic());
  return stream >> number && stream.eof() && std::isfinite(number);
}

/// The same for a whole number that an int holds, which may be written as "64.0".
inline bool parse_integer(const std::string& text, int& whole) {
  double number = 0;
  if (!parse_number(text, number) || std::fabs(number) > INT_MAX) return false;
  whole = static_cast<int>(number);
  return whole == number;
}

/// True, yes, on or 1, and their opposites, in any case. False for any other text.
inline bool parse_boolean(const std::string& text, bool& value) {
  const std::string word = lower_case(trimmed(text));
  double number = -1;
  if (!parse_number(word, number)) number = -1;
  value = word == "true" || word == "yes" || word == "on" || number == 1;
  return value || word == "false" || word == "no" || word == "off" || number == 0;
}

/// "a, b or c".
inline std::string alternatives(const std::vector<std::string>& words) {
  return join({words.begin(), words.end() - 1}, ", ") + " or " + words.back();
}

/// A number to this many significant digits.
inline std::string rounded(double number, int digits = 4) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  stream.precision(digits);
  stream << (number == 0 ? 0.0 : number);  // Never "-0".
  return stream.str();
}

/// A number to this many decimals.
inline std::string fixed(double number, int decimals) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  stream << std::fixed << std::setprecision(decimals) << number;
  return stream.str();
}

/// The shortest text that reads back as the same number, and that YAML 1.1 takes for one.
inline std::string exact(double number) {
  std::string text;
  for (int digits = 15; digits <= 17; ++digits) {
    text = rounded(number, digits);
    double again = 0;
    if (parse_number(text, again) && again == number) break;
  }
  const std::size_t exponent = text.find('e');
  if (exponent != std::string::npos && text.find('.') == std::string::npos) {
    text.insert(exponent, ".0");
  }
  return text;
}

/// A user's text for a message: shortened, and without control characters.
inline std::string printable(const std::string& text, std::size_t max_bytes = 40) {
  std::size_t size = std::min(text.size(), max_bytes);
  while (size > 0 && (text[size] & 0xc0) == 0x80) --size;  // Never within a UTF-8 character.
  std::string shown = text.substr(0, size);
  std::replace_if(shown.begin(), shown.end(), is_control, ' ');
  return size < text.size() ? shown + "..." : shown;
}

/// The same in quotes.
inline std::string quoted(const std::string& text) {
  return "'" + printable(text) + "'";
}

}  // namespace text
}  // namespace cstereo
