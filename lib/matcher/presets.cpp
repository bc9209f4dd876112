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
    // What the paths cover, and the size of a coarse pixel.
    ROW(paired_rows,                                0,     1,       1,     0,     0),
    ROW(block_shift,                                0,     1,       0,     1,     0),
    ROW(path_disparities,                          32,   512,      96,   128,   256),
    ROW(scale_shift,                                1,     2,       2,     2,     1),

    // The descriptors.
    ROW(adaptation.least_sigma,                     0,   255,      11,    10,    10),
    ROW(adaptation.denoise,                         0,   255,       3,     4,     2),
    ROW(adaptation.denoise_per_share,               0,  1023,     411,   669,   316),
    ROW(adaptation.vertical_denoise,                0,  2040,       9,     8,    12),
    ROW(adaptation.census_threshold,                0,   255,      13,    13,    13),
    ROW(adaptation.code_step,                       1,   256,      24,    17,    18),

    // The penalties.
    ROW(p1,                                         1,   255,      10,     9,     9),
    ROW(p2,                                         1,   255,      85,    91,    91),
    ROW(adaptation.horizontal.p1_flat,              0,  4080,     156,   128,   150),
    ROW(adaptation.horizontal.p1_edge,              0,  4080,    1940,   420,   260),
    ROW(adaptation.horizontal.p2_flat,              0,  4080,    3512,  3100,  3089),
    ROW(adaptation.horizontal.p2_edge,              0,  4080,       0,     0,     0),
    ROW(adaptation.horizontal.cap,                  0,   255,      85,    91,    91),
    ROW(adaptation.vertical.p1_flat,                0,  4080,     148,   114,   160),
    ROW(adaptation.vertical.p1_edge,                0,  4080,     274,   760,   146),
    ROW(adaptation.vertical.p2_flat,                0,  4080,    1411,  1174,  1149),
    ROW(adaptation.vertical.p2_edge,                0,  4080,     102,   103,    76),
    ROW(adaptation.vertical.cap,                    0,   255,      85,    73,    73),
    ROW(adaptation.knee,                            0,  4080,       0,    12,    10),
    ROW(adaptation.knee_per_sigma,                  0,   255,      36,    36,    28),
    ROW(adaptation.edge_scale,                      1,  4080,      54,    65,    69),
    ROW(adaptation.p1_per_share,                    0,   255,      11,    19,    22),
    ROW(adaptation.p2_per_sigma,                    0,   255,       2,     1,     3),

    // Each winner. A GPU holds a winner's slopes in 15 bits.
    ROW(slope_reach,                                1,     7,       1,     1,     1),
    ROW(verification.pull,                          0,  1023,      24,    46,     0),
    ROW(verification.bar_weight,                    0,  1023,     280,   200,   200),
    ROW(verification.rise_offset,                 -64,   255,      -3,     2,     3),
    ROW(verification.rise_weight,                   0,   255,      11,    11,     9),
    ROW(verification.support_weight,                0,  1023,       3,     6,     0),
    ROW(verification.rival_weight,                  0,   255,      36,    45,    28),
    ROW(verification.edge_weight,                   0,  1023,      22,    60,    70),
    ROW(verification.least_margin,               -255,    31,     -50,   -44,   -51),

    // Each quad's match. The CPU multiplies in 16 bits, and a sum of 8 paths can reach 2072.
    ROW(near_slack,                                 0,   255,       9,    40,    40),
    ROW(adaptation.quality_offset,              -4080,  4080,    -670, -1004, -1186),
    ROW(adaptation.quality_per_sigma,            -255,   255,     -80,   -60,   -37),
    ROW(adaptation.quality_per_share,           -4080,  4080,    -800,  -536,  -268),
    ROW(adaptation.contrast_weight,                 0,   127,     109,    41,    32),
    ROW(quality.margin_weight,                      0,  1023,     165,   169,   196),
    ROW(quality.sum_weight,                         0,    24,       7,    20,    20),
    ROW(quality.cost_weight,                        0,   255,      23,    25,    26),
    ROW(quality.slope_bonus,                        0,   255,      23,    12,    12),
    ROW(quality.most_contrast,                      0,   255,      91,    76,    50),
    ROW(quality.clipped_penalty,                    0,   255,      36,     0,     7),

    // The filters. The CPU takes a mean in 9 bits, which must hold twice the tolerance.
    ROW(tolerance,                                 12,   255,      97,   116,   118),
    ROW(spread.least,                               0,   127,       9,     8,     7),
    ROW(spread.sure,                                0,   255,     173,   156,   156),
    ROW(spread.gain,                                0,   127,     127,   105,   110),
    ROW(adaptation.alike_grey,                      0,   255,      67,    18,    23),
    ROW(agreeing.quality,                           0,   512,      12,     4,     3),
    ROW(agreeing.toll,                              0, 65535,    1750,  1600,  1486),
    ROW(alike.quality,                              0,   512,      88,   108,    82),
    ROW(alike.toll,                                 0, 65535,   15434, 15183, 13152),
    ROW(least_support,                          -1000,  1000,    -127,  -200,  -192),
    ROW(free_support,                            -255,   255,      26,     6,    20),
    ROW(confidence_gain,                            1,   255,      44,    44,    44),
    ROW(speckles.least_size,                        0,  1000,       8,     8,     8),
    ROW(speckles.least_evidence,                    0, 30000,     192,   260,   393),
    ROW(speckles.step_x,                            0,   127,      15,     8,    10),
    ROW(speckles.step_y,                            0,   127,      33,    18,    16),

    // From quads to pixels. A quad outside loses by its level alone, in 16 bits.
    ROW(upsampling.tolerance,                       0,   127,      38,    28,    27),
    ROW(upsampling.level_weight,                    1,    15,       5,     4,     5),
    ROW(upsampling.neighbour_penalty,               0,  8191,      30,    38,    64),
    ROW(upsampling.hole_cost,                       0,   512,     188,   186,   200),
    ROW(adaptation.gap_per_sigma,                   0,   160,      12,    17,    18),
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
