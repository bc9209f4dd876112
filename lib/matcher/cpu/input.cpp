#include "lib/matcher/cpu/input.h"

#include <algorithm>

#include "kernels/rules/tone.h"

namespace cstereo {
namespace cpu {

void make_tone_curve(const rules::RawImage& left, const rules::RawImage& right,
                     std::uint16_t* curve) {
  using rules::Tone;
  using rules::ToneStatistics;
  ToneStatistics totals = {};
  const int step = ToneStatistics::step(left);
  for (const rules::RawImage& raw : {left, right}) {
    for (int y = 0; y < raw.height; ++y) {
      const auto* samples = reinterpret_cast<const std::uint16_t*>(raw.data + y * raw.pitch_bytes);
      std::uint32_t bits = 0;
      for (int i = 0; i < raw.width * raw.pixel_bytes / 2; ++i)
        bits |= ToneStatistics::bits_of(samples[i]);
      totals.bits |= bits;
      for (int i = 0; y % step == 0 && i * step < raw.width; ++i) {
        const int sample = ToneStatistics::grid_sample(raw, i, y / step, step);
        totals.counts[sample >> Tone::kBinShift] += sample != 0 ? 1 : 0;
      }
    }
  }
  for (int bin = 1; bin < Tone::kBins; ++bin) totals.counts[bin] += totals.counts[bin - 1];
  const rules::ToneRule rule = rules::ToneRule::of(totals.bits, totals.counts);
  std::uint32_t weights[Tone::kBins], so_far = 0, level_weights = 0;
  for (int bin = 0; bin < Tone::kBins; ++bin) weights[bin] = so_far += rule.bin_weight(bin);
  for (int level = 0; level < 256; ++level) level_weights += rule.level_weight(level);
  const int share = rule.share(level_weights);
  for (int i = 0; i < Tone::kKnots; ++i) curve[i] = rule.knot(i, weights, share);
}

GreyImage::GreyImage(const MatchPlan& plan, Image<SourcePoint> RectifyMaps::*side)
    : grey_(plan.width, plan.height), spans_(plan.width + plan.height) {
  if (plan.options.rectification) remap_ = make_remap_table(*plan.options.rectification, side);
}

std::uint64_t GreyImage::bytes(const MatchPlan& plan) {
  const std::uint64_t each = 1 + (plan.options.rectification ? sizeof(rules::RemapPoint) : 0);
  return each * plan.width * plan.height + sizeof(rules::Span) * (plan.width + plan.height);
}

void GreyImage::convert_row(int y) {
  const rules::RawImage from = raw_;  // Copies, which the stores cannot alias.
  const int width = grey_.width();
  std::uint8_t* to = &grey_(0, y);
  if (remap_.width() > 0) {
    const rules::RemapPoint* points = &remap_(0, y);
    for (int x = 0; x < width; ++x) to[x] = rules::rectified_grey(from, points[x]);
  } else if (from.pixel_bytes == 1) {
    std::copy_n(from.data + y * from.pitch_bytes, width, to);
  } else {
    for (int x = 0; x < width; ++x) to[x] = from.grey(x, y);
  }
}

void GreyImage::measure_margins() {
  for (int line = 0; line < grey_.width() + grey_.height(); ++line) margins().measure(grey(), line);
}

}  // namespace cpu
}  // namespace cstereo
