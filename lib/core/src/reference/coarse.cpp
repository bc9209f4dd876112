#include "lib/core/src/reference/coarse.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace cstereo {
namespace reference {

Image<rules::Tile> elect_bands(const rules::Search& search, const Image<rules::Winner>& winners) {
  const rules::Electorate electorate = {plane_of(winners)};
  Image<rules::Tile> tiles(rules::divide_up(search.width, rules::kTileSide),
                           rules::divide_up(search.height, rules::kTileSide));
  unsigned offset = 0;
  each_pixel(tiles.width(), tiles.height(), 1, [&](int x, int y) {
    std::array<int, rules::kMostBands> votes = {};
    for (int voter = 0; voter < rules::Electorate::kVoters; ++voter) {
      const int band = electorate.vote(x, y, voter);
      if (band >= 0) ++votes[band];
    }
    const int most = *std::max_element(votes.begin(), votes.end());
    const int all = std::accumulate(votes.begin(), votes.end(), 0);
    std::uint64_t elected = 0;
    for (int seat = 0; seat < rules::kTileBands; ++seat) {
      const auto best = std::max_element(votes.begin(), votes.end());
      if (*best > 0) elected |= std::uint64_t{1} << (best - votes.begin());
      *best = 0;
    }
    tiles(x, y) = rules::Tile::of(elected, most, all);
    tiles(x, y).offset = offset;
    offset += tiles(x, y).count;
  });
  return tiles;
}

}  // namespace reference
}  // namespace cstereo
