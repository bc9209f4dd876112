// The black margins that rectification leaves round an image, where there is nothing to match.
#pragma once

#include "kernels/rules/census.h"

namespace cstereo {
namespace rules {

/// The pixels of a row or column that count.
struct alignas(4) Span {
  std::int16_t begin, end;

  CSTEREO_RULE bool holds(int first, int last) const { return (first >= begin) & (last < end); }
};

/// A line less the runs of zeros at its ends. A margin's rim looks like a feature, so as much again
/// goes with it, up to the census window's reach.
CSTEREO_RULE Span image_span(const std::uint8_t* line, int length, int stride) {
  int before = 0, after = 0;
  while (before < length && line[before * stride] == 0) ++before;
  while (after < length - before && line[(length - 1 - after) * stride] == 0) ++after;
  return {static_cast<std::int16_t>(before + lesser(before, kWindowReachX)),
          static_cast<std::int16_t>(length - after - lesser(after, kWindowReachX))};
}

/// One image's spans: those of its rows, then those of its columns.
struct Margins {
  Span* spans;
  int height;

  CSTEREO_RULE void measure(const Grey& image, int line) const {
    spans[line] = line < height ? image_span(&image(0, line), image.width, 1)
                                : image_span(&image(line - height, 0), height, image.stride);
  }
  CSTEREO_RULE Span row(int y) const { return spans[y]; }
  CSTEREO_RULE Span column(int x) const { return spans[height + x]; }
  CSTEREO_RULE bool within(int x, int y) const {
    return row(y).holds(x, x) && column(x).holds(y, y);
  }
};

}  // namespace rules
}  // namespace cstereo
