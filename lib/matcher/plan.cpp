#include "lib/matcher/plan.h"

#include <algorithm>
#include <utility>

#include "cstereo/error.h"
#include "lib/matcher/presets.h"
#include "lib/rig/raw_image.h"

namespace cstereo {
namespace {

// The options' p1 and p2 scale every penalty, and p2 caps them.
rules::AdaptationRule make_adaptation(const Options& options, const PresetParameters& preset) {
  rules::AdaptationRule rule = preset.adaptation;
  for (rules::PenaltyRule* along : {&rule.horizontal, &rule.vertical, &rule.diagonal}) {
    for (int* p1 : {&along->p1_flat, &along->p1_edge}) *p1 = *p1 * options.p1 / preset.p1;
    for (int* p2 : {&along->p2_flat, &along->p2_edge, &along->cap}) {
      *p2 = *p2 * options.p2 / preset.p2;
    }
  }
  return rule;
}

// Paired descriptors make blocks four rows high, which take the bits of their two middle rows.
rules::Blocks make_blocks(const PresetParameters& preset) {
  const std::uint32_t flip = preset.paired_rows != 0 ? ~0U : 0;
  return {preset.column_shift,
          {rules::Census::bits_of_lower_row(0) ^ flip, rules::Census::bits_of_lower_row(1) ^ flip}};
}

void plan_search(const Rect& roi, const PresetParameters& preset, MatchPlan& plan) {
  const Options& options = plan.options;
  const rules::RowPairing pixels = {preset.paired_rows};
  plan.two_words = preset.two_words != 0;
  plan.adaptation = make_adaptation(options, preset);
  plan.post.search = {
      roi.x, roi.y,     roi.width, roi.height, options.min_disparity, options.disparities,
      0,     plan.width};

  rules::Consistency& consistency = plan.consistency;
  consistency.search = plan.search();
  consistency.search.height = pixels.count(roi.height);
  consistency.pixels = pixels;
  consistency.blocks = make_blocks(preset);
  consistency.left_right = options.left_right_check;
  consistency.subpixel = options.subpixel;
  consistency.switch_margin = preset.switch_margin;
  consistency.near_slack = preset.near_slack;
  consistency.quality = preset.quality;

  plan.sgm.width = consistency.blocks.columns(roi.width);
  plan.sgm.height = rules::Blocks::rows().count(consistency.search.height);
  plan.sgm.disparities = options.disparities;
  plan.sgm.paths = options.paths;
  plan.sgm.selection = {preset.slope_reach, options.uniqueness_percent};
}

void plan_filters(const PresetParameters& preset, MatchPlan& plan) {
  const Options& options = plan.options;
  const rules::RowPairing pixels = plan.consistency.pixels;
  const bool mean = options.median && options.subpixel;
  plan.smoothing = {options.median,        mean,         pixels.shift != 0,    preset.tolerance,
                    preset.agreeing,       preset.alike, preset.least_support, preset.free_support,
                    preset.confidence_gain};
  // Without the mean, a slanted surface moves in steps of up to a pixel and is still connected.
  plan.speckles = {pixels.count(options.speckle_size), preset.speckles.least_evidence,
                   mean ? preset.speckles.step : 16};
  plan.post.pixels = pixels;
  plan.post.subpixel = options.subpixel;
  plan.post.fills_gaps = mean && pixels.shift == 0;
  plan.post.gap_filling = {preset.tolerance};
  plan.post.least_confidence = options.min_confidence;
}

}  // namespace

Options resolve_preset(Options options) {
  const PresetParameters& preset = parameters_of(options.preset);
  return resolve_preset(std::move(options), preset);
}

Options resolve_preset(Options options, const PresetParameters& preset) {
  const auto fill = [](int& field, int value) {
    if (field == kFromPreset) field = value;
  };
  fill(options.paths, 4);
  fill(options.p2, std::max(preset.p2, options.p1));
  fill(options.p1, std::min(preset.p1, options.p2));
  fill(options.uniqueness_percent, 0);
  fill(options.speckle_size, preset.speckles.least_size);
  return options;
}

MatchPlan make_plan(const Options& options, int input_width, int input_height) {
  return make_plan(options, input_width, input_height, parameters_of(options.preset));
}

MatchPlan make_plan(const Options& options, int input_width, int input_height,
                    const PresetParameters& preset) {
  MatchPlan plan = {};
  plan.options = options;
  plan.width = input_width;
  plan.height = input_height;
  if (const RectifyMaps* maps = options.rectification.get()) {
    if (maps->source_width != input_width || maps->source_height != input_height) {
      throw Error("the images are " + size_text(input_width, input_height) +
                  ", but the rectification is for " +
                  size_text(maps->source_width, maps->source_height));
    }
    plan.width = maps->left.width();
    plan.height = maps->left.height();
  }
  const Rect roi = options.roi.width == 0 ? Rect(0, 0, plan.width, plan.height) : options.roi;
  if (roi.x + roi.width > plan.width || roi.y + roi.height > plan.height) {
    throw OptionError("roi reaches " + size_text(roi.x + roi.width, roi.y + roi.height) +
                      ", but the image is only " + size_text(plan.width, plan.height));
  }

  plan_search(roi, preset, plan);
  plan_filters(preset, plan);
  return plan;
}

}  // namespace cstereo
