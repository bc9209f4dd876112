// The presets' parameters: one set for all scenes. docs/accuracy.md says how to retune them.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cstereo/options.h"
#include "kernels/rules/upsampling.h"
#include "kernels/rules/verification.h"

namespace cstereo {

/// Costs and penalties are in bits of Hamming distance. A match's quality runs from 0 to 255.
struct PresetParameters {
  int paired_rows;       ///< 1 if two rows of the image share a row of descriptors.
  int block_shift;       ///< 1 if a block is two quads high.
  int path_disparities;  ///< How many the paths cover. The coarse level finds what is nearer.
  int scale_shift;       ///< The coarse level's pixels are 2 to this power wide.
  int p1, p2;  ///< Options' defaults, in bits. Other values scale the adaptation's penalties.
  rules::AdaptationRule adaptation;
  int slope_reach;  ///< In disparities: see Selection.
  rules::VerificationRule verification;
  int near_slack;  ///< In bits: see Consistency.
  rules::QualityRule quality;
  int tolerance;  ///< In 1/16 px: see Smoothing.
  rules::Smoothing::Spread spread;
  rules::Smoothing::Weight agreeing, alike;
  int least_support, free_support;  ///< In units of quality: see Smoothing.
  int confidence_gain;              ///< In 1/64.
  rules::Speckles speckles;         ///< With its size in pixels, as in Options.
  rules::UpsamplingRule upsampling;
};

const PresetParameters& parameters_of(Preset preset);

/// The largest p2 that the fast preset takes.
constexpr int kFastMostP2 = 85;

/// One field of PresetParameters.
struct PresetRow {
  const char* name;  ///< As in C++: "quality.margin_weight".
  std::size_t offset;
  int least, most;  ///< Within these nothing overflows, so all engines give the same bytes.
  int values[3];    ///< By Preset.

  int& in(PresetParameters& preset) const {
    return *reinterpret_cast<int*>(reinterpret_cast<char*>(&preset) + offset);
  }
};

std::vector<PresetRow> preset_rows();

/// Throws OptionError if no row has this name.
int& parameter(PresetParameters& preset, const std::string& name);

/// Throws OptionError for a value outside its limits, or values that the fast kernels cannot serve.
void validate(PresetParameters preset);

}  // namespace cstereo
