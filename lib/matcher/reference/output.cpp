#include "lib/matcher/reference/output.h"

#include "lib/matcher/reference/pixels.h"

namespace cstereo {
namespace reference {
namespace {

static_assert(rules::kInvalid == kInvalidDisparity, "the rules and the API must agree");

template <typename Pixel>
void copy(const Image<Pixel>& from, const ImageView<Pixel>& to) {
  if (to.empty()) return;
  each_pixel(to.width, to.height, [&](int x, int y) { to(x, y) = from(x, y); });
}

}  // namespace

void write_outputs(const MatchPlan& plan, const GreyPair& pair, const Estimates& estimates,
                   Image<rules::History>& history, const Outputs& outputs) {
  const rules::SearchSpace& search = plan.search();
  rules::PostProcessing rule = plan.post;

  rule.forget = history.width() == 0;
  if (plan.options.temporal) {
    if (rule.forget) history = {search.width, search.height};
    rule.history = plane_of(history);
  }

  Image<Disparity> map(plan.width, plan.height, kInvalidDisparity);
  Image<std::uint8_t> confidence(plan.width, plan.height);
  each_pixel(search.width, search.height, [&](int u, int v) {
    const rules::Value estimate =
        rule({estimates(u, v).disparity, estimates(u, v).confidence}, u, v);
    map(search.left + u, search.top + v) = estimate.disparity;
    confidence(search.left + u, search.top + v) = estimate.confidence;
  });
  copy(map, outputs.disparity);
  copy(confidence, outputs.confidence);
  copy(pair.left.pixels, outputs.left);
  copy(pair.right.pixels, outputs.right);
}

void fill_holes(const rules::SearchSpace& search, rules::Margins margins,
                const ImageView<Disparity>& map) {
  const auto nearest_value = [&](int x, int y, int step) {
    while (x >= 0 && x < map.width && map(x, y) == kInvalidDisparity) x += step;
    return x >= 0 && x < map.width ? map(x, y) : kInvalidDisparity;
  };
  Image<Disparity> filled(search.width, search.height);
  each_pixel(search.width, search.height, [&](int u, int v) {
    const int x = search.left + u, y = search.top + v;
    filled(u, v) = margins.within(x, y)
                       ? rules::background(nearest_value(x, y, -1), nearest_value(x, y, 1))
                       : map(x, y);
  });
  copy(filled, map.crop({search.left, search.top, search.width, search.height}));
}

}  // namespace reference
}  // namespace cstereo
