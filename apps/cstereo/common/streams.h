// Standard output and standard error, whose reader may be slow or stuck.
#pragma once

#include <string>

namespace cstereo {
namespace app {

/// From now on, what stderr has no room for is left out. For commands that follow a camera.
void never_wait_for_stderr();

/// Writes whole lines on stderr. Any thread may call it.
void write_to_stderr(const std::string& lines);

/// Prints a line on stdout, at once. It waits for room, but gives up soon after a signal to end the
/// program.
void print_line(const std::string& line);

}  // namespace app
}  // namespace cstereo
