#include "apps/cstereo/common/streams.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "apps/cstereo/common/signals.h"

namespace cstereo {
namespace app {
namespace {

std::atomic<bool> may_wait(true);

// Also true if a write would fail at once.
bool has_room(int stream, int wait_ms) {
  pollfd request = {stream, POLLOUT, 0};
  return ::poll(&request, 1, wait_ms) > 0;
}

}  // namespace

// GStreamer writes its warnings itself, so a pipe is made non-blocking too, unless its whole log is
// wanted. The pipe is opened anew, because that mode would be shared with every other writer.
void never_wait_for_stderr() {
  may_wait = false;
  struct stat status;
  if (::fstat(STDERR_FILENO, &status) != 0 || !S_ISFIFO(status.st_mode) || std::getenv("GST_DEBUG"))
    return;
  const int own = ::open("/proc/self/fd/2", O_WRONLY | O_NONBLOCK | O_CLOEXEC);
  if (own < 0) return;
  ::dup2(own, STDERR_FILENO);
  ::close(own);
}

void write_to_stderr(const std::string& lines) {
  static std::mutex mutex;
  static unsigned long left_out = 0;
  const std::lock_guard<std::mutex> lock(mutex);
  if (!may_wait && !has_room(STDERR_FILENO, 0)) {
    ++left_out;
    return;
  }
  const std::string note =
      "cstereo: lines left out while nothing read them: " + std::to_string(left_out) + "\n";
  std::fputs((left_out > 0 ? note + lines : lines).c_str(), stderr);
  left_out = 0;
}

void print_line(const std::string& line) {
  for (int tries_left = 2; !has_room(STDOUT_FILENO, 500);) {
    if (support::interrupted() && --tries_left == 0) return;
  }
  std::puts(line.c_str());
  std::fflush(stdout);
}

}  // namespace app
}  // namespace cstereo
