// The blocks' costs, their sums along the paths, and the winners, in plain C++.
#pragma once

#include <vector>

#include "lib/matcher/plan.h"
#include "lib/matcher/reference/pixels.h"

namespace cstereo {
namespace reference {

class Volume {
 public:
  explicit Volume(const SgmPlan& plan);
  static std::uint64_t bytes(const SgmPlan& plan);

  /// Sets the costs to `cost(x, y, d)`, and starts each sum at its cost.
  template <typename Cost>
  void measure(const Cost& cost) {
    each_pixel(plan_.width, plan_.height, [&](int x, int y) {
      for (int d = 0; d < plan_.disparities; ++d) {
        sums_[first_cell(x, y) + d] = costs_[first_cell(x, y) + d] = cost(x, y, d);
      }
    });
  }

  /// The same, with the costs of the blocks' descriptors.
  void measure_blocks(const rules::Blocks& blocks, const rules::Descriptors& descriptors);

  /// Adds the paths to the sums. The penalties follow the steps in the blocks' `levels`.
  void aggregate(const rules::Grey& levels, const rules::PenaltyTable& penalties);

  Image<rules::Winner> select() const;

 private:
  std::size_t first_cell(int x, int y) const {
    return static_cast<std::size_t>(y * plan_.width + x) * plan_.disparities;
  }
  void walk(int x, int y, rules::Direction step, const rules::Grey& levels,
            const rules::PenaltyTable& penalties);

  SgmPlan plan_;
  std::vector<std::uint8_t> costs_;
  std::vector<std::int16_t> sums_;
};

Image<std::uint8_t> block_levels(const LevelPlan& plan, const rules::Descriptors& descriptors);

}  // namespace reference
}  // namespace cstereo
