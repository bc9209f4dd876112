#include "lib/matcher/presets.h"

namespace cstereo {
namespace {

// Only a search along 8 paths uses these.
constexpr rules::PenaltyRule kDiagonal = {110, 0, 480, 60, 48};

PresetParameters fast() {
  PresetParameters p = {};
  p.paired_rows = 1;
  p.column_shift = 1;
  p.two_words = 0;
  p.p1 = 10;
  p.p2 = 85;
  rules::AdaptationRule& a = p.adaptation;
  a.denoise = {12, 0, 36};
  a.census_threshold = {7, 0, 2};
  a.least_denoise = 16;
  a.vertical_denoise = 0;
  a.code_step = 19;
  a.horizontal = {156, 139, 1900, 3, 85};
  a.vertical = {145, 106, 645, 126, 85};
  a.knee = {18, 22, 0};
  a.edge_scale = {76, 1, 0};
  a.p1_gain = {16, 1, 83};
  a.p2_gain = {16, 6, 2};
  a.quality_offset = {-534, -44, 120};
  a.contrast_weight = 39;
  a.grey_weight = 75;
  a.contrast_unit = {28, 23, 0};
  a.grey_unit = {16, 4, 0};
  a.alike_grey = {329, 6, 0};
  p.slope_reach = 4;
  p.switch_margin = 1;
  p.near_slack = 26;
  p.quality = {144, 26, 4, 10, 16, 12, 56, 16, 128};
  p.tolerance = 67;
  p.agreeing = {40, 8110};
  p.alike = {117, 23106};
  p.least_support = -70;
  p.free_support = 20;
  p.confidence_gain = 66;
  p.speckles = {12, 1659, 12};
  return p;
}

PresetParameters balanced() {
  PresetParameters p = {};
  p.paired_rows = 0;
  p.column_shift = 1;
  p.two_words = 0;
  p.p1 = 9;
  p.p2 = 91;
  rules::AdaptationRule& a = p.adaptation;
  a.denoise = {15, 0, 36};
  a.census_threshold = {8, 0, 1};
  a.least_denoise = 4;
  a.vertical_denoise = 15;
  a.code_step = 19;
  a.horizontal = {150, 138, 2161, 0, 91};
  a.vertical = {140, 81, 582, 116, 73};
  a.diagonal = kDiagonal;
  a.knee = {13, 27, 0};
  a.edge_scale = {80, 7, 0};
  a.p1_gain = {16, 0, 89};
  a.p2_gain = {16, 5, 4};
  a.quality_offset = {-654, -28, 238};
  a.contrast_weight = 61;
  a.grey_weight = 56;
  a.contrast_unit = {28, 18, 0};
  a.grey_unit = {16, 2, 0};
  a.alike_grey = {255, 1, 0};
  a.gap_grey = {0, 4, 0};
  p.slope_reach = 4;
  p.switch_margin = 0;
  p.near_slack = 30;
  p.quality = {134, 26, 5, 8, 13, 26, 41, 21, 125};
  p.tolerance = 68;
  p.agreeing = {7, 2516};
  p.alike = {37, 7513};
  p.least_support = -84;
  p.free_support = 25;
  p.confidence_gain = 76;
  p.speckles = {14, 1829, 10};
  return p;
}

PresetParameters accurate() {
  PresetParameters p = {};
  p.paired_rows = 0;
  p.column_shift = 0;
  p.two_words = 1;
  p.p1 = 12;
  p.p2 = 95;
  rules::AdaptationRule& a = p.adaptation;
  a.denoise = {6, 0, 35};
  a.census_threshold = {11, 0, 3};
  a.least_denoise = 0;
  a.vertical_denoise = 16;
  a.mask_limit = {87, 26, 0};
  a.code_step = 19;
  a.horizontal = {198, 200, 1896, 0, 95};
  a.vertical = {171, 108, 640, 148, 65};
  a.diagonal = kDiagonal;
  a.knee = {34, 32, 0};
  a.edge_scale = {90, 1, 0};
  a.p1_gain = {16, 0, 124};
  a.p2_gain = {16, 6, 0};
  a.quality_offset = {-489, -17, 291};
  a.contrast_weight = 58;
  a.grey_weight = 68;
  a.contrast_unit = {28, 17, 0};
  a.grey_unit = {16, 1, 0};
  a.alike_grey = {265, 14, 0};
  a.gap_grey = {0, 9, 0};
  p.slope_reach = 4;
  p.switch_margin = 1;
  p.near_slack = 34;
  p.quality = {127, 26, 5, 11, 10, 28, 33, 44, 140};
  p.tolerance = 72;
  p.agreeing = {7, 2270};
  p.alike = {26, 7908};
  p.least_support = -76;
  p.free_support = 29;
  p.confidence_gain = 77;
  p.speckles = {13, 2358, 8};
  return p;
}

}  // namespace

const PresetParameters& parameters_of(Preset preset) {
  static const PresetParameters table[] = {fast(), balanced(), accurate()};
  return table[static_cast<int>(preset)];
}

}  // namespace cstereo
