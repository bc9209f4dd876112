#include "lib/core/src/reference/volume.h"

#include <unistd.h>

#include <algorithm>
#include <string>

#include "cstereo/error.h"

namespace cstereo {
namespace reference {
namespace {

constexpr std::int16_t kInfinite = 0x4000;  // The path's value at a disparity that is not searched.

std::size_t checked_cells(std::uint64_t cells) {
  const std::uint64_t memory = std::min<std::uint64_t>(
      static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE), PTRDIFF_MAX);
  if (3 * cells <= memory) return static_cast<std::size_t>(cells);
  throw Error("matching needs " + std::to_string(3 * cells >> 20) + " MiB, but the machine has " +
              std::to_string(memory >> 20) +
              "; use fewer disparities, a smaller image or the fast preset");
}

}  // namespace

Volume::Volume(const rules::Search& search)
    : search_(search),
      costs_(checked_cells(static_cast<std::uint64_t>(search.width * search.height) *
                           search.disparities)),
      sums_(costs_.size()) {}

Volume::Runs Volume::runs(int x, int y) const {
  const std::size_t pixel = y * search_.width + x;
  return {{{0, search_.disparities, pixel * search_.disparities}}, 1};
}

void Volume::aggregate(rules::Direction step, const rules::Grey& area,
                       const rules::PenaltyTable& penalties, int threads) {
  struct Start {
    int x, y;
  };
  std::vector<Start> starts;
  each_pixel(area.width, area.height, 1, [&](int x, int y) {
    if (!area.contains(x - step.dx, y - step.dy)) starts.push_back({x, y});
  });
  parallel_for(static_cast<int>(starts.size()), threads,
               [&](int line) { walk(starts[line].x, starts[line].y, step, area, penalties); });
}

void Volume::walk(int x, int y, rules::Direction step, const rules::Grey& area,
                  const rules::PenaltyTable& penalties) {
  // Disparity d is at index d + 1, between two infinite ends.
  std::vector<std::int16_t> before(search_.disparities + 2, kInfinite), now(before);
  std::int16_t least_before = 0;
  for (; area.contains(x, y); x += step.dx, y += step.dy) {
    const std::uint32_t both = penalties.into(area, x, y, step);
    const std::int16_t p1 = both & 0xff, jump = least_before + (both >> 8);
    std::int16_t least = kInfinite;
    std::fill(now.begin(), now.end(), kInfinite);
    for (const Run& run : runs(x, y)) {
      const std::uint8_t* costs = &costs_[run.cell];
      std::int16_t *sums = &sums_[run.cell], *path = &now[run.d + 1];
      const std::int16_t* earlier = &before[run.d + 1];
      for (int i = 0; i < run.count; ++i) {
        const std::int16_t beside = std::min(earlier[i - 1], earlier[i + 1]) + p1;
        const std::int16_t added = std::min(std::min(earlier[i], beside), jump) - least_before;
        const std::int16_t value = costs[i] + added;
        path[i] = value;
        sums[i] += added;
        least = std::min(least, value);
      }
    }
    before.swap(now);
    least_before = least;
  }
}

Image<rules::Winner> Volume::select(int uniqueness_percent, int threads) const {
  Image<rules::Winner> winners(search_.width, search_.height);
  each_pixel(search_.width, search_.height, threads, [&](int x, int y) {
    const auto best_outside = [&](int first, int last) {
      std::uint32_t best = ~0U;
      for (const Run& run : runs(x, y)) {
        for (int d = run.d; d < run.d + run.count; ++d) {
          const std::uint32_t key = sums_[run.cell + d - run.d] << 16 | d;
          best = std::min(best, d < first || d > last ? key : ~0U);
        }
      }
      return rules::Winner{best};
    };
    rules::Winner& winner = winners(x, y) = best_outside(0, -1);
    if (uniqueness_percent == 0) return;
    const int d = winner.disparity();
    winner = winner.against(best_outside(d - 1, d + 1).sum(), uniqueness_percent);
  });
  return winners;
}

}  // namespace reference
}  // namespace cstereo
