#include "lib/matcher/reference/filters.h"

#include <algorithm>
#include <array>
#include <vector>

#include "lib/matcher/reference/pixels.h"

namespace cstereo {
namespace reference {
namespace {

using rules::kNoMatch;

template <typename Pixel>
int disparity_at(const Image<Pixel>& image, int x, int y) {
  return plane_of(image).contains(x, y) ? image(x, y).disparity : kNoMatch;
}

Matches median(const Matches& matches, bool mean) {
  Matches medians = matches;
  each_pixel(matches.width(), matches.height(), [&](int x, int y) {
    std::array<int, 9> window;
    for (int i = 0; i < 9; ++i) window[i] = disparity_at(matches, x + i % 3 - 1, y + i / 3 - 1);
    std::nth_element(window.begin(), window.begin() + 4, window.end());
    int pulls = 0;
    for (const int value : window) pulls += rules::Smoothing::pull(value, window[4]);
    medians(x, y).disparity = window[4] + (mean ? (pulls + 4) >> 3 : 0);
  });
  return medians;
}

// Calls `visit(u, v)` with the offset of each tap.
template <typename Visit>
void each_tap(const rules::Smoothing& rule, const Visit& visit) {
  using Rule = rules::Smoothing;
  const int reach_y = Rule::reach_y(rule.paired_rows);
  for (int j = -reach_y; j <= reach_y; ++j) {
    for (int i = -Rule::kReachX; i <= Rule::kReachX; ++i) {
      if (Rule::has_tap(rule.paired_rows, i, j)) visit(i * Rule::kStepX, j * Rule::kStepY);
    }
  }
}

int mean_within(const rules::Smoothing& rule, const Matches& from, int x, int y, int spread) {
  const int own = from(x, y).disparity;
  int sum = 0, count = 0;
  each_tap(rule, [&](int u, int v) {
    const int tap = disparity_at(from, x + u, y + v), opposite = disparity_at(from, x - u, y - v);
    const bool in_line = rules::distance(tap + opposite, 2 * own) <= 2 * spread;
    if (rules::distance(tap, own) > (in_line ? rule.tolerance : spread)) return;
    sum += tap;
    ++count;
  });
  return (2 * sum + count) / (2 * count);
}

}  // namespace

Matches check_consistency(const rules::Consistency& check, const Image<rules::Winner>& winners) {
  Matches matches(check.search.width, check.search.height);
  for (int y = 0; y < matches.height(); ++y) {
    std::vector<std::uint32_t> owners(check.claims(), rules::kUnclaimed);
    std::vector<rules::Candidate> candidates(matches.width());
    const auto owner = [&](int x) -> std::uint32_t& {
      return owners[check.claim_index(x, rules::claimed_disparity(candidates[x].claim))];
    };
    for (int x = 0; x < matches.width(); ++x) {
      candidates[x] = check.evaluate(check.row_at(plane_of(winners), y), x);
      owner(x) = std::min(owner(x), candidates[x].claim);
    }
    for (int x = 0; x < matches.width(); ++x) {
      matches(x, y) = check.left_right_check(candidates[x], owner(x));
    }
  }
  return matches;
}

Estimates smooth(const rules::Smoothing& rule, int alike_grey, const Matches& matches) {
  const Matches from = rule.median ? median(matches, rule.mean) : matches;
  Estimates estimates(from.width(), from.height(), {kNoMatch, 0, 0});
  each_pixel(from.width(), from.height(), [&](int x, int y) {
    const rules::Match own = from(x, y);
    if (own.disparity == kNoMatch) return;
    rules::Smoothing::Votes agreeing = {}, alike = {};
    each_tap(rule, [&](int u, int v) {
      if (!plane_of(from).contains(x + u, y + v)) return;
      const rules::Match tap = from(x + u, y + v);
      if (rules::distance(tap.disparity, own.disparity) <= rule.tolerance) {
        agreeing = {agreeing.count + 1, agreeing.quality + tap.quality};
      } else if (rules::distance(tap.level, own.level) <= alike_grey) {
        alike = {alike.count + 1, alike.quality + tap.quality};
      }
    });
    estimates(x, y) = rule(own, agreeing, alike,
                           [&](int spread) { return mean_within(rule, from, x, y, spread); });
  });
  return estimates;
}

void remove_speckles(const rules::Speckles& rule, Estimates& estimates) {
  struct Pixel {
    int x, y;
  };
  if (rule.least_size == 0) return;
  Image<std::uint8_t> seen(estimates.width(), estimates.height());
  std::vector<Pixel> component;
  each_pixel(estimates.width(), estimates.height(), [&](int x, int y) {
    if (seen(x, y) != 0) return;
    seen(x, y) = 1;
    component.assign(1, {x, y});
    int evidence = 0;
    for (std::size_t next = 0; next < component.size(); ++next) {
      const Pixel from = component[next];
      evidence = std::min(evidence + estimates(from.x, from.y).evidence, rule.least_evidence);
      for (int side = 0; side < 4; ++side) {
        const Pixel to = {from.x + rules::direction(side).dx, from.y + rules::direction(side).dy};
        const int there = disparity_at(estimates, to.x, to.y);
        if (!rule.joined(estimates(from.x, from.y).disparity, there)) continue;
        if (seen(to.x, to.y) == 0) component.push_back(to);
        seen(to.x, to.y) = 1;
      }
    }
    if (rule.keeps(static_cast<int>(component.size()), evidence)) return;
    for (const Pixel& pixel : component) estimates(pixel.x, pixel.y).disparity = kNoMatch;
  });
}

}  // namespace reference
}  // namespace cstereo
