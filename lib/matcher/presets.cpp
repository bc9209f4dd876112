#include "lib/matcher/presets.h"

#include <iterator>

#include "lib/matcher/option_rows.h"

namespace cstereo {
namespace {

// clang-format off
#define ROW(field, least, most, fast, balanced, accurate) \
  {#field, offsetof(PresetParameters, field), least, most, {fast, balanced, accurate}}

// Each field's unit is where it is declared: in presets.h, or in kernels/rules.
constexpr PresetRow kRows[] = {
    //                                          least   most     fast  balanced  accurate
    // The size of a block, and of a coarse pixel.
    ROW(paired_rows,                                0,     1,       1,     0,     0),
    ROW(scale_shift,                                1,     2,       2,     2,     1),

    // The descriptors.
    ROW(adaptation.least_sigma,                     0,   255,      11,    10,    10),
    ROW(adaptation.denoise,                         0,   255,      10,     7,     7),
    ROW(adaptation.denoise_per_share,               0,   255,      97,    83,    83),
    ROW(adaptation.vertical_denoise,                0,  2040,       7,    10,    10),
    ROW(adaptation.census_threshold,                0,   255,      14,    11,    11),
    ROW(adaptation.code_step,                       1,   256,      29,    23,    23),

    // The penalties.
    ROW(p1,                                         1,   255,      10,     9,     9),
    ROW(p2,                                         1,   255,      85,    91,    91),
    ROW(adaptation.horizontal.p1_flat,              0,  4080,     150,   154,   154),
    ROW(adaptation.horizontal.p1_edge,              0,  4080,     121,   258,   258),
    ROW(adaptation.horizontal.p2_flat,              0,  4080,    2495,  2680,  2680),
    ROW(adaptation.horizontal.p2_edge,              0,  4080,       0,     0,     0),
    ROW(adaptation.horizontal.cap,                  0,   255,      85,    91,    91),
    ROW(adaptation.vertical.p1_flat,                0,  4080,     142,   132,   132),
    ROW(adaptation.vertical.p1_edge,                0,  4080,      84,   127,   127),
    ROW(adaptation.vertical.p2_flat,                0,  4080,    1020,   790,   790),
    ROW(adaptation.vertical.p2_edge,                0,  4080,      81,    85,    85),
    ROW(adaptation.vertical.cap,                    0,   255,      85,    73,    73),
    ROW(adaptation.knee,                            0,  4080,      17,    18,    18),
    ROW(adaptation.knee_per_sigma,                  0,   255,      37,    35,    35),
    ROW(adaptation.edge_scale,                      1,  4080,      63,    63,    63),
    ROW(adaptation.p1_per_share,                    0,   255,       6,    39,    39),
    ROW(adaptation.p2_per_sigma,                    0,   255,       0,     2,     2),

    // Each block's winner. A GPU holds a winner's slopes in 15 bits.
    ROW(slope_reach,                                1,     7,       1,     1,     1),
    ROW(verification.pull,                          0,  1023,     200,   233,   233),
    ROW(verification.bar_weight,                    0,  1023,     174,   134,   134),
    ROW(verification.rise_offset,                 -64,   255,      12,    15,    15),
    ROW(verification.rise_weight,                   0,   255,       9,    10,    10),
    ROW(verification.support_weight,                0,  1023,       6,     7,     7),
    ROW(verification.rival_weight,                  0,   255,      40,    39,    39),
    ROW(verification.edge_weight,                   0,  1023,      40,    53,    53),
    ROW(verification.least_margin,               -255,    31,     -30,   -24,   -24),

    // Each pixel's match. The CPU multiplies in 16 bits, and a sum of 8 paths can reach 2072.
    ROW(switch_margin,                              0,    32,       0,     0,     0),
    ROW(near_slack,                                 0,   255,      35,    40,    40),
    ROW(adaptation.quality_offset,              -4080,  4080,    -239,  -682,  -682),
    ROW(adaptation.quality_per_sigma,            -255,   255,     -85,   -84,   -84),
    ROW(adaptation.quality_per_share,           -4080,  4080,    -540,  -219,  -219),
    ROW(adaptation.contrast_weight,                 0,   127,      80,    19,    19),
    ROW(quality.margin_weight,                      0,  1023,     142,   152,   152),
    ROW(quality.sum_weight,                         0,    24,      18,    12,    12),
    ROW(quality.cost_weight,                        0,   255,       9,    12,    12),
    ROW(quality.slope_bonus,                        0,   255,      28,     7,     7),
    ROW(quality.most_contrast,                      0,   255,      14,    38,    38),
    ROW(quality.clipped_penalty,                    0,   255,       4,     8,     8),
    ROW(quality.occluded_penalty,                   0,   255,     118,   115,   115),

    // The filters. The CPU takes a mean in 8 bits, which must hold twice the tolerance.
    ROW(tolerance,                                  0,   127,     109,   127,   127),
    ROW(spread.least,                               0,   127,      10,    10,    10),
    ROW(spread.sure,                                0,   255,     168,   142,   142),
    ROW(spread.gain,                                0,   127,      88,   101,   101),
    ROW(adaptation.alike_grey,                      0,   255,      23,    24,    24),
    ROW(agreeing.quality,                           0,   512,      18,     0,     0),
    ROW(agreeing.toll,                              0, 65535,    4439,  1939,  1939),
    ROW(alike.quality,                              0,   512,     278,    92,    92),
    ROW(alike.toll,                                 0, 65535,   45654, 14721, 14721),
    ROW(least_support,                          -1000,  1000,    -148,  -202,  -202),
    ROW(free_support,                            -255,   255,      32,    15,    15),
    ROW(confidence_gain,                            1,   255,      44,    44,    44),
    ROW(speckles.least_size,                        0,  1000,       3,    12,    12),
    ROW(speckles.least_evidence,                    0, 30000,     929,  1256,  1256),
    ROW(speckles.step,                              0,   127,      13,     8,     8),
    ROW(adaptation.gap_per_sigma,                   0,   160,      36,    14,    14),
};
#undef ROW
// clang-format on

static_assert(sizeof(kRows) / sizeof(PresetRow) == sizeof(PresetParameters) / sizeof(int),
              "every field of PresetParameters needs a row");

PresetParameters column_of(Preset preset) {
  PresetParameters parameters = {};
  for (const PresetRow& row : kRows) row.in(parameters) = row.values[static_cast<int>(preset)];
  validate(parameters);
  return parameters;
}

void validate_penalties(const PresetParameters& preset) {
  require_within("p1", preset.p1, 1, preset.p2);
  // The options' p2 scales the caps, which must still fit in a byte when it is 255.
  const rules::AdaptationRule& rule = preset.adaptation;
  const int cap = std::max(rule.horizontal.cap, rule.vertical.cap);
  if (cap > preset.p2) refuse("p2", preset.p2, "at least the largest cap, " + std::to_string(cap));
  if (!rules::fits_fused_volume(rule.horizontal.cap, rule.vertical.cap)) {
    throw OptionError(
        "twice adaptation.horizontal.cap plus adaptation.vertical.cap must be at most 255, or a "
        "GPU would take the staged engine, which is slower");
  }
}

}  // namespace

const PresetParameters& parameters_of(Preset preset) {
  static const PresetParameters table[] = {column_of(Preset::Fast), column_of(Preset::Balanced),
                                           column_of(Preset::Accurate)};
  return table[static_cast<int>(preset)];
}

std::vector<PresetRow> preset_rows() {
  return {std::begin(kRows), std::end(kRows)};
}

int& parameter(PresetParameters& preset, const std::string& name) {
  for (const PresetRow& row : kRows) {
    if (name == row.name) return row.in(preset);
  }
  throw OptionError("a preset has no parameter " + text::quoted(name));
}

void validate(PresetParameters preset) {
  for (const PresetRow& row : kRows) require_within(row.name, row.in(preset), row.least, row.most);
  validate_penalties(preset);
}

}  // namespace cstereo
