#include "cstereo/config.h"

#include "cstereo/option_table.h"
#include "lib/io/files.h"
#include "lib/io/text.h"

namespace cstereo {
namespace {

constexpr const char* kVersionKey = "cstereo_settings";
constexpr const char* kCorrectRowsKey = "correct_rows";
constexpr const char* kPastHolesKey = "scan_past_holes";  // An earlier setting, now always on.
constexpr int kVersion = 1;
constexpr std::size_t kLongestMessage = 2000;  // Room for the list of every key.

// Before any other key, since a newer file may have keys that we lack.
void check_version(const YAML::Node& value) {
  int version = 0;
  if (text::parse_integer(value.Scalar(), version) && version == kVersion) return;
  const std::string ours = std::to_string(kVersion), is = std::string(kVersionKey) + " is ";
  throw OptionError(version > kVersion
                        ? is + value.Scalar() +
                              ": the file needs a newer cstereo; this one reads version " + ours
                        : is + text::quoted(value.Scalar()) + ", but must be " + ours);
}

// A rectangle may be a list. One that holds anything but single values is left for its row to
// refuse.
std::string text_of(const YAML::Node& value, const OptionRow& row) {
  if (!value.IsMap() && !value.IsSequence()) return value.Scalar();
  if (row.type != OptionRow::Type::Rectangle)
    throw OptionError(row.name + " must be a single value");
  if (value.IsMap()) return "";
  std::string list;
  for (const YAML::Node& entry : value)
    list += entry.Scalar().empty() ? "?," : entry.Scalar() + ",";
  return list;
}

// Earlier releases wrote this key. If it is true the rows were corrected, whatever self_calibrate
// said.
bool asks_for_correction(const YAML::Node& value) {
  bool on = false;
  if (YAML::convert<bool>::decode(value, on)) return on;
  throw OptionError(std::string(kCorrectRowsKey) + " must be true or false");
}

// A name may hold any of YAML's marks. In single quotes only the quote itself is special.
std::string spelt(const OptionRow& row, const std::string& value) {
  if (row.type != OptionRow::Type::File) return value;
  std::string quoted = "'";
  for (const char c : value) quoted.append(c == '\'' ? 2 : 1, c);
  return quoted + "'";
}

}  // namespace

Options load_options(const std::string& path, Options base) {
  const YAML::Node root = text::parse_yaml(text::read_text(path), path);
  std::map<std::string, int> lines;
  for (const auto& entry : root) lines[entry.first.Scalar()] = text::line_of(entry.first);
  std::string key = kVersionKey;
  try {
    if (root[key]) check_version(root[key]);
    for (const auto& entry : root) {
      key = entry.first.Scalar();
      if (key == kVersionKey || key == kCorrectRowsKey || key == kPastHolesKey) continue;
      option_row(key).set(base, text_of(entry.second, option_row(key)));
    }
    key = kCorrectRowsKey;
    if (root[key] && asks_for_correction(root[key])) base.self_calibrate = Switch::On;
    key.clear();
    validate(base);
  } catch (const OptionError& error) {
    const std::string message = error.what();  // One of validate()'s opens with the key.
    text::fail_at(path, lines[key.empty() ? message.substr(0, message.find_first_of(" .")) : key],
                  message, kLongestMessage);
  }
  return base;
}

std::string encode_options(const Options& options) {
  validate(options);
  std::string text = std::string(kVersionKey) + ": " + std::to_string(kVersion) + "\n";
  for (const OptionRow& row : option_table()) {
    text += row.name + ": " + spelt(row, row.get(options)) + "\n";
  }
  return text;
}

void save_options(const std::string& path, const Options& options) {
  const std::string text = encode_options(options);
  support::write_file(path, text.data(), text.size());
}

}  // namespace cstereo
