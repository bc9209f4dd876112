// Everything that an engine needs to know about one size of frame, worked out once.
#pragma once

#include "cstereo/options.h"
#include "kernels/rules/input.h"
#include "kernels/rules/output.h"

namespace cstereo {

struct PresetParameters;

/// The blocks that the paths cross, and how.
struct SgmPlan {
  int width, height, disparities;
  int paths;
  rules::Selection selection;
};

/// The engine fills in the rules' planes and pointers.
struct MatchPlan {
  Options options;    ///< With no field left at kFromPreset.
  int width, height;  ///< Of the rectified pair and of the outputs.
  bool two_words;     ///< In a descriptor.
  rules::AdaptationRule adaptation;
  SgmPlan sgm;
  rules::Consistency consistency;
  rules::Smoothing smoothing;
  rules::Speckles speckles;
  rules::PostProcessing post;

  /// With every row of the searched area.
  const rules::SearchSpace& search() const { return post.search; }

  /// With a row for each row of descriptors, matches and estimates.
  const rules::SearchSpace& match_area() const { return consistency.search; }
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
