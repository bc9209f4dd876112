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

Matches median(const Matches& matches) {
  Matches medians = matches;
  each_pixel(matches.width(), matches.height(), [&](int x, int y) {
    std::array<int, 9> window;
    for (int i = 0; i < 9; ++i) window[i] = disparity_at(matches, x + i % 3 - 1, y + i / 3 - 1);
    std::nth_element(window.begin(), window.begin() + 4, window.end());
    medians(x, y).disparity = window[4];
  });
  return medians;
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
      candidates[x] = check.descriptors.two_words()
                          ? check.evaluate<true>(check.row_at<true>(plane_of(winners), y), x)
                          : check.evaluate<false>(check.row_at<false>(plane_of(winners), y), x);
      owner(x) = std::min(owner(x), candidates[x].claim);
    }
    for (int x = 0; x < matches.width(); ++x) {
      matches(x, y) = check.left_right_check(candidates[x], owner(x));
    }
  }
  return matches;
}

Estimates smooth(const rules::Smoothing& rule, int alike_grey, const Matches& matches) {
  using Rule = rules::Smoothing;
  const int reach_y = Rule::reach_y(rule.paired_rows);
  const Matches from = rule.median ? median(matches) : matches;
  Estimates estimates(from.width(), from.height(), {kNoMatch, 0, 0});
  each_pixel(from.width(), from.height(), [&](int x, int y) {
    const rules::Match own = from(x, y);
    if (own.disparity == kNoMatch) return;
    Rule::Votes agreeing = {}, alike = {};
    int disparity_sum = 0;
    for (int j = -reach_y; j <= reach_y; ++j) {
      for (int i = -Rule::kReachX; i <= Rule::kReachX; ++i) {
        if (!Rule::has_tap(rule.paired_rows, i, j)) continue;
        const int u = x + i * Rule::kStepX, v = y + j * Rule::kStepY;
        if (!plane_of(from).contains(u, v)) continue;
        const rules::Match tap = from(u, v);
        if (tap.disparity != kNoMatch &&
            rules::distance(tap.disparity, own.disparity) <= rule.tolerance) {
          agreeing = {agreeing.count + 1, agreeing.quality + tap.quality};
          disparity_sum += tap.disparity;
        } else if (rules::distance(tap.level, own.level) <= alike_grey) {
          alike = {alike.count + 1, alike.quality + tap.quality};
        }
      }
    }
    estimates(x, y) = rule(own, agreeing, disparity_sum, alike);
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
