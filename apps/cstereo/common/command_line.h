// The subcommands, and their flags, which are declared once for getopt_long and for --help.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace cstereo {
namespace app {

using Strings = std::vector<std::string>;

/// The command was used wrongly: exit status 2, as for OptionError.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Thrown by CommandLine::parse once it has answered --help: exit status 0.
struct HelpShown {};

/// Each takes the arguments after its name, returns the exit status, and may throw.
int run_match(const Strings& arguments);
int run_live(const Strings& arguments);
int run_calibrate(const Strings& arguments);
int run_doctor(const Strings& arguments);
int run_eval(const Strings& arguments);
int run_bench(const Strings& arguments);
int run_info(const Strings& arguments);

class CommandLine {
 public:
  using Setter = std::function<void(const std::string&)>;

  /// `usage` follows "cstereo" in the help, as in "match LEFT RIGHT -o OUT [options]".
  CommandLine(std::string usage, std::string description);

  /// Declares `--name VALUE`. A name such as "output,o" adds a one-letter form.
  void add(const std::string& name, const std::string& value, const std::string& help, Setter set);
  void add(const std::string& name, const std::string& value, const std::string& help,
           std::string* target);
  void add(const std::string& name, const std::string& value, const std::string& help, int* target);
  void add(const std::string& name, const std::string& value, const std::string& help,
           double* target);
  /// May be given several times.
  void add(const std::string& name, const std::string& value, const std::string& help,
           Strings* target);
  /// Declares `--name`, which takes no value.
  void add_switch(const std::string& name, const std::string& help, bool* target);
  /// Declares `--name`, whose value is one of `choices`. `choose` is given its index.
  void add_choice(const std::string& name, const Strings& choices, const std::string& help,
                  const std::function<void(int)>& choose);

  /// Applies the flags in `arguments`, in order, and returns those that are not flags.
  Strings parse(const Strings& arguments) const;

 private:
  struct Flag {
    std::string name, value, help;
    char letter;
    Setter set;
  };
  void print_help() const;

  std::string usage_, description_;
  std::vector<Flag> flags_;
};

/// These throw UsageError, naming `flag` (as in "--size").
int parse_int(const std::string& flag, const std::string& text);
double parse_real(const std::string& flag, const std::string& text);
/// Whole numbers in the shape of `form`, such as "WxH" with 'x' or "X,Y,W,H" with ','.
std::vector<int> parse_ints(const std::string& flag, const std::string& text,
                            const std::string& form, char separator);

/// True if stderr can redraw a line, as a progress bar needs.
bool stderr_is_terminal();

/// Prints "cstereo: <message>" on stderr, as one line, over any progress bar.
void report(const std::string& message);

}  // namespace app
}  // namespace cstereo
