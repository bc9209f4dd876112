// How much memory there is, and what to tell someone whose search needs more.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "lib/matcher/plan.h"

namespace cstereo {

/// What this process can still get: the least that the machine, its container and its own limits
/// allow. `root` is put before the paths of /proc and /sys.
std::uint64_t free_host_bytes(const std::string& root = "");

using BytesOf = std::function<std::uint64_t(const MatchPlan&)>;

/// Names what `plan` needs, the `room` that `owner` ("the GPU") has, and what would fit in that
/// beside `caller_bytes` for each pixel.
std::string shortage_text(const MatchPlan& plan, const BytesOf& bytes_of, const char* owner,
                          std::uint64_t room, int caller_bytes = 0);

}  // namespace cstereo
