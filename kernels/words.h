// Census words and penalties, laid out for the kernels that compute costs as they go.
#pragma once

#include <cuda_runtime.h>

#include "kernels/dsi.h"
#include "kernels/scan.h"

namespace cstereo {
namespace kernels {

/// A left pixel. The penalties are those into it: P1 and P2 along its row, then along its column.
/// They are 0 where a path enters the searched area, so what it met in the padding is forgotten.
struct alignas(8) Site {
  std::uint32_t word, penalties;
};

/// How a fused kernel wants its inputs.
struct WordLayout {
  int width, height;  ///< The searched area, padded; the height to a multiple of 4.
  int span;           ///< The range, padded. Cell d of pixel x meets right word x - d + span.
  /// A row of right words is dealt, 2^unit_shift at a time, onto 2^pile_shift piles. Lanes that are
  /// one deal apart then read adjacent addresses.
  int unit_shift, pile_shift;

  /// The check also asks for the cost at d = -1.
  CSTEREO_RULE int right_words() const { return width + span + 1; }
  CSTEREO_RULE int row_words() const { return rules::round_up(right_words(), 32 << pile_shift); }
};

struct Words {
  WordLayout layout;
  rules::Plane<Site> forward, backward;  ///< For paths that run right or down, and left or up.
  rules::Plane<std::uint32_t> right;     ///< Its stride is the layout's row_words().

  /// Where right word `index` lies in its row.
  CSTEREO_RULE int place(int index) const {
    const int unit = index >> layout.unit_shift, deal = unit >> layout.pile_shift;
    const int pile = unit - (deal << layout.pile_shift);
    return pile * (right.stride >> layout.pile_shift) + index -
           ((unit - deal) << layout.unit_shift);
  }

  /// As in rules::PlainWords.
  CSTEREO_RULE std::uint32_t left_word(int x, int y) const { return forward(x, y).word; }
  CSTEREO_RULE std::uint32_t right_word(int x, int y, int d) const {
    return right(place(x - d + layout.span), y);
  }
};

/// Writes the words of the image's pixels from (left, top) on. The height of `words` is a multiple
/// of 4.
template <typename Pattern>
cudaError_t census_plane(cudaTextureObject_t image, int left, int top,
                         rules::Plane<typename Pattern::Word> words, cudaStream_t stream);

/// Fills all of `words`, padding included, with rules::CompactCensus.
cudaError_t make_words(TexturePair images, const Scan& scan, const Words& words,
                       cudaStream_t stream);

}  // namespace kernels
}  // namespace cstereo
