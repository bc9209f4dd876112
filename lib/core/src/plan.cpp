#include "lib/core/src/plan.h"

#include <algorithm>
#include <cmath>

#include "cstereo/error.h"
#include "lib/core/src/image.h"

namespace cstereo {

Options resolve_preset(Options options) {
  const auto fill = [](int& field, int value) {
    if (field == kFromPreset) field = value;
  };
  fill(options.paths, options.preset == Preset::Accurate ? 8 : 4);
  fill(options.p2, std::max(120, options.p1));
  fill(options.p1, std::min(20, options.p2));
  fill(options.uniqueness_percent, 5);
  fill(options.speckle_size, 100);
  return options;
}

Plan make_plan(const Options& options, int input_width, int input_height) {
  Plan plan = {options, input_width, input_height, options.roi};
  if (const RectifyMaps* maps = options.rectification.get()) {
    if (maps->source_width != input_width || maps->source_height != input_height) {
      throw Error("the images are " + size_text(input_width, input_height) +
                  ", but the rectification is for " +
                  size_text(maps->source_width, maps->source_height));
    }
    plan.width = maps->left.width();
    plan.height = maps->left.height();
  }
  Rect& roi = plan.roi;
  if (roi.width == 0) roi = Rect(0, 0, plan.width, plan.height);
  if (roi.x + roi.width > plan.width || roi.y + roi.height > plan.height) {
    throw OptionError("roi reaches " + size_text(roi.x + roi.width, roi.y + roi.height) +
                      ", but the image is only " + size_text(plan.width, plan.height));
  }
  return plan;
}

Image<rules::Tap> make_taps(const Image<SourcePoint>& map, int source_width, int source_height) {
  // A pixel covers half a pixel round its centre. NaN fails the comparison, and so is outside.
  const auto fixed = [](float position, int size) {
    if (!(position >= -0.5F && position <= size - 0.5F)) return -1;
    return rules::clamped(static_cast<int>(std::lround(position * 256)), 0, (size - 1) * 256);
  };
  Image<rules::Tap> taps(map.width(), map.height());
  for (int y = 0; y < map.height(); ++y) {
    for (int x = 0; x < map.width(); ++x) {
      const rules::Tap tap = {fixed(map(x, y).x, source_width), fixed(map(x, y).y, source_height)};
      taps(x, y) = tap.y < 0 ? rules::Tap{-1, -1} : tap;
    }
  }
  return taps;
}

}  // namespace cstereo
