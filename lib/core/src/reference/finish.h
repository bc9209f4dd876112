// From filtered matches to the caller's outputs, a row at a time.
#pragma once

#include <algorithm>

#include "cstereo/matcher.h"
#include "lib/core/src/reference/filters.h"
#include "lib/core/src/reference/prepare.h"

namespace cstereo {
namespace reference {

static_assert(rules::kInvalid == kInvalidDisparity, "the rules and the API must agree");

class Finisher {
 public:
  explicit Finisher(const Plan& plan)
      : search_(plan.search()),
        least_confidence_(plan.options.min_confidence),
        fills_(plan.options.fill_holes) {
    if (plan.options.temporal) history_ = {search_.width, search_.height};
  }

  std::size_t bytes() const { return history_.pixels().size() * sizeof(rules::History); }

  /// Writes row y of every output. `matches(v)[u]` is the match at (u, v) of the searched area.
  template <typename MatchRows>
  void write_row(int y, const MatchRows& matches, Picture& left, const Picture& right,
                 const Outputs& outputs) {
    if (!outputs.left.empty())
      std::copy_n(&left.grey()(0, y), outputs.left.width, outputs.left.row(y));
    if (!outputs.right.empty())
      std::copy_n(&right.grey()(0, y), outputs.right.width, outputs.right.row(y));
    Disparity* disparity = blank_row(outputs.disparity, y, kInvalidDisparity);
    std::uint8_t* confidence = blank_row(outputs.confidence, y, std::uint8_t{0});
    const int v = y - search_.top;
    if (v < 0 || v >= search_.height) return;

    const rules::Finish rule = {search_, least_confidence_, left.grey(), plane_of(history_),
                                forgets_};
    if (rule.history.data != nullptr) {
      apply<true>(rule, matches(v), v, disparity, confidence);
    } else {
      apply<false>(rule, matches(v), v, disparity, confidence);
    }
    if (fills_ && disparity != nullptr)
      fill_holes(search_, left.margins(), y, outputs.disparity.row(y));
  }

  void end_frame() { forgets_ = false; }
  void forget() { forgets_ = true; }

 private:
  // Without a history, and through buffers that nothing can alias, the compiler vectorises this.
  template <bool kTemporal, typename Row>
  static void apply(rules::Finish rule, Row row, int v, Disparity* disparity,
                    std::uint8_t* confidence) {
    if (!kTemporal) rule.history.data = nullptr;
    constexpr int kPiece = 256;
    Disparity disparities[kPiece];
    std::uint8_t confidences[kPiece];
    for (int u = 0; u < rule.search.width; u += kPiece) {
      const int count = rules::lesser(kPiece, rule.search.width - u);
      for (int i = 0; i < count; ++i) {
        const rules::Match match = rule(row[u + i], u + i, v);
        disparities[i] = match.disparity;
        confidences[i] = match.quality;
      }
      if (disparity != nullptr) std::copy_n(disparities, count, disparity + u);
      if (confidence != nullptr) std::copy_n(confidences, count, confidence + u);
    }
  }

  /// Returns the row's first searched pixel, or null if the output is not wanted.
  template <typename Pixel>
  Pixel* blank_row(const ImageView<Pixel>& output, int y, Pixel blank) const {
    if (output.empty()) return nullptr;
    std::fill_n(output.row(y), output.width, blank);
    return output.row(y) + search_.left;
  }

  rules::Search search_;
  int least_confidence_;
  bool fills_;
  Image<rules::History> history_;
  bool forgets_ = true;
};

}  // namespace reference
}  // namespace cstereo
