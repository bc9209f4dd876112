// Runs the built `cstereo` command as a user would.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "tests/common/environment.h"

namespace cstereo {
namespace test {

struct Outcome {
  int status;  ///< The exit status, or 128 plus the signal that ended the program.
  std::string out, err;
};

/// A running program, found through PATH. The destructor kills it if it has not been waited for.
class Process {
 public:
  explicit Process(const std::vector<std::string>& argv);
  ~Process();

  void send(int signal) const;
  std::string err_so_far() const { return contents_of(logs_ / "err"); }
  Outcome wait();

 private:
  TempFolder logs_;
  pid_t pid_ = 0;
};

/// The command's path, which is beside the test program, followed by `words`.
std::vector<std::string> cstereo_argv(const std::vector<std::string>& words);

Outcome run_cstereo(const std::vector<std::string>& words);

}  // namespace test
}  // namespace cstereo
