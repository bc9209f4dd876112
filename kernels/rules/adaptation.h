// The parameters that follow a pair's noise and exposure. They are worked out on the processor that
// matches, so no frame waits for the host.
#pragma once

#include "kernels/rules/noise.h"
#include "kernels/rules/paths.h"

namespace cstereo {
namespace rules {

struct DenoiseLimits {
  int vertical, square;
};

struct Adaptation {
  DenoiseLimits denoise;  ///< Like the next two, in 1/8 grey levels: see descriptor.h.
  int census_threshold, mask_limit;
  int quality_offset, contrast_gain, grey_gain;  ///< See Consistency.
  int alike_grey, gap_grey, still_grey;          ///< See Smoothing, GapFilling and Temporal.

  /// For the left and the right image, by denoised grey: its level on the left camera's scale, and
  /// above that the level's code.
  std::uint16_t levels[2][256];
  PenaltyTable penalties;
};

/// A value that rises with the noise. The three terms are in 1/16 of the value's unit.
struct NoiseModel {
  int base;
  int per_sigma;  ///< For each grey level of noise.
  int per_share;  ///< For a pair whose gradients are all noise.

  /// In 1/16 of the unit.
  CSTEREO_RULE int at(Noise noise) const {
    return base + per_sigma * noise.sigma / 16 + per_share * noise.share / 256;
  }
};

/// One direction's penalties, in 1/16 bits of cost: between blocks of equal grey, and across an
/// edge.
struct PenaltyRule {
  int p1_flat, p1_edge, p2_flat, p2_edge;
  int cap;  ///< On both, in whole bits.
};

struct AdaptationRule {
  static constexpr int kCodeBits = 4;

  NoiseModel denoise;    ///< The most that the 3x3 blur moves a pixel, in sigmas of the noise,
  int least_denoise;     ///< plus this, in 1/16 grey levels.
  int vertical_denoise;  ///< The most that the blur along a column moves it, in 1/8 grey levels.
  NoiseModel census_threshold;  ///< In sigmas of the noise.
  NoiseModel mask_limit;        ///< In grey levels: see Census.
  int code_step;                ///< The grey levels from one code to the next.

  PenaltyRule horizontal, vertical, diagonal;
  /// In grey levels. A step of up to `knee` is flat. At `edge_scale` more, a penalty has come three
  /// quarters of the way to its value at an edge.
  NoiseModel knee, edge_scale;
  NoiseModel p1_gain, p2_gain;  ///< Factors. Noise spoils more matches, so paths must carry more.

  NoiseModel quality_offset;  ///< In units of quality: see QualityRule.
  /// In 1/16 units of quality: what a step in grey along the row adds, and what a difference in
  /// grey between the two images takes away,
  int contrast_weight, grey_weight;
  NoiseModel contrast_unit, grey_unit;  ///< for each so many grey levels.
  NoiseModel alike_grey, gap_grey;      ///< In grey levels: see Smoothing and GapFilling.

  /// Sets entry `i` (0 to 255) of each table, and with entry 0 the other fields.
  CSTEREO_RULE void operator()(const PairStatistics& totals, int i, Adaptation& to) const {
    const Noise noise = Noise::of(totals);
    to.levels[0][i] = with_code(i);
    to.levels[1][i] = with_code(matching_left_grey(totals, i));
    to.penalties.horizontal[i] = penalties(horizontal, noise, i);
    to.penalties.vertical[i] = penalties(vertical, noise, i);
    to.penalties.diagonal[i] = penalties(diagonal, noise, i);
    if (i != 0) return;
    to.denoise.vertical = vertical_denoise;
    to.denoise.square =
        clamped((least_denoise + denoise.at(noise) * noise.sigma / 16) / 2, 0, 2040);
    to.census_threshold = clamped(census_threshold.at(noise) * noise.sigma / 32, 0, 2040);
    to.mask_limit = mask_limit.at(noise) / 2;
    to.quality_offset = quality_offset.at(noise) / 16;
    to.contrast_gain = lesser(16 * contrast_weight / contrast_unit.at(noise), 127);
    to.grey_gain = lesser(16 * grey_weight / grey_unit.at(noise), 127);
    to.alike_grey = alike_grey.at(noise) / 16;
    to.gap_grey = gap_grey.at(noise) / 16;
    to.still_grey = 16 + noise.sigma / 4;
  }

  /// A Johnson code: one bit changes at each step, so the Hamming distance of two codes is the
  /// difference of their levels, up to kCodeBits steps.
  CSTEREO_RULE std::uint16_t with_code(int level) const {
    int code = 0;
    for (int bit = 0; bit < kCodeBits; ++bit)
      code |= (level / code_step + bit) / kCodeBits % 2 << bit;
    return static_cast<std::uint16_t>(level | code << 8);
  }

  CSTEREO_RULE std::uint16_t penalties(const PenaltyRule& rule, Noise noise, int step) const {
    const int scale = edge_scale.at(noise);
    const int nearness = 256 * scale / (scale + greater(16 * step - knee.at(noise), 0));
    const int flatness = nearness * nearness >> 8;
    noise.sigma = lesser(noise.sigma, 8 * 16);
    const int p2 = rule.p2_edge + (rule.p2_flat - rule.p2_edge) * flatness / 256;
    const int p1 = rule.p1_edge + (rule.p1_flat - rule.p1_edge) * flatness / 256;
    const int large = lesser((p2 * p2_gain.at(noise) + 128) >> 8, rule.cap);
    const int small = lesser((p1 * p1_gain.at(noise) + 128) >> 8, large);
    return static_cast<std::uint16_t>(small | large << 8);
  }
};

}  // namespace rules
}  // namespace cstereo
