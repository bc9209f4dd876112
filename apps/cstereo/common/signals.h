// Ctrl-C and its kin. They are the program's to handle, so this is in no library.
#pragma once

namespace cstereo {
namespace support {

/// From now on a signal to end the program only sets interrupted().
void catch_signals();
bool interrupted();

/// While one of these lives on any thread, a SIGINT, SIGTERM or SIGHUP that would end the program
/// waits, and ends it when the last one goes. A signal that is ignored or caught stays so.
class Uninterrupted {
 public:
  /// Never returns once such a signal has come. A thread must not hold two.
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();
};

}  // namespace support
}  // namespace cstereo
