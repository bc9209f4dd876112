// rules/coarse.h and rules/verification.h for a row. Plain loops are written for the compiler to
// vectorise.
#pragma once

#include "lib/matcher/cpu/rows/quads.h"

namespace cstereo {
namespace cpu {
namespace {

template <int kShift>
inline void shrink_by(const rules::Grey& image, int y, std::uint8_t* __restrict to) {
  constexpr int kSide = 1 << kShift;
  const std::uint8_t* rows[kSide];
  for (int j = 0; j < kSide; ++j)
    rows[j] = &image(0, rules::lesser(kSide * y + j, image.height - 1));
  const int whole = image.width / kSide;
  for (int x = 0; x < whole; ++x) {
    std::uint16_t sum = kSide * kSide / 2;
    for (const std::uint8_t* row : rows) {
      for (int i = 0; i < kSide; ++i) sum += row[kSide * x + i];
    }
    to[x] = sum >> 2 * kShift;
  }
  if (image.width % kSide != 0) to[whole] = rules::shrunk<kShift>(image, whole, y);
}

inline void shrink(const rules::Grey& image, int scale_shift, int y, std::uint8_t* to) {
  (scale_shift == 1 ? shrink_by<1> : shrink_by<2>)(image, y, to);
}

/// As rules::Window, over descriptors that are stored by columns, so that few loads fetch them.
/// The rule is compiled for any processor, so this can be inlined only where `verify` flattens
/// both.
struct ColumnWindow {
  const WindowColumn *left, *right;  ///< The middle columns, at disparity 0.

  int cost_at(int d) const { return window_cost(left, &right[-d], rules::Window::kStep); }
  int lesser_cost(int d, int e) const {
    return lesser_window_cost(left, &right[-d], &right[-e], rules::Window::kStep);
  }
  ColumnWindow of_right(int d) const { return {right - d, right}; }
};

inline void transpose_rows(const rules::Plane<std::uint32_t>& words, int y, int step_y,
                           WindowColumn* __restrict to) {
  const std::uint32_t* row = &words(0, y);
  const std::ptrdiff_t step = step_y * words.stride;
  for (int x = 0, width = words.width; x < width; x += kQuadLanes) {
    store_columns(to + x, load<Quads>(row + x - step), load<Quads>(row + x),
                  load<Quads>(row + x + step));
  }
}

/// Some adjacent quads, which are too far from a row's ends for anything to be clamped. Each
/// part of the rule is a loop over them, so that the parts without branches can be vectorised.
class QuadRun {
 public:
  static constexpr int kMostQuads = 128;
  using Rule = rules::Verification;

  /// The windows are centred on row y of the descriptors, and `origin` is that of its column 0.
  QuadRun(const Rule& rule, ColumnWindow origin, int first, int count, int row, int y)
      : rule_(rule), origin_(origin), first_(first), count_(count), row_(row), y_(y) {}

  /// `to` has the row's propagated winners.
  void verify(rules::Winner* __restrict to) {
    cost_winners(to + first_);
    read_proposals();
    try_proposals();
    try_rivals();
    measure_steps();
    for (int i = 0; i < count_; ++i) {
      to[first_ + i] = rule_.verdict(choice(i), proposal(i), rise_[i],
                                     rule_.rival_doubt(choice(i), rise_[i], lead_[i]),
                                     rule_.aperture_doubt({along_[i], edge_[i], bar_[i]}));
    }
  }

 private:
  ColumnWindow window(int i) const {
    return {origin_.left + 2 * (first_ + i), origin_.right + 2 * (first_ + i)};
  }
  Rule::Choice choice(int i) const {
    return {disparity_[i], cost_[i], sum_[i], margin_[i], ambiguous_[i] != 0};
  }
  rules::Proposal proposal(int i) const {
    return {proposed_[i], confidence_[i], near_[i] != 0, borrowed_[i] != 0};
  }
  void set_choice(int i, Rule::Choice chosen) {
    disparity_[i] = chosen.disparity;
    cost_[i] = chosen.cost;
    sum_[i] = chosen.sum;
    margin_[i] = chosen.margin;
    ambiguous_[i] = chosen.ambiguous;
  }

  /// Calls `visit` for the few quads that pass `test`, which is written to be vectorised.
  template <typename Test, typename Visit>
  void for_quads(const Test& test, const Visit& visit) {
    std::uint8_t passed[kMostQuads] = {};
    for (int i = 0; i < count_; ++i) passed[i] = test(i) ? 255 : 0;
    for (int start = 0; start < count_; start += kLanes) {
      for_each_lane(load(passed + start), count_ - start, [&](int i) { visit(start + i); });
    }
  }

  void cost_winners(const rules::Winner* own) {
    for (int i = 0; i < count_; ++i) {
      set_choice(i, {own[i].disparity(), 0, own[i].sum(), own[i].margin(), own[i].ambiguous()});
    }
    for (int i = 0; i < count_; ++i) {
      const int cost = window(i).cost_at(disparity_[i]);
      rise_[i] = rule_.rise_beside(window(i), {disparity_[i], cost, 0, 0, false});
      cost_[i] = cost;
    }
  }

  /// The quads of one coarse pixel share its proposal.
  void read_proposals() {
    const int within_pixel = (1 << rule_.coarse.shift) - 2;
    rules::Proposal shared = {};
    for (int i = 0, x = 2 * first_; i < count_; ++i, x += 2) {
      if (i == 0 || ((rule_.search.left + x) & within_pixel) == 0) {
        shared = rule_.coarse.at(rule_.search, x, 2 * row_ << rule_.pixels.shift);
      }
      proposed_[i] = shared.disparity;
      confidence_[i] = shared.confidence;
      near_[i] = shared.near;
      borrowed_[i] = shared.borrowed;
    }
  }

  void try_proposals() {
    for_quads([&](int i) { return Rule::tries(choice(i), proposal(i)); },
              [&](int i) {
                set_choice(i, rule_.choose(window(i), choice(i), proposal(i)));
                rise_[i] = rule_.rise_beside(window(i), choice(i));
              });
  }

  /// To try all rivals is quicker than to guess which are needed. In place of a winner that is on
  /// the choice's own slopes, a true rival is tried twice. The middle one seldom is a rival.
  void try_rivals() {
    constexpr int kMiddle = Rule::kRivalsAside, kRivals = 2 * kMiddle + 1;
    static_assert(kRivals == 5, "they are tried as two pairs and the middle one");
    Values rivals[kRivals];  // Less than 0 for none.
    for (int i = 0; i < count_; i += kShortLanes) {
      Shorts found[kRivals], any = shorts_of(-1);
      for (int j = 0; j < kRivals; ++j) {
        const int x = first_ + i + (j - kMiddle) * Rule::kRivalsApart,
                  y = rule_.rivals_row(row_, j - kMiddle);
        const Shorts d = Winners::at(&rule_.propagation.winners(x, y)).disparity();
        found[j] = d | (distance(d, load<Shorts>(disparity_ + i)) <= shorts_of(Rule::kProbe + 1));
        any = most(any, found[j]);
      }
      for (int j = 0; j < kRivals; ++j) {
        store(rivals[j] + i, j == kMiddle ? found[j] : choose(found[j] < 0, any, found[j]));
      }
    }
    std::copy_n(rise_, count_, lead_);
    for_quads([&](int i) { return (rise_[i] > Rule::kSharpRise) & (rivals[0][i] >= 0); },
              [&](int i) {
                const ColumnWindow matched = window(i).of_right(disparity_[i]);
                int cost = rules::lesser(matched.lesser_cost(rivals[0][i], rivals[1][i]),
                                         matched.lesser_cost(rivals[3][i], rivals[4][i]));
                if (rivals[kMiddle][i] >= 0)
                  cost = rules::lesser(cost, matched.cost_at(rivals[kMiddle][i]));
                lead_[i] = rules::lesser(rise_[i], cost - cost_[i]);
              });
  }

  void measure_steps() {
    for (int i = 0; i < count_; i += kShortLanes) {
      const auto level = [&](int x, int y) {
        const int row = rules::clamped(y_ + y, 0, rule_.search.height - 1);
        return every_other(&rule_.propagation.descriptors.levels(2 * (first_ + i) + x, row));
      };
      const Shorts upper = level(0, 0), lower = level(0, 1);
      const Shorts along = distance(level(-2, 0), level(2, 0)) +
                           distance(level(-2, 1), level(2, 1)) +
                           distance(upper, level(-Rule::kColumnsApart, 0)) +
                           distance(lower, level(Rule::kColumnsApart, 1));
      Shorts above = {}, below = {};
      for (int j = 0; j < 3; ++j) {
        above = most(above, distance(upper, level(0, -rule_.step_reach(j))));
        below = most(below, distance(lower, level(0, 1 + rule_.step_reach(j))));
        if (j == 0) store(edge_ + i, most(above, below));
      }
      store(along_ + i, along * shorts_of(Rule::kAlongWeight));
      store(bar_ + i, least(above, below));
    }
  }

  const Rule rule_;  ///< A copy, which no store can alias.
  const ColumnWindow origin_;
  const int first_, count_, row_, y_;
  using Values = std::int16_t[kMostQuads];
  Values proposed_, confidence_, near_, borrowed_;
  Values disparity_, cost_, sum_, margin_, ambiguous_;  ///< Of the choices.
  Values rise_, lead_, along_, edge_, bar_;
};

/// Flattened, so that the rule counts bits with this instruction set.
inline __attribute__((flatten)) void verify(const rules::Verification& rule, int row,
                                            WindowColumn* scratch, rules::Winner* to) {
  using Rule = rules::Verification;
  constexpr int kEnd = Rule::kRivalsAside * Rule::kRivalsApart;
  static_assert(2 * kEnd >= Rule::kColumnsApart, "the rivals reach furthest");
  const rules::Descriptors& descriptors = rule.propagation.descriptors;
  const int step_y = rules::Window::kStep >> rule.pixels.shift,
            quads = rule.propagation.winners.width;
  const int begin = rules::lesser(kEnd, quads);
  const int end = rule.search.height > 2 * step_y ? rules::greater(quads - kEnd, begin) : begin;
  propagate(rule.propagation, row, to);
  for (int x = 0; x < begin; ++x) to[x] = rule(to[x], x, row);
  for (int x = end; x < quads; ++x) to[x] = rule(to[x], x, row);
  if (begin == end) return;

  const int y = rules::clamped(2 * row, step_y, rule.search.height - 1 - step_y);
  WindowColumn* const right = scratch + descriptors.left.stride;
  transpose_rows(descriptors.left, y, step_y, scratch);
  transpose_rows(descriptors.right, y, step_y, right);
  const ColumnWindow origin = {scratch, right + descriptors.right_index(0, 0)};
  for (int x = begin; x < end; x += QuadRun::kMostQuads) {
    QuadRun(rule, origin, x, rules::lesser(end - x, QuadRun::kMostQuads), row, y).verify(to);
  }
}

}  // namespace
}  // namespace cpu
}  // namespace cstereo
