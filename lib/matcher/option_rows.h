// The types of option: how each is read, written and checked.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "cstereo/error.h"
#include "cstereo/option_table.h"
#include "lib/base/strings.h"
#include "lib/matcher/disparity_limit.h"

namespace cstereo {

[[noreturn]] inline void refuse(const std::string& name, double value, const std::string& allowed) {
  throw OptionError(name + " is " + text::exact(value) + ", but must be " + allowed);
}

[[noreturn]] inline void refuse(const std::string& name, const std::string& typed,
                                const std::string& allowed) {
  throw OptionError(name + " is " + (typed.empty() ? "empty" : text::quoted(typed)) +
                    ", but must be " + allowed);
}

inline void require_within(const std::string& name, double value, double low, double high) {
  if (value >= low && value <= high) return;
  refuse(name, value, text::exact(low) + " to " + text::exact(high));
}

/// Builds a row: a name, then a type, then what else applies. The functions that it makes hold
/// copies of what they need, since the row is copied into the table.
class Row : public OptionRow {
 public:
  Row(const char* key, const char* meaning) {
    flag = name = key;
    std::replace(flag.begin(), flag.end(), '_', '-');
    help = meaning;
    check = [](const Options&) {};
  }

  Row& toggle(bool Options::*field) {
    const std::string key = name;
    get = [=](const Options& options) { return options.*field ? "true" : "false"; };
    set = [=](Options& options, const std::string& typed) {
      if (!text::parse_boolean(typed, options.*field)) refuse(key, typed, "true or false");
    };
    return typed_as(Type::Toggle, "true or false");
  }

  Row& toggle(Switch Options::*field) {
    choice(field, {"auto", "false", "true"});
    const std::string key = name;
    set = [=](Options& options, const std::string& typed) {
      bool on = false;
      const bool is_auto = word_of(typed) == "auto";
      if (!is_auto && !text::parse_boolean(typed, on)) refuse(key, typed, "true, false or auto");
      options.*field = is_auto ? Switch::Auto : on ? Switch::On : Switch::Off;
    };
    choices.clear();
    word = "auto";
    return typed_as(Type::Toggle, "true or false");
  }

  Row& integer(int Options::*field, const std::string& allowed, const decltype(check)& require) {
    const std::string key = name;
    get = [=](const Options& options) { return std::to_string(options.*field); };
    set = [=](Options& options, const std::string& typed) {
      if (!text::parse_integer(typed, options.*field)) refuse(key, typed, "a whole number");
    };
    check = require;
    integer_ = field;
    return typed_as(Type::Integer, allowed);
  }

  Row& integer(int Options::*field, int low, int high) {
    const std::string key = name;
    return integer(field, std::to_string(low) + " to " + std::to_string(high),
                   [=](const Options& options) { require_within(key, options.*field, low, high); });
  }

  /// After integer(): `special` stands for `value`, which may lie outside the range.
  Row& or_word(const std::string& special, int value) {
    const Row plain = *this;
    int Options::*const field = integer_;
    get = [=](const Options& options) {
      return options.*field == value ? special : plain.get(options);
    };
    set = [=](Options& options, const std::string& typed) {
      options.*field = value;
      if (word_of(typed) == special || text::parse_integer(typed, options.*field)) return;
      refuse(plain.name, typed, "a whole number or " + special);
    };
    check = [=](const Options& options) {
      if (options.*field != value) plain.check(options);
    };
    word = special;
    word_value = value;
    return *this;
  }

  Row& real(double Options::*field, double low, double high) {
    const std::string key = name;
    get = [=](const Options& options) { return text::exact(options.*field); };
    set = [=](Options& options, const std::string& typed) {
      if (!text::parse_number(typed, options.*field)) refuse(key, typed, "a number, such as 0.5");
    };
    check = [=](const Options& options) { require_within(key, options.*field, low, high); };
    return typed_as(Type::Real, text::exact(low) + " to " + text::exact(high));
  }

  /// A length that may also be 0, which the help gives a meaning.
  Row& real_or_zero(double Options::*field, double low, double high) {
    real(field, low, high);
    const std::string key = name, allowed = "0, or " + range;
    check = [=](const Options& options) {
      const double value = options.*field;
      if (value != 0 && !(value >= low && value <= high)) refuse(key, value, allowed);
    };
    return typed_as(Type::Real, allowed);
  }

  Row& file(std::string Options::*field) {
    const std::string key = name;
    get = [=](const Options& options) { return options.*field; };
    set = [=](Options& options, const std::string& typed) { options.*field = typed; };
    check = [=](const Options& options) {
      const std::string& path = options.*field;
      if (std::none_of(path.begin(), path.end(), text::is_control)) return;
      refuse(key, path, "a file's name, without control characters");
    };
    return typed_as(Type::File, "a file's name");
  }

  template <typename Enumeration>
  Row& choice(Enumeration Options::*field, const std::vector<std::string>& names) {
    const std::string key = name;
    get = [=](const Options& options) { return names.at(static_cast<int>(options.*field)); };
    set = [=](Options& options, const std::string& typed) {
      const auto found = std::find(names.begin(), names.end(), word_of(typed));
      if (found == names.end()) refuse(key, typed, text::alternatives(names));
      options.*field = static_cast<Enumeration>(found - names.begin());
    };
    check = [=](const Options& options) {
      require_within(key, static_cast<int>(options.*field), 0, names.size() - 1);
    };
    choices = names;
    return typed_as(Type::Choice, text::alternatives(names));
  }

  Row& rectangle(Rect Options::*field) {
    const std::string key = name;
    get = [=](const Options& options) { return text_of(options.*field); };
    set = [=](Options& options, const std::string& typed) {
      if (parse_rectangle(typed, options.*field)) return;
      throw OptionError(key + " must be all, or [x, y, width, height] in whole pixels");
    };
    check = [=](const Options& options) { check_rectangle(key, options.*field); };
    word = "all";
    return typed_as(Type::Rectangle, "[x, y, width, height]");
  }

  Row& with_flag(const char* spelling) {
    flag = spelling;
    return *this;
  }

  Row& of_pipeline() {
    of_matcher = false;
    return *this;
  }

  Row& same_results() {
    changes_results = false;
    return *this;
  }

 private:
  Row& typed_as(Type kind, const std::string& allowed) {
    type = kind;
    range = allowed;
    return *this;
  }

  static std::string word_of(const std::string& typed) {
    return text::lower_case(text::trimmed(typed));
  }

  static std::string text_of(const Rect& area) {
    if (area.width == 0) return "all";
    return "[" + std::to_string(area.x) + ", " + std::to_string(area.y) + ", " +
           std::to_string(area.width) + ", " + std::to_string(area.height) + "]";
  }

  static bool parse_rectangle(const std::string& typed, Rect& area) {
    area = Rect();
    if (word_of(typed) == "all") return true;
    const std::vector<std::string> parts = text::split(typed, "[, ]");
    return parts.size() == 4 && text::parse_integer(parts[0], area.x) &&
           text::parse_integer(parts[1], area.y) && text::parse_integer(parts[2], area.width) &&
           text::parse_integer(parts[3], area.height);
  }

  static void check_rectangle(const std::string& key, const Rect& area) {
    if (area.x == 0 && area.y == 0 && area.width == 0 && area.height == 0) return;
    require_within(key + ".x", area.x, 0, kMaxImageSide - 1);
    require_within(key + ".y", area.y, 0, kMaxImageSide - 1);
    require_within(key + ".width", area.width, 1, kMaxImageSide);
    require_within(key + ".height", area.height, 1, kMaxImageSide);
  }

  int Options::*integer_ = nullptr;
};

}  // namespace cstereo
