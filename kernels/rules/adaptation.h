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
  DenoiseLimits denoise;  ///< Like the next, in 1/8 grey levels: see descriptor.h.
  int census_threshold;
  int quality_offset, contrast_gain;     ///< See Consistency.
  int alike_grey, gap_grey, still_grey;  ///< See Smoothing, GapFilling and Temporal.

  /// For the left and the right image, by denoised grey: its level on the left camera's scale, and
  /// above that the level's code.
  std::uint16_t levels[2][256];
  PenaltyTable penalties;
};

/// One direction's penalties, in 1/16 bits of cost: between blocks of equal grey, and across an
/// edge.
struct PenaltyRule {
  int p1_flat, p1_edge, p2_flat, p2_edge;
  int cap;  ///< On both, in whole bits.
};

/// A field named `per_sigma` or `per_share` says how its value rises with the noise: see Noise.
struct AdaptationRule {
  static constexpr int kCodeBits = 4;

  int least_sigma;  ///< In 1/16 grey levels.
  /// The most that the 3x3 blur moves a pixel, in 1/16 sigmas of the noise.
  int denoise, denoise_per_share;
  int vertical_denoise;  ///< The most that the blur along a column moves it, in 1/8 grey levels.
  int census_threshold;  ///< In 1/16 sigmas.
  int code_step;         ///< The grey levels from one code to the next.

  PenaltyRule horizontal, vertical;
  /// In 1/16 grey levels. A step of up to `knee` is flat. At `edge_scale` more, a penalty has come
  /// three quarters of the way to its value at an edge.
  int knee, knee_per_sigma, edge_scale;
  /// In 1/16 of the penalty. Noise spoils more matches, so paths must carry more.
  int p1_per_share, p2_per_sigma;

  /// In 1/16 units of quality: what every match has, and what a step of one grey level along the
  /// row adds. See QualityRule.
  int quality_offset, quality_per_sigma, quality_per_share;
  int contrast_weight;
  int alike_grey;     ///< In grey levels: see Smoothing.
  int gap_per_sigma;  ///< In 1/16 grey levels: see GapFilling.

  /// Sets entry `i` (0 to 255) of each table, and with entry 0 the other fields.
  CSTEREO_RULE void operator()(const PairStatistics& totals, int i, Adaptation& to) const {
    const Noise noise = Noise::of(totals, least_sigma);
    to.levels[0][i] = with_code(i);
    to.levels[1][i] = with_code(matching_left_grey(totals, i));
    to.penalties.horizontal[i] = penalties(horizontal, noise, i);
    to.penalties.vertical[i] = penalties(vertical, noise, i);
    if (i != 0) return;
    to.denoise.vertical = vertical_denoise;
    to.denoise.square =
        lesser(noise.by_sigma(denoise + noise.by_share(denoise_per_share)) / 2, 2040);
    to.census_threshold = lesser(noise.by_sigma(census_threshold) / 2, 2040);
    to.quality_offset =
        (quality_offset + noise.by_sigma(quality_per_sigma) + noise.by_share(quality_per_share)) /
        16;
    // A step of grey says less in noise: half as much at a sigma of 1.5.
    to.contrast_gain = 24 * contrast_weight / (24 + noise.sigma);
    to.alike_grey = alike_grey;
    to.gap_grey = noise.by_sigma(gap_per_sigma) / 16;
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
    const int past_knee = greater(16 * step - knee - noise.by_sigma(knee_per_sigma), 0);
    const int nearness = 256 * edge_scale / (edge_scale + past_knee);
    const int flatness = nearness * nearness >> 8;
    noise.sigma = lesser(noise.sigma, 8 * 16);
    const int p2 = rule.p2_edge + (rule.p2_flat - rule.p2_edge) * flatness / 256;
    const int p1 = rule.p1_edge + (rule.p1_flat - rule.p1_edge) * flatness / 256;
    const int large = lesser((p2 * (16 + noise.by_sigma(p2_per_sigma)) + 128) >> 8, rule.cap);
    const int small = lesser((p1 * (16 + noise.by_share(p1_per_share)) + 128) >> 8, large);
    return static_cast<std::uint16_t>(small | large << 8);
  }
};

}  // namespace rules
}  // namespace cstereo
