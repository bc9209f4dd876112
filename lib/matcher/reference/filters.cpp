#include "lib/matcher/reference/filters.h"

#include <algorithm>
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

Matches draw_together(const rules::Smoothing& rule, const Matches& matches) {
  constexpr int kNear = rules::Smoothing::kNearTolerance;
  Matches drawn = matches;
  each_pixel(matches.width(), matches.height(), [&](int x, int y) {
    const int own = matches(x, y).disparity;
    int rises = 0;
    for (int i = 0; i < 8; ++i) {
      const rules::Direction step = rules::direction(i);
      const int near = disparity_at(matches, x + step.dx, y + step.dy);
      const int opposite = disparity_at(matches, x - step.dx, y - step.dy);
      const bool in_line = rules::distance(near + opposite, 2 * own) <= kNear;
      if (rules::distance(near, own) <= (in_line ? rule.tolerance : kNear)) rises += near - own;
    }
    drawn(x, y).disparity = own + ((rises + 4) >> 3);
  });
  return drawn;
}

// Calls `visit(u, v)` with the offset of each tap.
template <typename Visit>
void each_tap(const rules::Smoothing& rule, const Visit& visit) {
  using Rule = rules::Smoothing;
  const int reach_y = Rule::reach_y(rule.paired_rows);
  for (int j = -reach_y; j <= reach_y; ++j) {
    for (int i = -Rule::kReachX; i <= Rule::kReachX; ++i) {
      visit(i * Rule::kStepX, Rule::tap_row(j));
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

template <int kRows>
void expand(const rules::Upsampling& rule, int column, int row, Estimates& pixels) {
  rules::Value values[kRows][2];
  rule(column, row, values);
  each_pixel(2, kRows, [&](int i, int j) {
    const int x = 2 * column + i, y = kRows * row + j;
    if (x < pixels.width() && y < pixels.height()) pixels(x, y) = values[j][i].estimate();
  });
}

}  // namespace

Image<rules::Winner> verify(const rules::Verification& rule) {
  Image<rules::Winner> verified(rules::quads_in(rule.search.width),
                                rules::quads_in(rule.search.height));
  each_pixel(verified.width(), verified.height(),
             [&](int x, int y) { verified(x, y) = rule(rule.propagation(x, y), x, y); });
  return verified;
}

Matches check_consistency(const rules::Consistency& check, const Image<rules::Winner>& winners) {
  Matches matches(winners.width(), winners.height());
  for (int y = 0; y < matches.height(); ++y) {
    std::vector<std::uint32_t> owners(check.claims(), rules::kUnclaimed);
    std::vector<rules::Candidate> candidates(matches.width());
    const auto owners_of = [&](int x) {
      return &owners[check.claim_index(x, rules::claimed_disparity(candidates[x].claim))];
    };
    for (int x = 0; x < matches.width(); ++x) {
      candidates[x] = check.evaluate(check.row_at(y), x, winners(x, y));
      for (int i = 0; i < 2; ++i) owners_of(x)[i] = std::min(owners_of(x)[i], candidates[x].claim);
    }
    for (int x = 0; x < matches.width(); ++x) {
      matches(x, y) = check.left_right_check(candidates[x], owners_of(x));
    }
  }
  return matches;
}

Smoothed smooth(const rules::Smoothing& rule, int alike_grey, const Matches& matches) {
  const Matches from = rule.mean ? draw_together(rule, matches) : matches;
  Smoothed all = {{from.width(), from.height()}, {from.width(), from.height()}};
  each_pixel(from.width(), from.height(), [&](int x, int y) {
    const rules::Match own = from(x, y);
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
    const rules::Smoothed one = rule(
        own, agreeing, alike, [&](int spread) { return mean_within(rule, from, x, y, spread); });
    all.estimates(x, y) = one.estimate;
    all.evidence(x, y) = one.evidence;
  });
  return all;
}

void remove_speckles(const rules::Speckles& rule, Smoothed& smoothed) {
  struct Pixel {
    int x, y;
  };
  if (rule.least_size == 0) return;
  Estimates& estimates = smoothed.estimates;
  Image<std::uint8_t> seen(estimates.width(), estimates.height());
  std::vector<Pixel> component;
  each_pixel(estimates.width(), estimates.height(), [&](int x, int y) {
    if (seen(x, y) != 0) return;
    seen(x, y) = 1;
    component.assign(1, {x, y});
    int evidence = 0;
    for (std::size_t next = 0; next < component.size(); ++next) {
      const Pixel from = component[next];
      evidence = std::min(evidence + smoothed.evidence(from.x, from.y), rule.least_evidence);
      for (int side = 0; side < 4; ++side) {
        const Pixel to = {from.x + rules::direction(side).dx, from.y + rules::direction(side).dy};
        const int there = disparity_at(estimates, to.x, to.y);
        if (!rule.joined(estimates(from.x, from.y).disparity, there,
                         to.y == from.y ? rule.step_x : rule.step_y))
          continue;
        if (seen(to.x, to.y) == 0) component.push_back(to);
        seen(to.x, to.y) = 1;
      }
    }
    if (rule.keeps(static_cast<int>(component.size()), evidence)) return;
    for (const Pixel& pixel : component) estimates(pixel.x, pixel.y).disparity = kNoMatch;
  });
}

Estimates upsample(rules::Upsampling rule, const Estimates& estimates) {
  rule.estimates = plane_of(estimates);
  Estimates pixels(rule.search.width, rule.search.height);
  each_pixel(estimates.width(), estimates.height(), [&](int column, int row) {
    (rule.paired_rows ? expand<4> : expand<2>)(rule, column, row, pixels);
  });
  return pixels;
}

}  // namespace reference
}  // namespace cstereo
