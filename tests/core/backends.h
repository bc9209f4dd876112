// A fixture that runs each test with a backend and a preset. The GPU's have "Gpu" in their names.
#pragma once

#include <string>
#include <tuple>

#include "cstereo/matcher.h"
#include "tests/common/environment.h"
#include "tests/core/layers.h"

namespace cstereo {
namespace test {

using Flavour = std::tuple<Backend, Preset>;

class MatcherTest : public ::testing::TestWithParam<Flavour> {
 public:
  static auto flavours(const std::vector<Preset>& presets) {
    return ::testing::Combine(::testing::Values(Backend::Cpu, Backend::Cuda),
                              ::testing::ValuesIn(presets));
  }

  static std::string name_of(const ::testing::TestParamInfo<Flavour>& info) {
    return (std::get<0>(info.param) == Backend::Cuda ? "Gpu_" : "Cpu_") +
           std::string(to_string(std::get<1>(info.param)));
  }

 protected:
  void SetUp() override {
    std::tie(options_.backend, options_.preset) = GetParam();
    options_.disparities = 32;
    if (on_gpu()) SKIP_WITHOUT_GPU();
  }

  bool on_gpu() const { return options_.backend == Backend::Cuda; }

  Image<Disparity> match(const Pair& pair) const {
    return Matcher(options_).compute(pair.left, pair.right);
  }

  struct Result {
    Image<Disparity> map;
    Image<std::uint8_t> confidence, left, right;
  };

  /// Every output, on the host.
  Result match_fully(const InputImage& left, const InputImage& right) const {
    const RectifyMaps* maps = options_.rectification.get();
    const Image<std::uint8_t> blank(maps ? maps->left.width() : left.width,
                                    maps ? maps->left.height() : left.height, 0xA5);
    Result result = {{blank.width(), blank.height()}, blank, blank, blank};
    Outputs outputs(result.map);
    outputs.confidence = result.confidence;
    outputs.left = result.left;
    outputs.right = result.right;
    Matcher(options_).compute(left, right, outputs);
    return result;
  }

  Options options_;
};

}  // namespace test
}  // namespace cstereo
