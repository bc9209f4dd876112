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
    ROW(adaptation.least_sigma,                     0,   255,      11,    11,    11),
    ROW(adaptation.denoise,                         0,   255,       3,     4,     4),
    ROW(adaptation.denoise_per_share,               0,  1023,     310,   627,   400),
    ROW(adaptation.vertical_denoise,                0,  2040,       9,     8,     8),
    ROW(adaptation.census_threshold,                0,   255,      13,    12,    12),
    ROW(adaptation.code_step,                       1,   256,      24,    16,    16),

    // The penalties.
    ROW(p1,                                         1,   255,      10,     9,     9),
    ROW(p2,                                         1,   255,      85,    91,    91),
    ROW(adaptation.horizontal.p1_flat,              0,  4080,     163,   130,   150),
    ROW(adaptation.horizontal.p1_edge,              0,  4080,    1967,   397,   260),
    ROW(adaptation.horizontal.p2_flat,              0,  4080,    3821,  2906,  3089),
    ROW(adaptation.horizontal.p2_edge,              0,  4080,       0,     0,     0),
    ROW(adaptation.horizontal.cap,                  0,   255,      85,    91,    91),
    ROW(adaptation.vertical.p1_flat,                0,  4080,     141,   123,   160),
    ROW(adaptation.vertical.p1_edge,                0,  4080,     280,   734,   146),
    ROW(adaptation.vertical.p2_flat,                0,  4080,    1357,  1167,  1149),
    ROW(adaptation.vertical.p2_edge,                0,  4080,      91,   108,    76),
    ROW(adaptation.vertical.cap,                    0,   255,      85,    73,    73),
    ROW(adaptation.knee,                            0,  4080,       6,    11,    10),
    ROW(adaptation.knee_per_sigma,                  0,   255,      35,    33,    28),
    ROW(adaptation.edge_scale,                      1,  4080,      51,    66,    69),
    ROW(adaptation.p1_per_share,                    0,   255,      11,    17,    22),
    ROW(adaptation.p2_per_sigma,                    0,   255,       1,     1,     5),

    // Each winner. A GPU holds a winner's slopes in 15 bits.
    ROW(slope_reach,                                1,     7,       1,     1,     1),
    ROW(verification.pull,                          0,  1023,      29,    65,    65),
    ROW(verification.bar_weight,                    0,  1023,     235,   201,   201),
    ROW(verification.rise_offset,                 -64,   255,      -5,    -1,    -1),
    ROW(verification.rise_weight,                   0,   255,      10,     8,     8),
    ROW(verification.support_weight,                0,  1023,       5,    11,    11),
    ROW(verification.rival_weight,                  0,   255,      44,    52,    37),
    ROW(verification.edge_weight,                   0,  1023,      23,    67,    67),
    ROW(verification.least_margin,               -255,    31,     -55,   -47,   -47),

    // Each quad's match. The CPU multiplies in 16 bits, and a sum of 8 paths can reach 2072.
    ROW(near_slack,                                 0,   255,       9,    42,    35),
    ROW(adaptation.quality_offset,              -4080,  4080,    -554, -1000, -1000),
    ROW(adaptation.quality_per_sigma,            -255,   255,     -71,   -48,   -48),
    ROW(adaptation.quality_per_share,           -4080,  4080,    -544,  -529,  -529),
    ROW(adaptation.contrast_weight,                 0,   127,     127,    39,    39),
    ROW(quality.margin_weight,                      0,  1023,     158,   191,   191),
    ROW(quality.sum_weight,                         0,    24,       5,    21,    21),
    ROW(quality.cost_weight,                        0,   255,      15,    30,    30),
    ROW(quality.slope_bonus,                        0,   255,      31,     9,     9),
    ROW(quality.most_contrast,                      0,   255,      91,    71,    71),
    ROW(quality.clipped_penalty,                    0,   255,      41,     0,     0),

    // The filters. The CPU takes a mean in 9 bits, which must hold twice the tolerance.
    ROW(tolerance,                                 12,   255,     100,   115,   115),
    ROW(spread.least,                               0,   127,       9,     8,     8),
    ROW(spread.sure,                                0,   255,     170,   152,   152),
    ROW(spread.gain,                                0,   127,     124,   102,   102),
    ROW(adaptation.alike_grey,                      0,   255,      73,    14,    14),
    ROW(agreeing.quality,                           0,   512,      13,     5,     5),
    ROW(agreeing.toll,                              0, 65535,    1778,  1736,  1736),
    ROW(alike.quality,                              0,   512,      90,   108,   108),
    ROW(alike.toll,                                 0, 65535,   15548, 16045, 16045),
    ROW(least_support,                          -1000,  1000,    -129,  -222,  -232),
    ROW(free_support,                            -255,   255,      67,    64,    64),
    ROW(confidence_gain,                            1,   255,      44,    44,    44),
    ROW(speckles.least_size,                        0,  1000,       8,     8,     8),
    ROW(speckles.least_evidence,                    0, 30000,      87,   170,   340),
    ROW(speckles.step_x,                            0,   127,      18,     8,     8),
    ROW(speckles.step_y,                            0,   127,      34,    18,    18),

    // From quads to pixels. A quad outside loses by its level alone, in 16 bits.
    ROW(upsampling.tolerance,                       0,   127,      41,    27,    27),
    ROW(upsampling.level_weight,                    1,    15,       6,     4,     4),
    ROW(upsampling.neighbour_penalty,               0,  8191,      40,    36,    36),
    ROW(upsampling.hole_cost,                       0,   512,     174,   204,   204),
    ROW(adaptation.gap_per_sigma,                   0,   160,      13,    18,    18),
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
