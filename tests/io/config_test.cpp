#include "cstereo/config.h"

#include <utility>
#include <vector>

#include "cstereo/option_table.h"
#include "tests/common/environment.h"

namespace cstereo {
namespace test {
namespace {

// The matcher's settings, as a file begins.
const char* const kMatcherSettings =
    "cstereo_settings: 1\npreset: accurate\nbackend: cpu\ndisparities: 96\nmin_disparity: -8\n"
    "roi: [1, 2, 30, 40]\ninput_bits: 12\nthreads: 3\npaths: 8\np1: 7\np2: 99\n"
    "uniqueness_percent: 5\nspeckle_size: 0\nmin_confidence: 40\nsubpixel: false\n"
    "left_right_check: false\nmedian: false\nfill_holes: true\ntemporal: true\n";

class Config : public ::testing::Test {
 protected:
  Options load(const std::string& text, const Options& base = {}) const {
    return load_options(folder_.write("s.yaml", text), base);
  }

  // The message, from the file's name on.
  std::string refusal(const std::string& text) const {
    const std::string message = error_of([&] { load(text); });
    return message.substr(message.find(folder_.path()) == 0 ? folder_.path().size() + 1 : 0);
  }

  TempFolder folder_;
};

TEST_F(Config, LoadsAndSavesTheMatchersSettings) {
  const Options o = load(kMatcherSettings);
  EXPECT_EQ(o.preset, Preset::Accurate);
  EXPECT_EQ(o.backend, Backend::Cpu);
  EXPECT_EQ((std::vector<int>{o.disparities, o.min_disparity, o.roi.x, o.roi.y, o.roi.width,
                              o.roi.height, o.input_bits, o.threads, o.paths, o.p1, o.p2,
                              o.uniqueness_percent, o.speckle_size, o.min_confidence}),
            (std::vector<int>{96, -8, 1, 2, 30, 40, 12, 3, 8, 7, 99, 5, 0, 40}));
  EXPECT_FALSE(o.subpixel || o.left_right_check || o.median);
  EXPECT_TRUE(o.fill_holes && o.temporal);
  save_options(folder_ / "out.yaml", o);
  EXPECT_EQ(contents_of(folder_ / "out.yaml").find(kMatcherSettings), 0u);
}

TEST_F(Config, DefaultsAreSavedAsWordsAndUndoEverySetting) {
  const std::string defaults = encode_options({});
  for (const char* line : {"\np2: preset\n", "\nroi: all\n", "\nthreads: auto\n"}) {
    EXPECT_TRUE(contains(defaults, line));
  }
  const Options undone = load(defaults, load(kMatcherSettings));
  EXPECT_EQ(undone.p2, kFromPreset);
  EXPECT_EQ(encode_options(undone), defaults);
}

TEST_F(Config, WhatAFileLeavesOutStays) {
  Options base;
  base.p1 = 3;
  const Options options = load("median: false", base);
  EXPECT_EQ(options.p1, 3);
  EXPECT_TRUE(!options.median && options.subpixel && options.left_right_check);
  EXPECT_EQ(encode_options(load("# Nothing yet.\n")), encode_options({}));
}

TEST_F(Config, ReadsFilesAsPeopleSaveThem) {
  const std::string clean = "preset: fast\ndisparities: 64\nroi: [0, 8, 90, 40]\ntemporal: true\n";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : clean) utf16 += std::string{letter, '\0'};
  const std::string commented =
      "%YAML:1.0\n---\n# Ours.\npreset: Fast  # Quick.\ndisparities: \"64\"\nroi: "
      "0,8,90,40\ntemporal: Yes\n";
  const std::string files[] = {
      "\xEF\xBB\xBFpreset: fast\r\ndisparities: 64\r\nroi: [0, 8, 90, 40]\r\ntemporal: true",
      commented,
      "preset:\t'fast'\n\ndisparities: 64.0\nroi:\n\t- 0\n\t- 8\n\t- 90\n\t- 40\ntemporal: on\n",
      R"({"preset": "fast", "disparities": 64, "roi": [0, 8, 90, 40], "temporal": true})", utf16};
  for (const std::string& file : files) {
    EXPECT_EQ(encode_options(load(file)), encode_options(load(clean))) << file;
  }
}

TEST_F(Config, NamesAnUnknownKeyAndListsTheKnownOnes) {
  for (const std::string slip : {"dispairties", "min-disparity", "P1", "uniqueness", "version"}) {
    const std::string message = refusal("# A comment.\r\nmedian: true\r\n" + slip + ": 1\r\n");
    EXPECT_TRUE(contains(message, "s.yaml, line 3: '" + slip + "' is not a setting; the settings"));
    for (const OptionRow& row : option_table()) EXPECT_TRUE(contains(message, " " + row.name));
  }
}

TEST_F(Config, TakesCorrectRowsForSelfCalibrate) {
  EXPECT_EQ(load("correct_rows: true\nself_calibrate: auto\n").self_calibrate, Switch::On);
  EXPECT_EQ(load("correct_rows: false\n").self_calibrate, Switch::Auto);
  EXPECT_EQ(load("self_calibrate: false\ncorrect_rows: false\n").self_calibrate, Switch::Off);
  EXPECT_TRUE(contains(error_of([&] { load("correct_rows: 3\n"); }), "must be true or false"));
}

TEST_F(Config, SavesEverySettingEvenAtItsDefault) {
  const Options options = load(
      "engine: staged\nhealth_check: false\nself_calibrate: true\nopacity: 0.25\nmask: it's\n");
  EXPECT_EQ(options.engine, Engine::Staged);
  EXPECT_TRUE(options.self_calibrate == Switch::On && !options.health_check);
  EXPECT_EQ(options.opacity, 0.25);
  const Options again = load(encode_options(options));
  const Options undone = load(encode_options({}), options);
  for (const OptionRow& row : option_table()) {
    EXPECT_TRUE(contains(encode_options({}), "\n" + row.name + ": "));
    EXPECT_EQ(row.get(again), row.get(options));
    EXPECT_EQ(row.get(undone), row.get({}));
  }
}

TEST_F(Config, NamesTheLineOfABadValue) {
  const std::pair<std::string, std::string> faults[] = {
      {"disparities: many", "disparities is 'many', but must be a whole number"},
      {"disparities:", "disparities is empty, but must be a whole number"},
      {"disparities: 6.5", "disparities is '6.5', but must be a whole number"},
      {"disparities: [64]", "disparities must be a single value"},
      {"disparities: 900", "disparities is 900, but must be 1 to 512"},
      {"disparities: 4294967360", "disparities is '4294967360', but must be a whole number"},
      {"p1: auto", "p1 is 'auto', but must be a whole number or preset"},
      {"p1: 60", "p1 is 60, but must be at most p2, which is 50"},
      {"p2: 60", "p2 is given twice"},
      {"median: maybe", "median is 'maybe', but must be true or false"},
      {"preset: quick", "preset is 'quick', but must be fast, balanced or accurate"},
      {"roi: [1, 2, 3]", "roi must be all, or [x, y, width, height]"},
      {"roi: [1, 2, 3, 4.5]", "roi must be all, or [x, y, width, height]"},
      {"roi: {y: 1, x: 2, w: 3, h: 4}", "roi must be all, or [x, y, width, height]"},
      {"roi: [1, 2, 0, 4]", "roi.width is 0, but must be 1 to"},
      {"cstereo_settings: 0", "cstereo_settings is '0', but must be 1"},
      {"median: a: b", "not valid YAML"}};
  for (const auto& fault : faults) {
    EXPECT_TRUE(contains(refusal("p2: 50\n" + fault.first + "\ntemporal: true\n"),
                         "s.yaml, line 2: " + fault.second));
  }
}

TEST_F(Config, RefusesANewerVersionBeforeItsNewKeys) {
  EXPECT_EQ(refusal("new_filter: true\ncstereo_settings: 2\n"),
            "s.yaml, line 2: cstereo_settings is 2: the file needs a newer cstereo; this one reads "
            "version 1");
}

TEST_F(Config, ImpossibleOptionsAreNotSaved) {
  Options options;
  options.disparities = 513;
  EXPECT_THROW(save_options(folder_.write("s.yaml", "p1: 3\n"), options), OptionError);
  EXPECT_EQ(contents_of(folder_ / "s.yaml"), "p1: 3\n");
}

}  // namespace
}  // namespace test
}  // namespace cstereo
