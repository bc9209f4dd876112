// Costs and their sums along paths, for the disparities that each pixel searches.
#pragma once

#include <vector>

#include "lib/core/src/parallel.h"
#include "lib/core/src/plan.h"

namespace cstereo {
namespace reference {

class Volume {
 public:
  /// Throws Error if the machine's memory cannot hold it.
  explicit Volume(const rules::Search& search);

  std::size_t bytes() const { return 3 * costs_.size(); }

  /// Sets the costs, and starts each sum at its cost.
  template <typename Words>
  void measure(const Words& words, int threads) {
    each_pixel(search_.width, search_.height, threads, [&](int x, int y) {
      for (const Run& run : runs(x, y)) {
        for (int i = 0; i < run.count; ++i) {
          sums_[run.cell + i] = costs_[run.cell + i] = rules::cost(words, search_, x, y, run.d + i);
        }
      }
    });
  }

  /// Adds one path to the sums. `area` is the searched part of the left image.
  void aggregate(rules::Direction step, const rules::Grey& area,
                 const rules::PenaltyTable& penalties, int threads);

  Image<rules::Winner> select(int uniqueness_percent, int threads) const;

 private:
  /// `count` adjacent disparities from `d`, stored from `cell` on.
  struct Run {
    int d, count;
    std::size_t cell;
  };
  struct Runs {
    Run runs[4];
    int count;
    const Run* begin() const { return runs; }
    const Run* end() const { return runs + count; }
  };
  Runs runs(int x, int y) const;

  void walk(int x, int y, rules::Direction step, const rules::Grey& area,
            const rules::PenaltyTable& penalties);

  rules::Search search_;
  std::vector<std::uint8_t> costs_;
  std::vector<std::int16_t> sums_;
};

}  // namespace reference
}  // namespace cstereo
