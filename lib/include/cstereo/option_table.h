// The one table of options. Flags, settings files, element properties, ROS parameters and Python's
// keywords are all made from its rows, and a front end of your own can be too.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cstereo/api.h"
#include "cstereo/options.h"

namespace cstereo {

/// One field of Options. Its value is read and written as text, in a settings file's spelling.
struct OptionRow {
  enum class Type {
    Toggle,     ///< "true" or "false", or its `word` if it has one.
    Integer,    ///< "64".
    Real,       ///< "0.5".
    Choice,     ///< One of `choices`.
    Rectangle,  ///< "[x, y, width, height]".
    File,       ///< A path, or "" for none.
  };

  std::string name;  ///< The field's, and the key in files, ROS and Python: "min_disparity".
  std::string flag;  ///< On the command line and in GStreamer: "min-disparity".
  Type type = Type::Integer;
  std::string help;
  std::string range;                 ///< In words: "1 to 512".
  std::vector<std::string> choices;  ///< In the order of the enumeration.

  /// "auto", "preset" or "all", if such a word may stand for a value; and that value, of an
  /// Integer.
  std::string word;
  int word_value = 0;

  bool of_matcher = true;       ///< False if only a Pipeline heeds it.
  bool changes_results = true;  ///< False if every value gives the same bytes.

  /// The default is get(Options()).
  std::function<std::string(const Options&)> get;

  /// Throws OptionError for a text that is not of this type. The range is left to validate().
  std::function<void(Options&, const std::string&)> set;

  /// Throws OptionError for a value outside the range. validate() calls this for every row.
  std::function<void(const Options&)> check;
};

/// Any thread may call these. The rows live as long as the program.
CSTEREO_API const std::vector<OptionRow>& option_table();

/// Throws OptionError, listing the names, if there is no such row.
CSTEREO_API const OptionRow& option_row(const std::string& name);

}  // namespace cstereo
