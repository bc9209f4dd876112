// Progress on stderr: a bar on a terminal, and in a log a plain line every few seconds.
#pragma once

#include <chrono>
#include <cstddef>

namespace cstereo {
namespace app {

class Progress {
 public:
  explicit Progress(std::size_t total);

  /// One more pair is done, well or badly.
  void advance();

  double elapsed_s() const;

 private:
  void show();

  std::size_t total_, done_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double logged_at_s_ = 0;
};

}  // namespace app
}  // namespace cstereo
