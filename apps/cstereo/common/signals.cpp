#include "apps/cstereo/common/signals.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <initializer_list>
#include <mutex>

namespace cstereo {
namespace support {
namespace {

std::atomic<bool> signalled(false);

// Blocking the signals would not do: they would go to another thread. The handler notes the signal
// and then counts the holders, and a holder counts itself and then looks for a signal, so at least
// one of the two sees the other.
std::atomic<int> holders(0), postponed(0);

void end_by(int number) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  std::signal(number, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(number);
  ::_exit(128 + number);  // A container's first process outlives such a signal.
}

void on_signal(int number) {
  postponed = number;
  if (holders == 0) end_by(number);
}

void take_over_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction present;
    ::sigaction(number, nullptr, &present);
    if (present.sa_handler == SIG_DFL) std::signal(number, on_signal);
  }
}

void release() {
  if (--holders == 0 && postponed != 0) end_by(postponed);
}

}  // namespace

void catch_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    const auto before = std::signal(number, [](int) { signalled = true; });
    if (number == SIGHUP && before == SIG_IGN) std::signal(number, SIG_IGN);  // Under nohup.
  }
}

bool interrupted() {
  return signalled;
}

Uninterrupted::Uninterrupted() {
  static std::once_flag once;
  std::call_once(once, take_over_signals);
  ++holders;
  if (postponed == 0) return;
  release();
  for (;;) ::pause();
}

Uninterrupted::~Uninterrupted() {
  release();
}

}  // namespace support
}  // namespace cstereo
