#include <atomic>

#include "cstereo/option_table.h"
#include "cstereo/spelling.h"

namespace cstereo {
namespace {

std::atomic<Spelling> in_force{Spelling::Field};

}  // namespace

void set_spelling(Spelling spelling) {
  in_force = spelling;
}

std::string spelt(const std::string& option, const std::string& value) {
  const OptionRow& row = option_row(option);
  return spelt(SettingNames{row.name.c_str(), row.name.c_str(), row.flag.c_str()}, value);
}

std::string spelt(const SettingNames& names, const std::string& value) {
  const Spelling spelling = in_force;
  if (spelling == Spelling::Flag) {
    return std::string("--") + names.flag + (value.empty() ? "" : " " + value);
  }
  const char* name = spelling == Spelling::Field     ? names.field
                     : spelling == Spelling::Keyword ? names.keyword
                                                     : names.flag;
  if (value.empty()) return name;
  const char* quote = value.find('=') == std::string::npos ? "" : "\"";
  return std::string(name) + "=" + quote + value + quote;
}

}  // namespace cstereo
