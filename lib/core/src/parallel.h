#pragma once

#include <functional>

namespace cstereo {

/// Calls `body` for 0 to count - 1, in contiguous shares on `threads` threads (0: one for each
/// core). An exception from any of them is rethrown.
void parallel_for(int count, int threads, const std::function<void(int)>& body);

}  // namespace cstereo
