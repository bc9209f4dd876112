// Picks the subcommand, and turns exceptions into one line and an exit status.
#include <cstdio>
#include <new>

#include "apps/cstereo/commands.h"
#include "cstereo/error.h"

namespace cstereo {
namespace app {
namespace {

struct Command {
  const char* name;
  int (*run)(const Words&);
  const char* summary;
};

const std::vector<Command>& commands() {
  static const std::vector<Command> table = {
#ifndef CSTEREO_CORE_ONLY
      {"match", run_match, "disparity maps from two images, or two folders of them"},
      {"eval", run_eval, "score disparity maps against ground truth"},
      {"live", run_live, "show the depth that a camera or a video sees"},
      {"calibrate", run_calibrate, "solve a rig from chessboard views, or convert a calibration"},
#endif
      {"bench", run_bench, "time the matcher on this machine"},
      {"info", run_info, "show what was built, its limits and the GPUs"},
  };
  return table;
}

void print_commands(std::FILE* out) {
  std::fputs("usage: cstereo COMMAND [options]    (COMMAND --help lists them)\n\n", out);
  for (const Command& command : commands()) {
    std::fprintf(out, "  %-10s %s\n", command.name, command.summary);
  }
}

int dispatch(const Words& words) {
  if (words.empty()) {
    print_commands(stderr);
    return 2;
  }
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    print_commands(stdout);
    return 0;
  }
  if (words[0] == "--version") {
    std::puts("cstereo " CSTEREO_VERSION);
    return 0;
  }
  for (const Command& command : commands()) {
    if (words[0] == command.name) return command.run(Words(words.begin() + 1, words.end()));
  }
  throw UsageError("unknown command '" + words[0] + "'; --help lists the commands");
}

}  // namespace
}  // namespace app
}  // namespace cstereo

int main(int argc, char** argv) {
  using cstereo::app::report;
  try {
    const int status = cstereo::app::dispatch({argv + 1, argv + argc});
    if (std::fflush(stdout) == 0 && !std::ferror(stdout)) return status;
    report("cannot write to standard output");
  } catch (const cstereo::app::HelpShown&) {
    return 0;
  } catch (const cstereo::app::UsageError& error) {
    report(error.what());
    return 2;
  } catch (const cstereo::OptionError& error) {
    report(error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    report("out of memory");
  } catch (const std::exception& error) {
    report(error.what());
  }
  return 1;
}
