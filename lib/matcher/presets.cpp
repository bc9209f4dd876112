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
    // The size of a block and of a descriptor.
    ROW(paired_rows,                                0,     1,       1,     0,     0),
    ROW(column_shift,                               0,     1,       1,     1,     0),
    ROW(two_words,                                  0,     1,       0,     0,     1),

    // The descriptors.
    ROW(adaptation.denoise.base,                    0,   255,      12,    15,     6),
    ROW(adaptation.denoise.per_sigma,               0,   255,       0,     0,     0),
    ROW(adaptation.denoise.per_share,               0,   255,      36,    36,    35),
    ROW(adaptation.least_denoise,                   0,  4080,      16,     4,     0),
    ROW(adaptation.vertical_denoise,                0,  2040,       0,    15,    16),
    ROW(adaptation.census_threshold.base,           0,   255,       7,     8,    11),
    ROW(adaptation.census_threshold.per_sigma,      0,   255,       0,     0,     0),
    ROW(adaptation.census_threshold.per_share,      0,   255,       2,     1,     3),
    ROW(adaptation.mask_limit.base,                 0,  1000,       0,     0,    87),
    ROW(adaptation.mask_limit.per_sigma,            0,   100,       0,     0,    26),
    ROW(adaptation.mask_limit.per_share,            0,   500,       0,     0,     0),
    ROW(adaptation.code_step,                       1,   256,      19,    19,    19),

    // The penalties. Only a search along 8 paths uses the diagonal ones.
    ROW(p1,                                         1,   255,      10,     9,    12),
    ROW(p2,                                         1,   255,      85,    91,    95),
    ROW(adaptation.horizontal.p1_flat,              0,  4080,     156,   150,   198),
    ROW(adaptation.horizontal.p1_edge,              0,  4080,     139,   138,   200),
    ROW(adaptation.horizontal.p2_flat,              0,  4080,    1900,  2161,  1896),
    ROW(adaptation.horizontal.p2_edge,              0,  4080,       3,     0,     0),
    ROW(adaptation.horizontal.cap,                  0,   255,      85,    91,    95),
    ROW(adaptation.vertical.p1_flat,                0,  4080,     145,   140,   171),
    ROW(adaptation.vertical.p1_edge,                0,  4080,     106,    81,   108),
    ROW(adaptation.vertical.p2_flat,                0,  4080,     645,   582,   640),
    ROW(adaptation.vertical.p2_edge,                0,  4080,     126,   116,   148),
    ROW(adaptation.vertical.cap,                    0,   255,      85,    73,    65),
    ROW(adaptation.diagonal.p1_flat,                0,  4080,       0,   110,   110),
    ROW(adaptation.diagonal.p1_edge,                0,  4080,       0,     0,     0),
    ROW(adaptation.diagonal.p2_flat,                0,  4080,       0,   480,   480),
    ROW(adaptation.diagonal.p2_edge,                0,  4080,       0,    60,    60),
    ROW(adaptation.diagonal.cap,                    0,   255,       0,    48,    48),
    ROW(adaptation.knee.base,                       0,  4080,      18,    13,    34),
    ROW(adaptation.knee.per_sigma,                  0,   255,      22,    27,    32),
    ROW(adaptation.knee.per_share,                  0,  4080,       0,     0,     0),
    ROW(adaptation.edge_scale.base,                 1,  4080,      76,    80,    90),
    ROW(adaptation.edge_scale.per_sigma,            0,   255,       1,     7,     1),
    ROW(adaptation.edge_scale.per_share,            0,  4080,       0,     0,     0),
    ROW(adaptation.p1_gain.base,                    0,   255,      16,    16,    16),
    ROW(adaptation.p1_gain.per_sigma,               0,   255,       1,     0,     0),
    ROW(adaptation.p1_gain.per_share,               0,   255,      83,    89,   124),
    ROW(adaptation.p2_gain.base,                    0,   255,      16,    16,    16),
    ROW(adaptation.p2_gain.per_sigma,               0,   255,       6,     5,     6),
    ROW(adaptation.p2_gain.per_share,               0,   255,       2,     4,     0),

    // Each pixel's match. A GPU holds a winner's slopes in 15 bits.
    ROW(slope_reach,                                1,     7,       4,     4,     4),
    ROW(switch_margin,                              0,    32,       1,     0,     1),
    ROW(near_slack,                                 0,   255,      26,    30,    34),

    // A match's quality. The CPU multiplies in 16 bits, and a sum of 8 paths can reach 2072.
    ROW(adaptation.quality_offset.base,         -4080,  4080,    -534,  -654,  -489),
    ROW(adaptation.quality_offset.per_sigma,     -255,   255,     -44,   -28,   -17),
    ROW(adaptation.quality_offset.per_share,    -4080,  4080,     120,   238,   291),
    ROW(adaptation.contrast_weight,                 0,   255,      39,    61,    58),
    ROW(adaptation.contrast_unit.base,              1,   255,      28,    28,    28),
    ROW(adaptation.contrast_unit.per_sigma,         0,   255,      23,    18,    17),
    ROW(adaptation.contrast_unit.per_share,         0,   255,       0,     0,     0),
    ROW(adaptation.grey_weight,                     0,   255,      75,    56,    68),
    ROW(adaptation.grey_unit.base,                  1,   255,      16,    16,    16),
    ROW(adaptation.grey_unit.per_sigma,             0,   255,       4,     2,     1),
    ROW(adaptation.grey_unit.per_share,             0,   255,       0,     0,     0),
    ROW(quality.margin_weight,                      0,  1023,     144,   134,   127),
    ROW(quality.most_margin,                        0,    31,      26,    26,    26),
    ROW(quality.sum_weight,                         0,    24,       4,     5,     5),
    ROW(quality.cost_weight,                        0,   255,      10,     8,    11),
    ROW(quality.slope_bonus,                        0,   255,      16,    13,    10),
    ROW(quality.most_contrast,                      0,   255,      12,    26,    28),
    ROW(quality.most_grey,                          0,   255,      56,    41,    33),
    ROW(quality.clipped_penalty,                    0,   255,      16,    21,    44),
    ROW(quality.occluded_penalty,                   0,   255,     128,   125,   140),

    // The filters. The CPU takes a mean in 8 bits, which must hold twice the tolerance.
    ROW(tolerance,                                  0,   127,      67,    68,    72),
    ROW(adaptation.alike_grey.base,                 0,  2040,     329,   255,   265),
    ROW(adaptation.alike_grey.per_sigma,            0,    64,       6,     1,    14),
    ROW(adaptation.alike_grey.per_share,            0,   500,       0,     0,     0),
    ROW(agreeing.quality,                           0,   512,      40,     7,     7),
    ROW(agreeing.toll,                              0, 65535,    8110,  2516,  2270),
    ROW(alike.quality,                              0,   512,     117,    37,    26),
    ROW(alike.toll,                                 0, 65535,   23106,  7513,  7908),
    ROW(least_support,                          -1000,  1000,     -70,   -84,   -76),
    ROW(free_support,                            -255,   255,      20,    25,    29),
    ROW(confidence_gain,                            1,   255,      66,    76,    77),
    ROW(speckles.least_size,                        0,  1000,      12,    14,    13),
    ROW(speckles.least_evidence,                    0, 30000,    1659,  1829,  2358),
    ROW(speckles.step,                              0,   127,      12,    10,     8),
    ROW(adaptation.gap_grey.base,                   0,  2040,       0,     0,     0),
    ROW(adaptation.gap_grey.per_sigma,              0,    64,       0,     4,     9),
    ROW(adaptation.gap_grey.per_share,              0,   500,       0,     0,     0),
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
  const int cap = std::max({rule.horizontal.cap, rule.vertical.cap, rule.diagonal.cap});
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
  if (preset.two_words == preset.column_shift || preset.paired_rows > preset.column_shift) {
    throw OptionError(
        "paired_rows, column_shift and two_words must be those of one of the presets: the kernels "
        "are built for no others");
  }
  validate_penalties(preset);
}

}  // namespace cstereo
