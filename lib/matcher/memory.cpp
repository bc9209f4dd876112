#include "lib/matcher/memory.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <vector>

#include "lib/rig/raw_image.h"

namespace cstereo {
namespace {

// The number after the word `key` in a file, or its first word if `key` is empty.
bool read_number(const std::string& path, const std::string& key, std::uint64_t& number) {
  std::ifstream file(path);
  std::string word;
  while (word != key && file >> word) {
  }
  std::uint64_t found = 0;
  if (!(file >> found)) return false;
  number = found;
  return true;
}

// The largest n from 0 to `most` for which `fits(n)`, which is taken as true for 0.
int largest(int most, const std::function<bool(int)>& fits) {
  int least = 0;
  while (least < most) {
    const int middle = (least + most + 1) / 2;
    if (fits(middle)) {
      least = middle;
    } else {
      most = middle - 1;
    }
  }
  return least;
}

// Each is one change to the plan.
std::vector<std::string> ways_to_fit(const MatchPlan& plan, const BytesOf& bytes_of,
                                     std::uint64_t room) {
  const RectifyMaps* maps = plan.options.rectification.get();
  const auto fits = [&](const Options& options) {
    return bytes_of(make_plan(options, maps != nullptr ? maps->source_width : plan.width,
                              maps != nullptr ? maps->source_height : plan.height)) <= room;
  };
  std::vector<std::string> ways;

  constexpr int kStep = 16;
  const int steps = largest((plan.options.disparities - 1) / kStep, [&](int count) {
    Options fewer = plan.options;
    fewer.disparities = count * kStep;
    return fits(fewer);
  });
  if (steps > 0) ways.push_back(std::to_string(steps * kStep) + " disparities");

  Options fast = plan.options;
  fast.preset = Preset::Fast;
  fast.paths = fast.p1 = fast.p2 = kFromPreset;
  if (fits(resolve_preset(fast))) ways.emplace_back("the fast preset");

  Options whole = plan.options;
  whole.roi = Rect();
  whole.rectification = nullptr;
  const auto scaled = [](int side, int percent) { return std::max(1, side * percent / 100); };
  const int percent = largest(99, [&](int n) {
    return bytes_of(make_plan(whole, scaled(plan.width, n), scaled(plan.height, n))) <= room;
  });
  if (percent > 0) {
    ways.push_back("images of " +
                   size_text(scaled(plan.width, percent), scaled(plan.height, percent)));
  }
  return ways;
}

}  // namespace

std::uint64_t free_host_bytes(const std::string& root) {
  const std::uint64_t page = sysconf(_SC_PAGESIZE);
  // A TK1's kernel does not estimate what is available.
  std::uint64_t available_kib = sysconf(_SC_PHYS_PAGES) * page / 1024, swap_kib = 0;
  read_number(root + "/proc/meminfo", "MemAvailable:", available_kib);
  read_number(root + "/proc/meminfo", "SwapFree:", swap_kib);
  std::uint64_t room = std::min<std::uint64_t>((available_kib + swap_kib) * 1024, PTRDIFF_MAX);

  for (const char* file : {"memory.max", "memory/memory.limit_in_bytes"}) {
    std::uint64_t cap = 0;
    if (read_number(root + "/sys/fs/cgroup/" + file, "", cap)) room = std::min(room, cap);
  }

  rlimit limit = {};
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    const std::uint64_t cap = limit.rlim_cur;
    std::uint64_t pages = 0;
    read_number(root + "/proc/self/statm", "", pages);
    room = std::min(room, cap - std::min(cap, pages * page));
  }
  return room;
}

std::string shortage_text(const MatchPlan& plan, const BytesOf& bytes_of, const char* owner,
                          std::uint64_t room, int caller_bytes) {
  constexpr std::uint64_t kMib = 1 << 20;
  std::string text = "matching " + size_text(plan.width, plan.height) + " over " +
                     std::to_string(plan.options.disparities) + " disparities needs " +
                     std::to_string((bytes_of(plan) + kMib - 1) / kMib) + " MiB, but " + owner +
                     " has " + std::to_string(room / kMib) + " MiB free";
  const BytesOf with_images = [&](const MatchPlan& any) {
    return bytes_of(any) + std::uint64_t{1} * caller_bytes * any.width * any.height;
  };
  // The rest is for threads, and for what allocators round up.
  const std::vector<std::string> ways = ways_to_fit(plan, with_images, room / 4 * 3);
  for (std::size_t i = 0; i < ways.size(); ++i) text += (i == 0 ? "; " : ", or ") + ways[i];
  return ways.empty() ? text : text + " would fit";
}

}  // namespace cstereo
