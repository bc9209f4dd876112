// The presets' parameters: their names, and that their limits are both checked and wide enough.
#include "lib/matcher/presets.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "cstereo/error.h"
#include "cstereo/matcher.h"
#include "scripts/tuning/match.h"
#include "tests/core/layers.h"

namespace cstereo {
namespace test {
namespace {

constexpr int kWidth = 56, kHeight = 24;
constexpr Preset kPresets[] = {Preset::Fast, Preset::Balanced, Preset::Accurate};

Pair scene(int noise) {
  return render(kWidth, kHeight, {wall(3, 0.03), {Rect(26, 6, 16, 12), 11}}, {noise});
}

Options options_for(Preset preset) {
  Options options;
  options.preset = preset;
  options.backend = Backend::Cpu;
  options.disparities = 16;
  options.threads = 1;
  return options;
}

std::pair<std::vector<Disparity>, std::vector<std::uint8_t>> matched(const Options& options,
                                                                     const PresetParameters& preset,
                                                                     const Pair& pair) {
  Image<Disparity> map(kWidth, kHeight);
  Image<std::uint8_t> confidence(kWidth, kHeight);
  tuning::match(options, preset, pair.left, pair.right, map, confidence);
  return {map.pixels(), confidence.pixels()};
}

std::string refusal(const PresetParameters& preset) {
  try {
    validate(preset);
  } catch (const OptionError& error) {
    return error.what();
  }
  return "";
}

TEST(Presets, EachFieldHasOneName) {
  PresetParameters preset = {};
  std::set<const int*> fields;
  for (const PresetRow& row : preset_rows()) fields.insert(&parameter(preset, row.name));
  EXPECT_EQ(fields.size() * sizeof(int), sizeof(preset));
  EXPECT_EQ(&parameter(preset, "quality.margin_weight"), &preset.quality.margin_weight);
  EXPECT_THROW(parameter(preset, "margin_weight"), OptionError);
}

TEST(Presets, AValuePastItsLimitIsRefusedByName) {
  for (const PresetRow& row : preset_rows()) {
    for (const int value : {row.least - 1, row.most + 1}) {
      PresetParameters preset = parameters_of(Preset::Balanced);
      row.in(preset) = value;
      EXPECT_EQ(refusal(preset).find(row.name), 0U) << row.name;
    }
  }
}

TEST(Presets, PenaltiesThatWouldNeedTheStagedEngineAreRefused) {
  PresetParameters preset = parameters_of(Preset::Balanced);
  preset.p2 = 100;
  preset.adaptation.horizontal.cap = 90;
  preset.adaptation.vertical.cap = 75;
  EXPECT_EQ(refusal(preset), "");
  preset.adaptation.vertical.cap = 76;
  EXPECT_NE(refusal(preset).find("staged"), std::string::npos);
  // The fast preset's options are limited so that they never need it either.
  EXPECT_EQ(parameters_of(Preset::Fast).p2, kFastMostP2);
}

TEST(Presets, ThePrivateWayGivesTheMatchersMapUntilAValueIsChanged) {
  const Pair pair = scene(2);
  for (const Preset which : kPresets) {
    const Options options = options_for(which);
    const Image<Disparity> map = Matcher(options).compute(pair.left, pair.right);
    PresetParameters preset = parameters_of(which);
    EXPECT_EQ(matched(options, preset, pair).first, map.pixels());
    preset.spread.least = preset.spread.gain = 0;
    EXPECT_NE(matched(options, preset, pair).first, map.pixels());
  }
}

// Only a few values move at once, as more would leave an empty map, on which any two engines agree.
TEST(Presets, TheCpuEngineAgreesWithTheReferenceAtEveryLimit) {
  const std::vector<PresetRow> rows = preset_rows();
  const Pair pairs[] = {scene(2), scene(30)};
  std::mt19937 random(1);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Options options = options_for(kPresets[random() % 3]);
    if (options.preset != Preset::Fast && random() % 2 == 0) options.paths = 8;
    PresetParameters preset = parameters_of(options.preset);
    const PresetRow& other = rows[random() % rows.size()];
    other.in(preset) = other.least;
    if (!refusal(preset).empty()) preset = parameters_of(options.preset);
    rows[i].in(preset) = rows[i].most;
    if (!refusal(preset).empty()) continue;  // It is tied to another value.
    const Pair& pair = pairs[random() % 2];
    const auto quick = matched(options, preset, pair);
    options.engine = Engine::Staged;
    EXPECT_TRUE(quick == matched(options, preset, pair)) << rows[i].name << ", " << other.name;
  }
}

}  // namespace
}  // namespace test
}  // namespace cstereo
