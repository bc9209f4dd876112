#include "calibration/files/fields.h"

#include <glib.h>

#include <memory>
#include <set>

#include "calibration/hints.h"

namespace cstereo {
namespace calibration {
namespace {

std::vector<std::string> words_of(const Field& field) {
  return text::split(field.text, " \t\n,;[]");
}

// 640 is 640.0.
bool same_value(const Field& a, const Field& b) {
  return words_of(a) == words_of(b) || a.numbers() == b.numbers();
}

// "left" for "left_camera" and "1" for "CameraParameters1"; nothing for "left_to_right".
std::string mark_in(const std::string& parent) {
  const std::string name = plain_name(parent);
  const bool left = name.find("left") != std::string::npos,
             right = name.find("right") != std::string::npos;
  if (left != right) return left ? "left" : "right";
  std::vector<std::string> groups;
  return matches(name, "^(?:cam|intrinsic)?(?:coef)?([0-9lr])(?:coef|intrinsic)?$", &groups)
             ? groups[0]
             : "";
}

}  // namespace

std::string plain_name(const std::string& name) {
  static const char* const kShort[][2] = {
      {"camera", "cam"},       {"image", "img"},         {"matrix", "mat"},
      {"mtx", "mat"},          {"vector", "vec"},        {"distortion", "dist"},
      {"rotation", "rot"},     {"translation", "trans"}, {"intrinsics", "intrinsic"},
      {"coefficient", "coef"}, {"coeff", "coef"},        {"parameter", "coef"},
      {"param", "coef"},       {"coefs", "coef"}};
  std::string plain = text::join(text::split(text::lower_case(name), " _-./"), "");
  for (const auto& word : kShort) {
    if (plain.find(word[0]) != std::string::npos) plain = text::replaced(plain, word[0], word[1]);
  }
  return plain;
}

bool matches(const std::string& text, const char* pattern, std::vector<std::string>* groups) {
  // The patterns are few and constant, and some are tried on every key.
  thread_local std::map<std::string, std::shared_ptr<GRegex>> compiled;
  std::shared_ptr<GRegex>& regex = compiled[pattern];
  const auto flags = GRegexCompileFlags(G_REGEX_MULTILINE | G_REGEX_CASELESS | G_REGEX_RAW);
  if (!regex) regex.reset(g_regex_new(pattern, flags, GRegexMatchFlags(), nullptr), g_regex_unref);
  GMatchInfo* info = nullptr;
  const bool found = g_regex_match(regex.get(), text.c_str(), GRegexMatchFlags(), &info);
  const std::unique_ptr<GMatchInfo, void (*)(GMatchInfo*)> owner(info, g_match_info_free);
  for (int i = 1, first = 0, end = 0;
       found && groups && g_match_info_fetch_pos(info, i, &first, &end); ++i) {
    groups->push_back(first < 0 ? "" : text.substr(first, end - first));
  }
  return found;
}

bool Field::is_one_of(const std::string& names) const {
  const std::vector<std::string> all = text::split(names, " ");
  return text.size() < kLongestKey && std::count(all.begin(), all.end(), plain_name(text)) > 0;
}

std::vector<double> Field::numbers(std::size_t count) const {
  // OpenCV's base64 opens with the element type, padded to 24 bytes with spaces: "ICAg" is three.
  if (text.find("ICAgICAg") != std::string::npos) {
    fail("is in base64; save the file without cv::FileStorage::BASE64");
  }
  if (text == kPickled) fail("is a pickled Python object; save it as an array of numbers");
  std::vector<double> all;
  for (const std::string& word : words_of(*this)) {
    all.push_back(0);
    if (text::parse_number(word, all.back())) continue;
    fail("holds " + text::quoted(word) + ", which is not a number");
  }
  if (count == 0 || all.size() == count) return all;
  fail("has " + std::to_string(all.size()) + " numbers, but needs " + std::to_string(count));
}

double Field::number() const {
  double value = 0;
  if (!text::parse_number(text, value)) refuse("a number, such as 0.5");
  return value;
}

int Field::integer() const {
  int value = 0;
  if (!text::parse_integer(text, value)) refuse("a whole number");
  return value;
}

void Field::fail(const std::string& problem) const {
  text::fail_at(path, line, key + " " + problem);
}

void Field::refuse(const std::string& allowed) const {
  fail("is " + text::quoted(text) + ", but must be " + allowed);
}

void Fields::add(const std::string& key, const std::string& text, int line) {
  if (key.size() > kLongestKey) return;
  by_name.emplace(plain_name(key), Field{path, key, text::trimmed(text), line});
}

Field Fields::find(const std::string& names) const {
  Field found = {};
  std::string first_name;
  for (const std::string& name : text::split(names, " ")) {
    const auto range = by_name.equal_range(plain_name(name));
    for (auto entry = range.first; entry != range.second; ++entry) {
      const Field& other = entry->second;
      if (!found) first_name = name;
      if (!found) found = other;
      // Of two names for one thing in one file, such as R and rvec, the first is taken.
      const bool rival = other.path != found.path || other.key == found.key ||
                         (other.key.find('.') != std::string::npos && name == first_name);
      if (!rival || same_value(found, other)) continue;
      found.fail(
          "is given twice: " + other.key + " in " + other.path + " has another value" +
          (other.key == found.key ? "" : "; " + spelt(hint::kKeys) + " can name the one to use"));
    }
  }
  return found;
}

Field Fields::at(const std::string& names) const {
  if (!find(names)) fail("has no " + names.substr(0, names.find(' ')));
  return find(names);
}

Field Fields::find_array(const std::string& names) const {
  std::string arrays;
  for (const std::string& name : text::split(names, " ")) {
    const auto entry = by_name.find(plain_name(name));
    double number = 0;
    if (entry != by_name.end() && !text::parse_number(entry->second.text, number))
      arrays += name + " ";
  }
  return find(arrays);
}

Fields Fields::marked(const std::string& marks) const {
  Fields part(path, marks.substr(0, marks.find(' ')));
  for (const std::string& spelling : text::split(marks, " ")) {
    const std::string mark = plain_name(spelling);
    for (const auto& entry : by_name) {
      const std::string& name = entry.first;
      if (name.size() <= mark.size()) continue;
      const std::size_t rest = name.size() - mark.size();
      if (name.substr(rest) == mark) part.by_name.emplace(name.substr(0, rest), entry.second);
      if (text::starts_with(name, mark))
        part.by_name.emplace(name.substr(mark.size()), entry.second);
    }
  }
  return part;
}

Fields Fields::unnested() const {
  // What these hold has the same names as the rig's parts.
  const char* const other =
      "board|pattern|chess|checker|aruco|target|roi|rectif|imu|lidar|error|std|view|"
      "new|optimal|initial|request|mono|world|display|window|output";
  std::map<std::size_t, std::multimap<std::string, Field>> by_depth;
  for (const auto& entry : by_name) {
    const std::vector<std::string> parts = text::split(entry.second.key, ".");
    if (parts.size() < 2 || matches(text::join({parts.begin(), parts.end() - 1}, "."), other))
      continue;
    std::string mark;
    for (auto part = parts.begin(); part + 1 != parts.end(); ++part) {
      if (!mark_in(*part).empty()) mark = mark_in(*part);
    }
    const std::string& parent = parts[parts.size() - 2];
    auto& names = by_depth[parts.size()];
    names.emplace(plain_name(mark + parts.back()), entry.second);
    if (mark_in(parent).empty())
      names.emplace(plain_name(mark + parent + parts.back()), entry.second);
  }
  Fields all = *this;
  for (auto& level : by_depth) {  // The outer of two fields keeps the name.
    for (const auto& entry : all.by_name) level.second.erase(entry.first);
    all.by_name.insert(level.second.begin(), level.second.end());
  }
  return all;
}

// Arrays are what is sought, and a file may have any number of other entries.
std::string Fields::keys() const {
  constexpr std::size_t kLongestList = 200;
  std::set<std::pair<bool, std::string>> sorted;
  for (const auto& entry : by_name) {
    const std::size_t count = words_of(entry.second).size();
    sorted.emplace(count < 2 || count > 16, entry.second.key);
  }
  std::vector<std::string> names;
  names.reserve(sorted.size());
  for (const auto& key : sorted) names.push_back(key.second);
  return names.empty() ? "none" : text::printable(text::join(names, ", "), kLongestList);
}

void Fields::fail(const std::string& problem) const {
  text::fail_at(path, 0, owner + " " + problem);
}

}  // namespace calibration
}  // namespace cstereo
