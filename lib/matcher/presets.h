// The presets' parameters: one set for all scenes. docs/accuracy.md says how they were chosen.
#pragma once

#include "cstereo/options.h"
#include "kernels/rules/filters.h"

namespace cstereo {

/// kernels/rules says what each of these means.
struct PresetParameters {
  int paired_rows, column_shift, two_words;  ///< The size of a block, and of a descriptor.
  int p1, p2;  ///< Options' defaults. Other values scale the adaptation's penalties with them.
  rules::AdaptationRule adaptation;
  int slope_reach;
  int switch_margin, near_slack;
  rules::QualityRule quality;
  int tolerance;
  rules::Smoothing::Weight agreeing, alike;
  int least_support, free_support, confidence_gain;
  rules::Speckles speckles;
};

const PresetParameters& parameters_of(Preset preset);

/// The largest p2 that the fast preset takes.
constexpr int kFastMostP2 = 85;

}  // namespace cstereo
