// Picks the subcommand, and turns exceptions into one line and an exit status.
#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <new>
#include <system_error>

#include "apps/cstereo/common/command_line.h"
#include "cstereo/error.h"
#include "cstereo/spelling.h"
#include "lib/base/passwords.h"

namespace cstereo {
namespace app {
namespace {

struct Command {
  const char* name;
  int (*run)(const Strings&);
  const char* summary;
};

const std::vector<Command>& commands() {
  static const std::vector<Command> table = {
#ifndef CSTEREO_CORE_ONLY
      {"match", run_match, "disparity maps from two images, two folders of them, or a data set"},
      {"eval", run_eval, "score disparity maps against ground truth"},
      {"live", run_live, "show the depth that a camera or a video sees"},
      {"calibrate", run_calibrate, "solve a rig from chessboard views, or convert a calibration"},
      {"doctor", run_doctor, "check this board, its plug-ins and its cameras"},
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

int dispatch(const Strings& arguments) {
  if (arguments.empty()) {
    print_commands(stderr);
    return 2;
  }
  if (arguments[0] == "--help" || arguments[0] == "-h" || arguments[0] == "help") {
    print_commands(stdout);
    return 0;
  }
  if (arguments[0] == "--version") {
    std::puts("cstereo " CSTEREO_VERSION);
    return 0;
  }
  for (const Command& command : commands()) {
    if (arguments[0] != command.name) continue;
    try {
      return command.run(Strings(arguments.begin() + 1, arguments.end()));
    } catch (const HelpShown&) {
      return 0;
    }
  }
  throw UsageError("unknown command '" + arguments[0] + "'; --help lists the commands");
}

// A reader that has gone, or a limit on file size, must fail a write and not end the work. A closed
// stream gets a stand-in that refuses writes, or the next file opened would receive its text.
void guard_streams() {
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
  for (int stream = 0; stream < 3; ++stream) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

// glibc reserves 64 MiB of addresses for each thread's heap, which soon uses up a `ulimit -v`.
void spare_address_space() {
#ifdef M_ARENA_MAX
  rlimit limit = {};
  if (::getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
    ::mallopt(M_ARENA_MAX, 1);
#endif
}

void finish_output() {
  const std::string reason =
      std::fflush(stdout) == 0 ? "" : std::string(": ") + std::strerror(errno);
  if (std::ferror(stdout)) throw Error("cannot write to standard output" + reason);
}

}  // namespace
}  // namespace app
}  // namespace cstereo

int main(int argc, char** argv) {
  cstereo::app::guard_streams();
  cstereo::app::spare_address_space();
  cstereo::set_spelling(cstereo::Spelling::Flag);
  // A camera's URL may have been given where a file or a number belongs.
  const auto report = [=](std::string message) {
    for (int i = 1; i < argc; ++i) {
      if (std::strstr(argv[i], "://"))
        message = cstereo::support::without_passwords(message, argv[i]);
    }
    cstereo::app::report(message);
  };
  try {
    const int status = cstereo::app::dispatch({argv + 1, argv + argc});
    cstereo::app::finish_output();
    return status;
  } catch (const cstereo::app::UsageError& error) {
    report(error.what());
    return 2;
  } catch (const cstereo::OptionError& error) {
    report(error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    report("out of memory");
  } catch (const std::system_error& error) {
    report(error.code().value() == EAGAIN
               ? "cannot start a thread: out of memory or processes (see ulimit -v and -u)"
               : error.what());
  } catch (const std::exception& error) {
    report(error.what());
  }
  return 1;
}
