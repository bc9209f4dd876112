#include "tests/apps/command.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <climits>
#include <csignal>

#include "cstereo/error.h"

namespace cstereo {
namespace test {

Process::Process(const std::vector<std::string>& argv) {
  std::vector<char*> words(argv.size() + 1, nullptr);
  for (std::size_t i = 0; i < argv.size(); ++i) words[i] = const_cast<char*>(argv[i].c_str());
  const std::string out = logs_.write("out", ""), err = logs_.write("err", "");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 1, out.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 2, err.c_str(), O_WRONLY, 0);
  const int code = posix_spawnp(&pid_, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (code != 0) throw Error("cannot start " + argv[0]);
}

Process::~Process() {
  if (pid_ == 0) return;
  send(SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

void Process::send(int signal) const {
  if (pid_ != 0) ::kill(pid_, signal);
}

Outcome Process::wait() {
  int status = 0;
  ::waitpid(pid_, &status, 0);
  pid_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          contents_of(logs_ / "out"), err_so_far()};
}

std::vector<std::string> cstereo_argv(const std::vector<std::string>& words) {
  char self[PATH_MAX] = {};
  if (::readlink("/proc/self/exe", self, sizeof self - 1) < 0) throw Error("cannot find myself");
  std::vector<std::string> argv = {support::join(support::folder_of(self), "cstereo")};
  argv.insert(argv.end(), words.begin(), words.end());
  return argv;
}

Outcome run_cstereo(const std::vector<std::string>& words) {
  return Process(cstereo_argv(words)).wait();
}

}  // namespace test
}  // namespace cstereo
