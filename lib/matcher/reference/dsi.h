// The public census + DSI stage, in plain C++.
#pragma once

#include <vector>

#include "kernels/rules/census.h"

namespace cstereo {
namespace reference {

/// Writes the dense volume [y][x][d] that `search` describes.
template <typename Cell>
void census_dsi(const rules::Grey& left, const rules::Grey& right, const rules::SearchSpace& search,
                Cell* volume) {
  using rules::CentreCensus;
  std::vector<CentreCensus::Descriptor> right_row(right.width);
  for (int y = 0; y < search.height; ++y) {
    for (int x = 0; x < right.width; ++x) right_row[x] = CentreCensus::at(right, x, search.top + y);
    for (int x = 0; x < search.width; ++x) {
      const CentreCensus::Descriptor own = CentreCensus::at(left, search.left + x, search.top + y);
      for (int d = 0; d < search.disparities; ++d) {
        const int column = search.right_x(x, d);
        *volume++ =
            search.sees(column) ? rules::hamming(own, right_row[column]) : rules::kOutsideCost;
      }
    }
  }
}

}  // namespace reference
}  // namespace cstereo
