// How errors and notices name a setting, so that they use the name that their reader would type.
#pragma once

#include <string>

#include "cstereo/api.h"

namespace cstereo {

enum class Spelling {
  Field,     ///< min_disparity and hints.baseline_m, as in C++. This is the default.
  Keyword,   ///< min_disparity and baseline_m, as in Python.
  Property,  ///< min-disparity and baseline, as in GStreamer.
  Flag,      ///< --min-disparity and --baseline.
};

/// For a front end to call as it starts. It holds on every thread. The GStreamer element and the
/// Python package have their own copies of the library, so they do not change their host's.
CSTEREO_API void set_spelling(Spelling spelling);

/// The names of a setting that is not in option_table(). `flag` has no leading dashes.
struct SettingNames {
  const char *field, *keyword, *flag;
};

/// A setting's name for a message, with the value to give it if there is one: "min_disparity=4" or
/// "--min-disparity 4". `option` is the name of a row of option_table(), or this throws
/// OptionError.
CSTEREO_API std::string spelt(const std::string& option, const std::string& value = "");
CSTEREO_API std::string spelt(const SettingNames& names, const std::string& value = "");

}  // namespace cstereo
