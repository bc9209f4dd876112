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
    ROW(adaptation.least_sigma,                     0,   255,      10,    10,    10),
    ROW(adaptation.denoise,                         0,   255,       9,     6,     6),
    ROW(adaptation.denoise_per_share,               0,   255,     105,    88,    88),
    ROW(adaptation.vertical_denoise,                0,  2040,       5,     8,     8),
    ROW(adaptation.census_threshold,                0,   255,      13,    11,    11),
    ROW(adaptation.code_step,                       1,   256,      20,    26,    26),

    // The penalties.
    ROW(p1,                                         1,   255,      10,     9,     9),
    ROW(p2,                                         1,   255,      85,    91,    91),
    ROW(adaptation.horizontal.p1_flat,              0,  4080,     141,   152,   152),
    ROW(adaptation.horizontal.p1_edge,              0,  4080,     131,   308,   308),
    ROW(adaptation.horizontal.p2_flat,              0,  4080,    2184,  2716,  2716),
    ROW(adaptation.horizontal.p2_edge,              0,  4080,       0,     0,     0),
    ROW(adaptation.horizontal.cap,                  0,   255,      85,    91,    91),
    ROW(adaptation.vertical.p1_flat,                0,  4080,     152,   146,   146),
    ROW(adaptation.vertical.p1_edge,                0,  4080,     110,   142,   142),
    ROW(adaptation.vertical.p2_flat,                0,  4080,     940,   833,   833),
    ROW(adaptation.vertical.p2_edge,                0,  4080,      88,    85,    85),
    ROW(adaptation.vertical.cap,                    0,   255,      85,    73,    73),
    ROW(adaptation.knee,                            0,  4080,      16,    13,    13),
    ROW(adaptation.knee_per_sigma,                  0,   255,      26,    35,    35),
    ROW(adaptation.edge_scale,                      1,  4080,      70,    59,    59),
    ROW(adaptation.p1_per_share,                    0,   255,      13,    42,    42),
    ROW(adaptation.p2_per_sigma,                    0,   255,       1,     4,     4),

    // Each block's winner. A GPU holds a winner's slopes in 15 bits.
    ROW(slope_reach,                                1,     7,       1,     1,     1),
    ROW(verification.pull,                          0,  1023,     259,   195,   195),
    ROW(verification.bar_weight,                    0,  1023,     151,   132,   132),
    ROW(verification.rise_offset,                 -64,   255,      -1,     5,     5),
    ROW(verification.rise_weight,                   0,   255,       9,    11,    11),
    ROW(verification.support_weight,                0,  1023,       9,     7,     7),
    ROW(verification.rival_weight,                  0,   255,      72,    72,    72),
    ROW(verification.edge_weight,                   0,  1023,      45,    50,    50),
    ROW(verification.least_margin,               -255,    31,     -33,   -27,   -27),

    // Each pixel's match. The CPU multiplies in 16 bits, and a sum of 8 paths can reach 2072.
    ROW(switch_margin,                              0,    32,       0,     0,     0),
    ROW(near_slack,                                 0,   255,      33,    40,    40),
    ROW(adaptation.quality_offset,              -4080,  4080,    -377,  -922,  -922),
    ROW(adaptation.quality_per_sigma,            -255,   255,    -104,   -67,   -67),
    ROW(adaptation.quality_per_share,           -4080,  4080,    -582,  -214,  -214),
    ROW(adaptation.contrast_weight,                 0,   127,      76,    19,    19),
    ROW(quality.margin_weight,                      0,  1023,     133,   158,   158),
    ROW(quality.sum_weight,                         0,    24,      13,    12,    12),
    ROW(quality.cost_weight,                        0,   255,       9,    12,    12),
    ROW(quality.slope_bonus,                        0,   255,      39,    10,    10),
    ROW(quality.most_contrast,                      0,   255,      15,    34,    34),
    ROW(quality.clipped_penalty,                    0,   255,       2,     4,     4),
    ROW(quality.occluded_penalty,                   0,   255,     127,   118,   118),

    // The filters. The CPU takes a mean in 8 bits, which must hold twice the tolerance.
    ROW(tolerance,                                  0,   127,     127,   109,   109),
    ROW(spread.least,                               0,   127,       5,     9,     9),
    ROW(spread.sure,                                0,   255,     183,   134,   134),
    ROW(spread.gain,                                0,   127,      94,   111,   111),
    ROW(adaptation.alike_grey,                      0,   255,      18,    21,    21),
    ROW(agreeing.quality,                           0,   512,      13,     0,     0),
    ROW(agreeing.toll,                              0, 65535,    2492,  1854,  1854),
    ROW(alike.quality,                              0,   512,     286,    84,    84),
    ROW(alike.toll,                                 0, 65535,   50898, 13970, 13970),
    ROW(least_support,                          -1000,  1000,    -136,  -222,  -222),
    ROW(free_support,                            -255,   255,      36,    19,    19),
    ROW(confidence_gain,                            1,   255,      44,    44,    44),
    ROW(speckles.least_size,                        0,  1000,       3,     8,     8),
    ROW(speckles.least_evidence,                    0, 30000,     882,  1250,  1250),
    ROW(speckles.step,                              0,   127,      16,     8,     8),
    ROW(adaptation.gap_per_sigma,                   0,   160,      34,    20,    20),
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
