#include "lib/matcher/reference/volume.h"

#include <algorithm>

namespace cstereo {
namespace reference {
namespace {

constexpr std::int16_t kInfinite = 0x4000;  // At a disparity that is not searched.

std::uint64_t cells_of(const SgmPlan& plan) {
  return static_cast<std::uint64_t>(plan.width) * plan.height * plan.disparities;
}

}  // namespace

Volume::Volume(const SgmPlan& plan) : plan_(plan), costs_(cells_of(plan)), sums_(costs_.size()) {}

std::uint64_t Volume::bytes(const SgmPlan& plan) {
  return 3 * cells_of(plan);
}

void Volume::measure_blocks(const rules::Blocks& blocks, const rules::Descriptors& descriptors) {
  const auto merged = [&](const rules::Plane<std::uint32_t>& words) {
    Image<std::uint32_t> rows(words.width, plan_.height);
    each_pixel(rows.width(), rows.height(),
               [&](int x, int y) { rows(x, y) = blocks.descriptor(words, x, y); });
    return rows;
  };
  const Image<std::uint32_t> left = merged(descriptors.left), right = merged(descriptors.right);
  measure([&](int block, int y, int d) {
    const int x = 2 * block;
    return rules::cost(left(x, y), right(descriptors.right_index(x, d), y));
  });
}

Image<std::uint8_t> block_levels(const LevelPlan& plan, const rules::Descriptors& descriptors) {
  Image<std::uint8_t> levels(plan.sgm.width, plan.sgm.height);
  each_pixel(levels.width(), levels.height(),
             [&](int x, int y) { levels(x, y) = plan.blocks().level(descriptors.levels, x, y); });
  return levels;
}

void Volume::aggregate(const rules::Grey& levels, const rules::PenaltyTable& penalties) {
  for (int path = 0; path < plan_.paths; ++path) {
    const rules::Direction step = rules::direction(path);
    each_pixel(plan_.width, plan_.height, [&](int x, int y) {
      if (!levels.contains(x - step.dx, y - step.dy)) walk(x, y, step, levels, penalties);
    });
  }
}

void Volume::walk(int x, int y, rules::Direction step, const rules::Grey& levels,
                  const rules::PenaltyTable& penalties) {
  // Disparity d is at index d + 1, between two infinite ends.
  std::vector<std::int16_t> before(plan_.disparities + 2, kInfinite), path(before);
  for (; levels.contains(x, y); x += step.dx, y += step.dy) {
    const std::uint32_t both = penalties.into(levels, x, y, step);
    const std::int16_t least = *std::min_element(before.begin(), before.end());
    const std::int16_t p1 = both & 0xff, jump = least + (both >> 8);
    const std::uint8_t* costs = &costs_[first_cell(x, y)];
    std::int16_t* sums = &sums_[first_cell(x, y)];
    for (int d = 0; d < plan_.disparities; ++d) {
      const std::int16_t beside = std::min(before[d], before[d + 2]) + p1;
      const std::int16_t added = std::min(std::min(before[d + 1], beside), jump) - least;
      path[d + 1] = costs[d] + added;
      sums[d] += added;
    }
    before.swap(path);
  }
}

Image<rules::Winner> Volume::select() const {
  Image<rules::Winner> winners(plan_.width, plan_.height);
  each_pixel(plan_.width, plan_.height, [&](int x, int y) {
    const std::int16_t* sums = &sums_[first_cell(x, y)];
    const int best = static_cast<int>(std::min_element(sums, sums + plan_.disparities) - sums);
    const auto least_beyond = [&](int reach) {
      std::int16_t least = kInfinite;
      for (int d = 0; d < plan_.disparities; ++d) {
        if (rules::distance(d, best) > reach) least = std::min(least, sums[d]);
      }
      return least;
    };
    winners(x, y) = rules::Winner{static_cast<std::uint32_t>(sums[best] << 16 | best)}
                        .with_margin(least_beyond(plan_.selection.slope_reach) - sums[best])
                        .against(least_beyond(1), plan_.selection.uniqueness_percent);
  });
  return winners;
}

}  // namespace reference
}  // namespace cstereo
