// A second look at each quad's winner, by the costs of a window round it, which no path has
// touched. They choose between the winner and what the coarse level proposes, and they show whether
// the images themselves support the choice.
#pragma once

#include "kernels/rules/coarse.h"

namespace cstereo {
namespace rules {

/// The descriptors at 3x3 points round a quad, two pixels apart.
class Window {
 public:
  static constexpr int kStep = 2;

  /// Round (x, y) of the descriptors, in which a step down is `step_y` rows.
  CSTEREO_RULE Window(const Descriptors& descriptors, int x, int y, int step_y) {
    CSTEREO_UNROLL
    for (int j = 0; j < 3; ++j) {
      const std::uint32_t* left = &descriptors.left(x, y + (j - 1) * step_y);
      right_[j] = held(&descriptors.right(descriptors.right_index(x, 0), y + (j - 1) * step_y));
      CSTEREO_UNROLL
      for (int i = 0; i < 3; ++i) left_[j][i] = left[(i - 1) * kStep];
    }
  }

  CSTEREO_RULE int cost_at(int d) const {
    return row_cost(0, right_[0] - d) + row_cost(1, right_[1] - d) + row_cost(2, right_[2] - d);
  }

  CSTEREO_RULE int lesser_cost(int d, int e) const { return lesser(cost_at(d), cost_at(e)); }

  /// The same window, with the right image's descriptors at disparity d in place of the left's.
  CSTEREO_RULE Window of_right(int d) const {
    Window window = *this;
    CSTEREO_UNROLL
    for (int i = 0; i < 9; ++i) window.left_[i / 3][i % 3] = right_[i / 3][(i % 3 - 1) * kStep - d];
    return window;
  }

 private:
  CSTEREO_RULE int row_cost(int j, const std::uint32_t* right) const {
    return cost(left_[j][0], right[-kStep]) + cost(left_[j][1], *right) +
           cost(left_[j][2], right[kStep]);
  }

  std::uint32_t left_[3][3];
  const std::uint32_t* right_[3];
};

/// A winner's margin, and a window's cost, are in bits.
struct VerificationRule {
  int pull;  ///< In 1/256 bits of cost: toward a near proposal, for each unit of its confidence.
  /// No margin is more than the cost's rise beside the winner, plus this, times this in 1/16.
  int rise_offset, rise_weight;
  /// In 1/256 bits: what a coarse value that agrees adds, for each unit of its confidence past
  /// kLeastMeasuredConfidence.
  int support_weight;
  /// What lessens it: in 1/16 of the rise, on a repeating pattern; and in 1/256 bits for each
  /// grey level, at a level edge and on a level bar.
  int rival_weight, edge_weight, bar_weight;
  int least_margin;  ///< A winner that ends below this is ambiguous.
};

struct Verification {
  static constexpr int kProbe = 4;      ///< The rise is measured so many disparities away.
  static constexpr int kTolerance = 2;  ///< Between a choice and a proposal that agrees.
  /// With less rise a winner counts as carried: on its own, and with the coarse level's support.
  static constexpr int kMeasuredRise = 18, kSupportedRise = 6;
  /// Past this rise, rivals are sought: so many on each side, and so many quads apart.
  static constexpr int kSharpRise = 22, kRivalsAside = 2, kRivalsApart = 6;
  /// A rival is up to half a pixel off the pattern's period, so this much of a lead says nothing.
  static constexpr int kChanceLead = 14;
  static constexpr int kAlongWeight = 3, kColumnsApart = 16, kRowsApart = 10;  ///< Of the steps.

  SearchSpace search;  ///< With a row for each row of descriptors.
  RowPairing pixels;
  VerificationRule rule;
  CoarseMap coarse;

  Propagation propagation;

  struct Choice {
    int disparity, cost, sum, margin;
    bool ambiguous;
  };
  /// Steps of grey: along the row, and along the column, close by or both above and below.
  struct Steps {
    int along, edge, bar;
  };

  /// `own` is what the propagation has given the quad.
  CSTEREO_RULE Winner operator()(Winner own, int column, int row) const {
    const int step_y = Window::kStep >> pixels.shift;
    if (search.width <= 2 * Window::kStep || search.height <= 2 * step_y) return own;
    const int x = clamped(2 * column, Window::kStep, search.width - 1 - Window::kStep);
    const int y = clamped(2 * row, step_y, search.height - 1 - step_y);
    const Window window(propagation.descriptors, x, y, step_y);

    const Proposal proposal = coarse.at(search, 2 * column, 2 * row << pixels.shift);
    const Choice winner = {own.disparity(), window.cost_at(own.disparity()), own.sum(),
                           own.margin(), own.ambiguous()};
    const Choice choice = choose(window, winner, proposal);
    const int rise = rise_beside(window, choice), aperture = aperture_doubt(steps_at(x, y));
    const int lead = lead_over_rivals(window, choice, rise, column, row);
    return verdict(choice, proposal, rise, rival_doubt(choice, rise, lead), aperture);
  }

  CSTEREO_RULE Winner verdict(Choice choice, Proposal proposal, int rise, int rival,
                              int aperture) const {
    const int sure = distance(proposal.disparity, choice.disparity) <= kTolerance
                         ? greater(proposal.confidence - kLeastMeasuredConfidence, 0)
                         : 0;
    const int support = sure * rule.support_weight >> 8;
    const int margin = lesser(choice.margin, (rise + rule.rise_offset) * rule.rise_weight >> 4) +
                       support - rival - aperture;
    const bool carried = rise - aperture < (sure > 0 ? kSupportedRise : kMeasuredRise);
    const bool ambiguous = choice.ambiguous || margin < rule.least_margin;
    return Winner{static_cast<std::uint32_t>(choice.sum << 16 | choice.disparity) |
                  (ambiguous ? Winner::kAmbiguous : 0) | (carried ? Winner::kCarried : 0)}
        .with_margin(greater(margin, 0));
  }

  /// A proposal is tried if it is near, or if the winner has no margin.
  static CSTEREO_RULE bool tries(Choice winner, Proposal proposal) {
    const bool mends = winner.margin == 0 && proposal.disparity >= 0 &&
                       distance(proposal.disparity, winner.disparity) > kTolerance;
    return proposal.near || mends;
  }

  /// The winner, or else the proposal, or the best match within half a coarse pixel of a near one.
  /// No path has added to its sum, so that is made from the window's cost. The CPU has a window of
  /// its own.
  template <typename AnyWindow>
  CSTEREO_RULE Choice choose(const AnyWindow& window, Choice winner, Proposal proposal) const {
    constexpr int kBias = 3;
    if (!tries(winner, proposal)) return winner;
    int best = 1 << 30;
    const int reach = proposal.near ? coarse.shift : 0;
    for (int i = -reach; i <= reach; ++i) {
      const int d = clamped(proposal.disparity + i, 0, search.disparities - 1);
      best = lesser(best, (window.cost_at(d) + kBias * distance(i, 0)) << 10 | d);
    }
    const int cost = best >> 10;
    const int pull = proposal.near && !proposal.borrowed ? proposal.confidence * rule.pull >> 8 : 0;
    if (cost - pull >= winner.cost) return winner;
    return {best & 1023, cost, cost / 8 + 4, proposal.near ? proposal.confidence : 0, false};
  }

  /// How much more the window costs on the cheaper side of the choice. A blank has no rise.
  template <typename AnyWindow>
  CSTEREO_RULE int rise_beside(const AnyWindow& window, Choice choice) const {
    const int high = lesser(choice.disparity + kProbe, search.disparities);
    const int low = choice.disparity - kProbe >= -1 ? choice.disparity - kProbe : high;
    return window.lesser_cost(low, high) - choice.cost;
  }

  /// A sharp minimum is on a repeating pattern if the right image looks the same at another
  /// disparity. That is sought among the winners round it.
  /// Returns by how much the choice leads the likest.
  CSTEREO_RULE int lead_over_rivals(const Window& window, Choice choice, int rise, int column,
                                    int row) const {
    if (rise <= kSharpRise) return rise;
    constexpr std::uint32_t kNone = 1U << 16;
    std::uint32_t rivals[2 * kRivalsAside + 1];
    CSTEREO_UNROLL
    for (int i = -kRivalsAside; i <= kRivalsAside; ++i) {
      const int x = clamped(column + i * kRivalsApart, 0, propagation.winners.width - 1);
      const int d = propagation.winners(x, rivals_row(row, i)).disparity();
      rivals[i + kRivalsAside] = distance(d, choice.disparity) > kProbe + 1 ? d : kNone;
    }
    // They are tried in rising order: each only once, and by all of a GPU's threads together.
    const auto least_from = [&](std::uint32_t first) {
      std::uint32_t past = kNone;
      for (const std::uint32_t d : rivals) past = d - first < past ? d - first : past;
      return first + past;
    };
    std::uint32_t d = least_from(0);
    if (d >= kNone) return rise;
    const Window matched = window.of_right(choice.disparity);
    int lead = rise;
    for (; d < kNone; d = least_from(d + 1)) {
      lead = lesser(lead, matched.cost_at(static_cast<int>(d)) - choice.cost);
    }
    return lead;
  }

  /// The row of blocks in which rival i lies. Two are above and below, since along a row the paths
  /// may have carried one wrong winner all the way.
  CSTEREO_RULE int rivals_row(int row, int i) const {
    const int v = propagation.blocks.row_of(row - i % 2 * kRivalsApart);
    return clamped(v, 0, propagation.winners.height - 1);
  }

  CSTEREO_RULE int rival_doubt(Choice choice, int rise, int lead) const {
    // Under a near object, the paths have picked the likeliest of many chance matches.
    const int steepness = choice.disparity < coarse.searched ? 4 : 6;
    const int clear_lead = greater(lead - kChanceLead, 0);
    return greater(rise - kSharpRise - steepness * clear_lead, 0) * rule.rival_weight >> 4;
  }

  /// A plain, level bar has no disparity to measure, and takes that of the background above and
  /// below it. It shows as steps of grey along the column, and none along the row.
  CSTEREO_RULE int aperture_doubt(Steps steps) const {
    return (greater(steps.edge - steps.along, 0) * rule.edge_weight +
            greater(steps.bar - steps.along, 0) * rule.bar_weight) >>
           8;
  }

  /// In rows of descriptors: how far along the column step i reaches.
  CSTEREO_RULE int step_reach(int i) const {
    return pixels.count(i == 0 ? kWindowReachY : i * kRowsApart);
  }

  CSTEREO_RULE Steps steps_at(int x, int y) const {
    const Plane<std::uint8_t>& levels = propagation.descriptors.levels;
    const std::ptrdiff_t stride = levels.stride;
    const std::uint8_t *const upper = held(&levels(x, y)), *const lower = held(upper + stride);
    const int along =
        kAlongWeight * (distance(upper[-2], upper[2]) + distance(lower[-2], lower[2]) +
                        distance(*upper, upper[-lesser(kColumnsApart, x)]) +
                        distance(*lower, lower[lesser(kColumnsApart, search.width - 1 - x)]));
    int above = 0, below = 0, edge = 0;
    CSTEREO_UNROLL
    for (int i = 0; i < 3; ++i) {
      const int reach = step_reach(i);
      above = greater(above, distance(*upper, upper[greater(-reach, -y) * stride]));
      below =
          greater(below, distance(*lower, lower[lesser(reach, search.height - 2 - y) * stride]));
      if (i == 0) edge = greater(above, below);
    }
    return {along, edge, lesser(above, below)};
  }
};

}  // namespace rules
}  // namespace cstereo
