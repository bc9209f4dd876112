#include "apps/cstereo/common/command_line.h"

#include <getopt.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "apps/cstereo/common/streams.h"
#include "lib/base/strings.h"

namespace cstereo {
namespace app {
namespace {

constexpr int kFirstCode = 256;  // getopt's codes for long flags lie above every letter.

std::string dashed(const std::string& name) {
  return "--" + name.substr(0, name.find(','));
}

}  // namespace

CommandLine::CommandLine(std::string usage, std::string description)
    : usage_(std::move(usage)), description_(std::move(description)) {}

void CommandLine::add(const std::string& name, const std::string& value, const std::string& help,
                      Setter set) {
  const std::size_t comma = name.find(',');
  const char letter = comma == std::string::npos ? '\0' : name[comma + 1];
  flags_.push_back({name.substr(0, comma), value, help, letter, std::move(set)});
}

void CommandLine::add(const std::string& name, const std::string& value, const std::string& help,
                      std::string* target) {
  add(name, value, help, [=](const std::string& text) { *target = text; });
}

void CommandLine::add(const std::string& name, const std::string& value, const std::string& help,
                      int* target) {
  add(name, value, help, [=](const std::string& text) { *target = parse_int(dashed(name), text); });
}

void CommandLine::add(const std::string& name, const std::string& value, const std::string& help,
                      double* target) {
  add(name, value, help,
      [=](const std::string& text) { *target = parse_real(dashed(name), text); });
}

void CommandLine::add(const std::string& name, const std::string& value, const std::string& help,
                      Strings* target) {
  add(name, value, help, [=](const std::string& text) { target->push_back(text); });
}

void CommandLine::add_switch(const std::string& name, const std::string& help, bool* target) {
  add(name, "", help, [=](const std::string&) { *target = true; });
}

void CommandLine::add_choice(const std::string& name, const Strings& choices,
                             const std::string& help, const std::function<void(int)>& choose) {
  const std::string allowed = text::alternatives(choices);
  add(name, "NAME", allowed + ": " + help, [=](const std::string& typed) {
    const auto found = std::find(choices.begin(), choices.end(), typed);
    if (found != choices.end()) return choose(static_cast<int>(found - choices.begin()));
    throw UsageError(dashed(name) + " is '" + typed + "', but must be " + allowed);
  });
}

Strings CommandLine::parse(const Strings& arguments) const {
  // '-' returns operands in place, and ':' tells a missing value from an unknown flag.
  std::string letters = "-:h";
  std::vector<option> table = {{"help", no_argument, nullptr, 'h'}};
  std::vector<int> codes;
  for (const Flag& flag : flags_) {
    const bool has_value = !flag.value.empty();
    codes.push_back(flag.letter ? flag.letter : kFirstCode + static_cast<int>(codes.size()));
    table.push_back(
        {flag.name.c_str(), has_value ? required_argument : no_argument, nullptr, codes.back()});
    if (flag.letter) letters += std::string(1, flag.letter) + (has_value ? ":" : "");
  }
  table.push_back({});

  std::vector<char*> argv = {const_cast<char*>("cstereo")};
  for (const std::string& word : arguments) argv.push_back(const_cast<char*>(word.c_str()));
  const int argc = static_cast<int>(argv.size());
  argv.push_back(nullptr);

  Strings operands;
  optind = 0;
  for (;;) {
    const std::size_t at = std::max(optind, 1) - 1;
    const int code = getopt_long(argc, argv.data(), letters.c_str(), table.data(), nullptr);
    if (code == -1) break;
    if (code == 1) {
      operands.emplace_back(optarg);
      continue;
    }
    if (code == 'h') {
      print_help();
      throw HelpShown();
    }
    const std::string word = arguments[at].substr(0, arguments[at].find('='));
    if (code == ':') throw UsageError(word + " needs a value");
    const std::size_t index = std::find(codes.begin(), codes.end(), code) - codes.begin();
    // An abbreviation would stop working as soon as another flag began with it.
    if (index == codes.size() || (word[1] == '-' && word != dashed(flags_[index].name))) {
      // Its value is left out: it may be a URL with a password.
      const std::string shown = word == arguments[at] ? word : word + "=...";
      throw UsageError("unknown option " + shown + "; --help lists the options");
    }
    const Flag& flag = flags_[index];
    if (!flag.value.empty() && *optarg == '\0') throw UsageError(word + " needs a value");
    flag.set(flag.value.empty() ? "" : optarg);
  }
  operands.insert(operands.end(), arguments.begin() + (optind - 1), arguments.end());
  return operands;
}

void CommandLine::print_help() const {
  std::printf("usage: cstereo %s\n\n%s\n\n", usage_.c_str(), description_.c_str());
  for (const Flag& flag : flags_) {
    const std::string letter = flag.letter ? std::string{'-', flag.letter, ',', ' '} : "";
    const std::string form = letter + dashed(flag.name) + " " + flag.value;
    std::printf("  %-28s %s\n", form.c_str(), flag.help.c_str());
  }
}

int parse_int(const std::string& flag, const std::string& text) {
  int number = 0;
  if (text::parse_integer(text, number)) return number;
  throw UsageError(flag + " is '" + text + "', but must be a whole number");
}

double parse_real(const std::string& flag, const std::string& text) {
  double number = 0;
  if (text::parse_number(text, number)) return number;
  throw UsageError(flag + " is '" + text + "', but must be a number, such as 0.5");
}

std::vector<int> parse_ints(const std::string& flag, const std::string& text,
                            const std::string& form, char separator) {
  const Strings parts = text::split(text, std::string(1, separator).c_str());
  std::vector<int> numbers(std::count(form.begin(), form.end(), separator) + 1);
  bool good = parts.size() == numbers.size();
  for (std::size_t i = 0; good && i < parts.size(); ++i)
    good = text::parse_integer(parts[i], numbers[i]);
  if (good) return numbers;
  throw UsageError(flag + " is '" + text + "', but must be " + form + " in whole numbers");
}

bool stderr_is_terminal() {
  const char* kind = std::getenv("TERM");
  return ::isatty(STDERR_FILENO) == 1 && kind != nullptr && std::string(kind) != "dumb";
}

void report(const std::string& message) {
  std::string line = message.substr(0, message.find_last_not_of("\n ") + 1);
  // A file's name may hold any of these, and a terminal would obey them.
  std::replace_if(
      line.begin(), line.end(), [](unsigned char c) { return c < ' '; }, ' ');
  write_to_stderr((stderr_is_terminal() ? "\033[Kcstereo: " : "cstereo: ") + line + "\n");
}

}  // namespace app
}  // namespace cstereo
