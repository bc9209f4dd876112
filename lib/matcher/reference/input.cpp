#include "lib/matcher/reference/input.h"

#include <numeric>

#include "kernels/rules/tone.h"
#include "lib/matcher/reference/pixels.h"

namespace cstereo {
namespace reference {
namespace {

using rules::Tone;
using rules::ToneStatistics;

void make_tone_curve(const rules::RawImage& left, const rules::RawImage& right,
                     std::uint16_t* curve) {
  std::uint32_t bits = 0, level_weights = 0;
  std::vector<std::uint32_t> counts(Tone::kBins), weights(Tone::kBins);
  const int step = ToneStatistics::step(left);
  for (const rules::RawImage& raw : {left, right}) {
    each_pixel(raw.width, raw.height, [&](int x, int y) {
      bits |= ToneStatistics::bits_at(raw, x, y);
      if (x % step != 0 || y % step != 0) return;
      const int sample = ToneStatistics::grid_sample(raw, x / step, y / step, step);
      if (sample != 0) ++counts[sample >> Tone::kBinShift];
    });
  }
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  const rules::ToneRule rule = rules::ToneRule::of(bits, counts.data());
  for (int level = 0; level < 256; ++level) level_weights += rule.level_weight(level);
  for (int bin = 0; bin < Tone::kBins; ++bin) weights[bin] = rule.bin_weight(bin);
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
  const int share = rule.share(level_weights);
  for (int i = 0; i < Tone::kKnots; ++i) curve[i] = rule.knot(i, weights.data(), share);
}

void measure_margins(GreyImage& image) {
  const int lines = image.pixels.width() + image.pixels.height();
  image.spans.resize(lines);
  for (int line = 0; line < lines; ++line) image.margins().measure(image.grey(), line);
}

GreyImage make_grey(const MatchPlan& plan, const rules::RawImage& raw,
                    Image<SourcePoint> RectifyMaps::*side) {
  const RectifyMaps* maps = plan.options.rectification.get();
  GreyImage image;
  image.raw = raw;
  if (maps != nullptr) image.remap = make_remap_table(*maps, side);
  image.pixels = Image<std::uint8_t>(plan.width, plan.height);
  each_pixel(plan.width, plan.height, [&](int x, int y) {
    image.pixels(x, y) =
        maps != nullptr ? rules::rectified_grey(raw, image.remap(x, y)) : raw.grey(x, y);
  });
  measure_margins(image);
  return image;
}

GreyImage shrink(const rules::Grey& from, int scale_shift) {
  const int side = 1 << scale_shift;
  GreyImage image = {};
  image.pixels = {rules::divide_up(from.width, side), rules::divide_up(from.height, side)};
  each_pixel(image.pixels.width(), image.pixels.height(), [&](int x, int y) {
    image.pixels(x, y) = side == 2 ? rules::shrunk<1>(from, x, y) : rules::shrunk<2>(from, x, y);
  });
  measure_margins(image);
  return image;
}

}  // namespace

GreyPair make_grey_pair(const MatchPlan& plan, const InputImage& left, const InputImage& right) {
  GreyPair pair;
  pair.curve.resize(Tone::kKnots);
  rules::RawImage raw[] = {raw_of(left), raw_of(right)};
  raw[0].tone = raw[1].tone = tone_of(raw[0], plan.options.input_bits, pair.curve.data());
  if (raw[0].tone.curve != nullptr) make_tone_curve(raw[0], raw[1], pair.curve.data());
  pair.left = make_grey(plan, raw[0], &RectifyMaps::left);
  pair.right = make_grey(plan, raw[1], &RectifyMaps::right);
  return pair;
}

GreyPair shrink(const GreyPair& pair, int scale_shift) {
  return {{}, shrink(pair.left.grey(), scale_shift), shrink(pair.right.grey(), scale_shift)};
}

}  // namespace reference
}  // namespace cstereo
