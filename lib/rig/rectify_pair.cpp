#include "lib/rig/rectify_pair.h"

#include "kernels/rules/tone.h"
#include "lib/rig/remap.h"

namespace cstereo {
namespace {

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

Image<std::uint8_t> rectified(const TonedPair& pair, const rules::RawImage& raw,
                              const RectifyMaps* maps, Image<SourcePoint> RectifyMaps::*side) {
  if (maps == nullptr) {
    Image<std::uint8_t> grey(raw.width, raw.height);
    for (int y = 0; y < raw.height; ++y) pair.read_row(raw, y, &grey(0, y));
    return grey;
  }
  RemapSource source;
  source.size_for(maps);
  for (int y = 0; y < raw.height; ++y) pair.read_row(raw, y, source.row(y));
  const Image<rules::RemapPoint> table = make_remap_table(*maps, side);
  Image<std::uint8_t> grey(table.width(), table.height());
  for (int y = 0; y < grey.height(); ++y) source.remap_row(plane_of(table), y, &grey(0, y));
  return grey;
}

}  // namespace

rules::Tone tone_of(const rules::RawImage& raw, int input_bits, const std::uint16_t* curve) {
  if (raw.sample_bytes == 1) return {0, nullptr};
  return input_bits == 0 ? rules::Tone{0, curve} : rules::Tone{input_bits - 8, nullptr};
}

Image<rules::RemapPoint> make_remap_table(const RectifyMaps& maps,
                                          Image<SourcePoint> RectifyMaps::*side) {
  const Image<SourcePoint>& map = maps.*side;
  // A pixel covers half a pixel round its centre. NaN fails the comparison, and so is outside.
  const auto fixed = [](float position, int size) {
    if (!(position >= -0.5F && position <= size - 0.5F)) return -1;
    const int rounded = (static_cast<int>(position * 512) + 1) >> 1;  // std::lround is a slow call.
    return rules::clamped(rounded, 0, (size - 1) * 256);
  };
  Image<rules::RemapPoint> table(map.width(), map.height());
  for (int y = 0; y < map.height(); ++y) {
    for (int x = 0; x < map.width(); ++x) {
      const rules::RemapPoint point = {fixed(map(x, y).x, maps.source_width),
                                       fixed(map(x, y).y, maps.source_height)};
      table(x, y) = point.y < 0 ? rules::RemapPoint{-1, -1} : point;
    }
  }
  return table;
}

std::shared_ptr<const RemapTables> make_remap_tables(
    const std::shared_ptr<const RectifyMaps>& maps) {
  if (!maps) return std::make_shared<const RemapTables>();
  return std::make_shared<const RemapTables>(
      RemapTables{maps, make_remap_table(*maps, &RectifyMaps::left),
                  make_remap_table(*maps, &RectifyMaps::right)});
}

void TonedPair::set(const InputImage& left_image, const InputImage& right_image, int input_bits) {
  left = raw_of(left_image);
  right = raw_of(right_image);
  left.tone = right.tone = tone_of(left, input_bits, curve_);
  if (left.tone.curve == nullptr) return;
  make_tone_curve(left, right, curve_);
  const rules::Tone tone = left.tone;
  for (int bin = 0; bin < rules::Tone::kBins; ++bin) {
    constexpr int kSamples = 1 << rules::Tone::kBinShift;
    for (int i = 0; i < kSamples; ++i) levels_[bin * kSamples + i] = tone(bin * kSamples + i);
  }
}

void TonedPair::read_row(rules::RawImage raw, int y, std::uint8_t* to) const {
  if (raw.tone.curve == nullptr) return grey_row(raw, y, to);
  const auto* samples = reinterpret_cast<const std::uint16_t*>(raw.data + y * raw.pitch_bytes);
  const int channels = raw.pixel_bytes / 2;
  std::uint8_t toned[3 * kMaxImageSide];
  for (int i = 0; i < raw.width * channels; ++i) toned[i] = levels_[samples[i]];
  grey_row({toned, 0, raw.width, 1, channels, 1, raw.red, raw.green, raw.blue, rules::Tone()}, 0,
           to);
}

RectifiedPair rectify_pair(const InputImage& left, const InputImage& right, const RectifyMaps* maps,
                           int input_bits) {
  TonedPair pair;
  pair.set(left, right, input_bits);
  return {rectified(pair, pair.left, maps, &RectifyMaps::left),
          rectified(pair, pair.right, maps, &RectifyMaps::right)};
}

}  // namespace cstereo
