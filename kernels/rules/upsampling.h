// From the quads' estimates to those of their pixels.
#pragma once

#include "kernels/rules/gaps.h"

namespace cstereo {
namespace rules {

/// A pixel's result. Its disparity is as in a Match.
struct Value {
  int disparity, confidence;

  CSTEREO_RULE Estimate estimate() const {
    return {static_cast<std::int16_t>(disparity), static_cast<std::uint8_t>(confidence), 0};
  }
};

struct UpsamplingRule {
  int tolerance;  ///< Between the quads of one surface, in 1/16 px.
  /// The rest are what a pixel adds to its own cost with a quad's disparity, in 1/16 bits.
  int level_weight;       ///< For each grey level between the pixel and the quad.
  int neighbour_penalty;  ///< For a quad that is not its own.
  int hole_cost;          ///< In place of that cost, for a quad that has no value.
};

/// A pixel lies between the centres of its own quad, the one beside it, and the one above or below
/// it. Where they agree, it gets the plane through them. If one of them does not, and suits the
/// pixel better than its own, the pixel goes with it. So edges are as sharp as pixels.
struct Upsampling {
  static constexpr int kNever = 0x4000;  ///< A score above any other.

  SearchSpace search;  ///< With every row of the image.
  bool paired_rows, blends;
  UpsamplingRule rule;
  GapFilling gaps;

  Grey left;  ///< The whole image. Paired rows share a level, so their pixels go by this.
  Descriptors descriptors;
  const Adaptation* adaptation;
  Plane<const Estimate> estimates;

  /// A quad that a pixel may go with.
  struct Offer {
    Value value;
    int level;
    int rise;  ///< From the pixel's own quad, or 0 if it is too far from that to be blended.
    int penalty;
  };

  /// How far row j of a quad's 2 or 4 rows of pixels lies toward the next quad, in eighths.
  static CSTEREO_RULE int eighths_down(int rows, int j) {
    return rows == 2 ? 2 : j % 3 == 0 ? 3 : 1;
  }

  /// Sets the quad's pixels, by row and then by column. Some may lie past the searched area.
  template <int kRows>
  CSTEREO_RULE void operator()(int column, int row, Value (&pixels)[kRows][2]) const {
    const Around around = Around::of(estimates, column, row);
    const Estimate centre = gaps(around, *adaptation);
    const auto offer = [&](int i, int j) -> Offer {
      const Estimate near = around(i, j);
      const int rise = near.disparity - centre.disparity;
      const bool agrees = distance(rise, 0) <= rule.tolerance;
      return {{near.disparity, near.confidence},
              near.level,
              agrees && blends ? rise : 0,
              agrees || !around.has(i, j) ? kNever : rule.neighbour_penalty};
    };
    const Offer own = {{centre.disparity, centre.confidence}, centre.level, 0, 0};
    const Offer beside[] = {offer(-1, 0), offer(1, 0)}, other[] = {offer(0, -1), offer(0, 1)};
    const Quad quad(descriptors, column, row);
    CSTEREO_UNROLL
    for (int n = 0; n < 2 * kRows; ++n) {
      const int i = n % 2, j = n / 2, half = 2 * j / kRows;
      const int grey = greys_of<kRows>(
          2 * column, kRows * row + j)[kRows == 2 || 2 * column + 1 < search.width ? i : 0];
      const auto score = [&](const Offer& to) {
        const int d = to.value.disparity, cost = quad.pixel_cost(i, half, whole(d));
        return cost * (d < 0 ? 0 : 16) + (to.penalty + (d < 0 ? rule.hole_cost : 0)) +
               rule.level_weight * distance(grey, to.level);
      };
      const int scores[] = {score(own), score(beside[i]), score(other[half])};
      const int rise = 2 * beside[i].rise + eighths_down(kRows, j) * other[half].rise;
      const Value blended = {own.value.disparity + ((rise + 4) >> 3), own.value.confidence};
      const Value rival = scores[2] < scores[1] ? other[half].value : beside[i].value;
      pixels[j][i] = lesser(scores[1], scores[2]) < scores[0] ? rival : blended;
    }
  }

  /// From pixel (x, y) of the searched area on.
  template <int kRows>
  CSTEREO_RULE const std::uint8_t* greys_of(int x, int y) const {
    return kRows == 2 ? &descriptors.levels(x, y)
                      : &left(search.left + x, search.top + lesser(y, search.height - 1));
  }

  /// The nearest whole disparity, and 0 for none.
  static CSTEREO_RULE int whole(int disparity) { return greater(disparity + 8, 0) >> 4; }
};

}  // namespace rules
}  // namespace cstereo
