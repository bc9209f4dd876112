// From winners to a finished map, in plain C++. kernels/rules says what each step means.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/rules/filters.h"
#include "lib/core/src/image.h"
#include "lib/core/src/parallel.h"

namespace cstereo {
namespace reference {

using Matches = Image<rules::Match>;

template <typename Words>
Matches check_winners(const rules::Check& check, const Words& words,
                      const Image<rules::Winner>& winners, int threads) {
  Matches matches(winners.width(), winners.height());
  parallel_for(winners.height(), threads, [&](int y) {
    std::vector<std::uint32_t> owners(check.claims(), rules::kUnclaimed);
    for (int x = 0; x < winners.width(); ++x) {
      const int d = winners(x, y).disparity();
      std::uint32_t& owner = owners[check.claim_index(x, d)];
      owner = std::min(owner, rules::claim(rules::cost(words, check.search, x, y, d), d));
    }
    for (int x = 0; x < winners.width(); ++x) {
      const rules::Winner winner = winners(x, y);
      matches(x, y) = check(words, x, y, winner, owners[check.claim_index(x, winner.disparity())]);
    }
  });
  return matches;
}

Matches smooth(const rules::Smoothing& rule, const Matches& matches, int threads);

/// Speckles become kNoMatch, and keep their quality.
void remove_speckles(const rules::Speckles& rule, Matches& matches);

/// `disparity` is the whole image's.
void fill_holes(const rules::Search& search, rules::Margins margins,
                rules::Plane<std::int16_t> disparity);

}  // namespace reference
}  // namespace cstereo
