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
  for (rules::PenaltyRule* along : {&rule.horizontal, &rule.vertical}) {
    for (int* p1 : {&along->p1_flat, &along->p1_edge}) *p1 = *p1 * options.p1 / preset.p1;
    for (int* p2 : {&along->p2_flat, &along->p2_edge, &along->cap}) {
      *p2 = *p2 * options.p2 / preset.p2;
    }
  }
  return rule;
}

LevelPlan plan_level(const Options& options, const PresetParameters& preset,
                     const rules::SearchSpace& area, int image_height) {
  const rules::RowPairing pixels = {preset.paired_rows};
  const int searched = std::min(area.disparities, preset.path_disparities);
  LevelPlan plan = {};
  plan.width = area.right_end;
  plan.height = image_height;
  plan.adaptation = make_adaptation(options, preset);

  rules::Consistency& consistency = plan.consistency;
  consistency.search = area;
  consistency.search.height = pixels.count(area.height);
  consistency.pixels = pixels;
  consistency.left_right = options.left_right_check;
  consistency.subpixel = options.subpixel;
  consistency.near_slack = preset.near_slack;
  consistency.quality = preset.quality;

  // Paired descriptors make quads four rows high, which take the bits of their two middle rows.
  const rules::Blocks blocks = {rules::Census::bits_of_lower_row() ^ (pixels.shift != 0 ? ~0U : 0),
                                preset.block_shift};
  plan.sgm = {plan.quad_columns(),
              blocks.row_of(plan.quad_rows() - 1) + 1,
              searched,
              options.paths,
              {preset.slope_reach, options.uniqueness_percent}};

  plan.verification = {consistency.search,
                       pixels,
                       preset.verification,
                       {preset.scale_shift, searched, {}},
                       {blocks, {}, {}}};

  const bool mean = options.median && options.subpixel;
  plan.smoothing = {mean,
                    pixels.shift != 0,
                    preset.tolerance,
                    preset.spread,
                    preset.agreeing,
                    preset.alike,
                    preset.least_support,
                    preset.free_support,
                    preset.confidence_gain};
  plan.speckles = preset.speckles;
  plan.speckles.least_size = rules::divide_up(options.speckle_size, 4 << pixels.shift);
  // Without the mean, a slanted surface moves in steps of a pixel and is still connected.
  for (int* step : {&plan.speckles.step_x, &plan.speckles.step_y})
    *step = mean ? *step : rules::round_up(*step, 16);
  const rules::GapFilling gaps = {options.median,
                                  options.subpixel ? preset.upsampling.tolerance : 0};
  plan.upsampling = {
      area, pixels.shift != 0, options.subpixel, preset.upsampling, gaps, {}, {}, nullptr, {}};
  return plan;
}

// Its map only proposes, so the options that shape the caller's map do not reach it.
LevelPlan plan_coarse_level(const MatchPlan& plan, const PresetParameters& preset) {
  const int shift = preset.scale_shift;
  const auto count = [&](int first, int length) {
    return ((first + length - 1) >> shift) - (first >> shift) + 1;
  };
  const rules::SearchSpace& fine = plan.search();
  // The end of a range is not trusted, so where it alone reaches that, it searches one past it.
  const int spare = plan.sgm.disparities < fine.disparities ? 1 : 0;
  const rules::SearchSpace area = {fine.left >> shift,
                                   fine.top >> shift,
                                   count(fine.left, fine.width),
                                   count(fine.top, fine.height),
                                   fine.min_disparity >> shift,
                                   count(fine.min_disparity, fine.disparities) + spare,
                                   0,
                                   count(0, plan.width)};
  // Its rows are never paired, so values that were tuned for paired rows do not suit it.
  PresetParameters own = preset.paired_rows != 0 ? parameters_of(Preset::Balanced) : preset;
  own.block_shift = 0;
  own.path_disparities = kMaxDisparities;
  return plan_level(resolve_preset(Options(), own), own, area, count(0, plan.height));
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
  int width = input_width, height = input_height;
  if (const RectifyMaps* maps = options.rectification.get()) {
    if (maps->source_width != input_width || maps->source_height != input_height) {
      throw Error("the images are " + size_text(input_width, input_height) +
                  ", but the rectification is for " +
                  size_text(maps->source_width, maps->source_height));
    }
    width = maps->left.width();
    height = maps->left.height();
  }
  const Rect roi = options.roi.width == 0 ? Rect(0, 0, width, height) : options.roi;
  if (roi.x + roi.width > width || roi.y + roi.height > height) {
    throw OptionError("roi reaches " + size_text(roi.x + roi.width, roi.y + roi.height) +
                      ", but the image is only " + size_text(width, height));
  }
  const int disparities = disparities_for(options, width);
  const rules::SearchSpace area = {roi.x,       roi.y, roi.width, roi.height, options.min_disparity,
                                   disparities, 0,     width};

  MatchPlan plan = {};
  static_cast<LevelPlan&>(plan) = plan_level(options, preset, area, height);
  plan.options = options;
  plan.options.disparities = disparities;
  plan.post.search = area;
  plan.post.least_confidence = options.min_confidence;
  plan.coarse = plan_coarse_level(plan, preset);
  return plan;
}

}  // namespace cstereo
