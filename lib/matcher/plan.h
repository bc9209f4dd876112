// Everything that an engine needs to know about one size of frame, worked out once.
#pragma once

#include "cstereo/options.h"
#include "kernels/rules/input.h"
#include "kernels/rules/output.h"
#include "kernels/rules/upsampling.h"
#include "kernels/rules/verification.h"

namespace cstereo {

struct PresetParameters;

/// The blocks that the paths cross, and how.
struct SgmPlan {
  int width, height, disparities;
  int paths;
  rules::Selection selection;
};

/// The search at one scale, from a grey pair to estimates. The engine fills in the rules' planes
/// and pointers.
struct LevelPlan {
  int width, height;  ///< Of the pair.
  rules::AdaptationRule adaptation;
  SgmPlan sgm;
  rules::Verification verification;
  rules::Consistency consistency;
  rules::Smoothing smoothing;
  rules::Speckles speckles;
  rules::Upsampling upsampling;

  /// With a row for each row of descriptors.
  const rules::SearchSpace& match_area() const { return consistency.search; }
  int quad_columns() const { return rules::quads_in(match_area().width); }
  int quad_rows() const { return rules::quads_in(match_area().height); }
  const rules::Blocks& blocks() const { return verification.propagation.blocks; }

  /// Gives the rules what they read of a frame before there are any winners.
  void attach(const rules::Descriptors& descriptors, const rules::Adaptation* adapted) {
    verification.propagation.descriptors = descriptors;
    consistency.descriptors = upsampling.descriptors = descriptors;
    consistency.adaptation = upsampling.adaptation = adapted;
  }
};

/// The level of the rectified pair, which has the outputs' size, and all that goes with it.
struct MatchPlan : LevelPlan {
  Options options;  ///< With no field left at kFromPreset, and the disparities a number.
  LevelPlan coarse;
  rules::PostProcessing post;

  /// With every row of the searched area.
  const rules::SearchSpace& search() const { return post.search; }
};

/// `options` with the preset's values filled in.
Options resolve_preset(Options options);

/// Throws if inputs of this size don't suit the (resolved) options.
MatchPlan make_plan(const Options& options, int input_width, int input_height);

/// The same two with other values than those of `options.preset`, for tuning. They are not checked.
Options resolve_preset(Options options, const PresetParameters& preset);
MatchPlan make_plan(const Options& options, int input_width, int input_height,
                    const PresetParameters& preset);

}  // namespace cstereo
