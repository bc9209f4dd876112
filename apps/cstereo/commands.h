// The subcommands. Each takes the words after its name, returns the exit status, and may throw.
#pragma once

#include "apps/cstereo/command_line.h"

namespace cstereo {
namespace app {

int run_match(const Words& words);
int run_live(const Words& words);
int run_calibrate(const Words& words);
int run_eval(const Words& words);
int run_bench(const Words& words);
int run_info(const Words& words);

}  // namespace app
}  // namespace cstereo
