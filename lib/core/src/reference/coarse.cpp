#include "lib/core/src/reference/coarse.h"

#include <algorithm>
#include <array>

namespace cstereo {
namespace reference {

rules::Tile elect(const rules::Electorate& electorate, int x, int y) {
  std::array<int, rules::kMostBands> votes = {};
  int all = 0, bands = 1;
  for (int voter = 0; voter < rules::Electorate::kVoters; ++voter) {
    const int band = electorate.vote(x, y, voter);
    if (band < 0) continue;
    ++votes[band];
    ++all;
    bands = std::max(bands, band + 1);
  }
  const int most = *std::max_element(votes.begin(), votes.begin() + bands);
  std::uint64_t elected = 0;
  for (int seat = 0; seat < rules::kTileBands; ++seat) {
    const auto best = std::max_element(votes.begin(), votes.begin() + bands);
    if (*best > 0) elected |= std::uint64_t{1} << (best - votes.begin());
    *best = 0;
  }
  return rules::Tile::of(elected, most, all);
}

Image<rules::Tile> elect_bands(const rules::Search& search, const Image<rules::Winner>& winners) {
  const rules::Electorate electorate = {plane_of(winners)};
  Image<rules::Tile> tiles(rules::divide_up(search.width, rules::kTileSide),
                           rules::divide_up(search.height, rules::kTileSide));
  unsigned offset = 0;
  each_pixel(tiles.width(), tiles.height(), 1, [&](int x, int y) {
    tiles(x, y) = elect(electorate, x, y);
    tiles(x, y).offset = offset;
    offset += tiles(x, y).count;
  });
  return tiles;
}

}  // namespace reference
}  // namespace cstereo
