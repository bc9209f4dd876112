// Census words and matching costs, in plain C++.
#pragma once

#include "kernels/rules/census.h"
#include "lib/core/src/image.h"
#include "lib/core/src/parallel.h"

namespace cstereo {
namespace reference {

/// The words of both images that a search meets.
template <typename Pattern>
class Words {
 public:
  using Word = typename Pattern::Word;

  Words(const rules::Grey& left, const rules::Grey& right, const rules::Search& search, int threads)
      : left_(census(left, search.left, search.width, search, threads)),
        right_(census(right, search.right_x(0, search.disparities),
                      search.width + search.disparities + 1, search, threads)) {}

  rules::PlainWords<Word> planes() { return {plane_of(left_), plane_of(right_)}; }

 private:
  static Image<Word> census(const rules::Grey& image, int first_column, int columns,
                            const rules::Search& search, int threads) {
    Image<Word> words(columns, search.height);
    each_pixel(columns, search.height, threads, [&](int x, int y) {
      words(x, y) = rules::census<Pattern>(image, first_column + x, search.top + y);
    });
    return words;
  }

  Image<Word> left_, right_;
};

/// Writes the dense volume [y][x][d] that `search` describes.
template <typename Pattern, typename Cell>
void census_dsi(const rules::Grey& left, const rules::Grey& right, const rules::Search& search,
                Cell* volume, int threads) {
  Words<Pattern> words(left, right, search, threads);
  const auto planes = words.planes();
  each_pixel(search.width, search.height, threads, [&](int x, int y) {
    Cell* cells = volume + static_cast<std::size_t>(y * search.width + x) * search.disparities;
    for (int d = 0; d < search.disparities; ++d) cells[d] = rules::cost(planes, search, x, y, d);
  });
}

}  // namespace reference
}  // namespace cstereo
