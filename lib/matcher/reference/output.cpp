#include "lib/matcher/reference/output.h"

#include "lib/matcher/depth.h"
#include "lib/matcher/reference/pixels.h"

namespace cstereo {
namespace reference {
namespace {

static_assert(rules::kInvalid == kInvalidDisparity, "the rules and the API must agree");

Image<Disparity> filled(const Image<Disparity>& map, const rules::SearchSpace& search,
                        rules::Margins margins) {
  const auto nearest_value = [&](int x, int y, int step) {
    while (x >= 0 && x < map.width() && map(x, y) == kInvalidDisparity) x += step;
    return x >= 0 && x < map.width() ? map(x, y) : kInvalidDisparity;
  };
  Image<Disparity> result = map;
  each_pixel(search.width, search.height, [&](int u, int v) {
    const int x = search.left + u, y = search.top + v;
    if (!margins.within(x, y)) return;
    result(x, y) = rules::background(nearest_value(x, y, -1), nearest_value(x, y, 1));
  });
  return result;
}

template <typename Pixel>
void copy(const Image<Pixel>& from, const ImageView<Pixel>& to) {
  if (to.empty()) return;
  each_pixel(to.width, to.height, [&](int x, int y) { to(x, y) = from(x, y); });
}

}  // namespace

void write_outputs(const MatchPlan& plan, GreyPair& pair, const Estimates& estimates,
                   Image<rules::History>& history, HostNavigation& navigation,
                   const EngineCall& call) {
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
    const rules::Estimate estimate = rule(plane_of(estimates), u, v);
    map(search.left + u, search.top + v) = estimate.disparity;
    confidence(search.left + u, search.top + v) = estimate.confidence;
  });
  navigation.scan(call.navigation, plane_of(map), pair.left.grey(), nullptr);
  if (plan.options.fill_holes) map = filled(map, search, pair.left.margins());
  apply_limits(call.navigation, plane_of(map), plane_of(confidence), nullptr);

  copy(map, call.outputs.disparity);
  copy(confidence, call.outputs.confidence);
  copy(pair.left.pixels, call.outputs.left);
  copy(pair.right.pixels, call.outputs.right);
  if (call.geometry == nullptr) return;
  rules::Reprojection reprojection =
      make_reprojection(*call.geometry, map, call.outputs, call.navigation.decimation());
  reprojection.colours = {pair.left.raw, plane_of(pair.left.remap)};
  each_pixel(reprojection.width(), reprojection.height(), reprojection);
}

}  // namespace reference
}  // namespace cstereo
