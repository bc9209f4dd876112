#include "apps/cstereo/eval/score.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "cstereo/error.h"
#include "lib/base/size_text.h"

namespace cstereo {
namespace score {
namespace {

constexpr float kNoValue = std::numeric_limits<float>::infinity();

class Mean {
 public:
  void add(double value) {
    sum_ += value;
    count_ += 1;
  }
  bool empty() const { return count_ == 0; }
  double value() const {
    return empty() ? std::numeric_limits<double>::quiet_NaN() : sum_ / count_;
  }

 private:
  double sum_ = 0, count_ = 0;
};

// Gives each run of holes the smaller, so the farther, of the values at its ends.
void fill_line(float* line, int length, int stride) {
  float before = kNoValue;
  int run_start = 0;
  for (int i = 0; i <= length; ++i) {
    const float value = i < length ? line[i * stride] : kNoValue;
    if (i < length && value == kNoValue) continue;
    for (int j = run_start; j < i; ++j) line[j * stride] = std::min(before, value);
    before = value;
    run_start = i + 1;
  }
}

Image<float> filled(Image<float> map) {
  for (int y = 0; y < map.height(); ++y) fill_line(&map(0, y), map.width(), 1);
  for (int x = 0; x < map.width(); ++x) fill_line(&map(x, 0), map.height(), map.width());
  return map(0, 0) == kNoValue ? Image<float>(map.width(), map.height(), 0) : map;
}

void require_size(const char* name, int width, int height, const Image<float>& truth) {
  if (width == truth.width() && height == truth.height()) return;
  throw Error(std::string(name) + " is " + size_text(width, height) + ", but the truth is " +
              size_text(truth.width(), truth.height()));
}

}  // namespace

Scores score_map(const Image<float>& map, const Image<float>& truth,
                 ImageView<const std::uint8_t> visible) {
  require_size("the map", map.width(), map.height(), truth);
  if (!visible.empty()) require_size("the mask", visible.width, visible.height, truth);

  const Image<float> dense = filled(map);
  Mean density, d1, bad1, d1_kept, mae_kept;
  for (int y = 0; y < truth.height(); ++y) {
    for (int x = 0; x < truth.width(); ++x) {
      if (truth(x, y) == kNoValue) continue;
      const float error = std::abs(dense(x, y) - truth(x, y));
      const bool outlier = error > 3 && error > 0.05F * std::abs(truth(x, y));
      const bool kept = map(x, y) != kNoValue;
      density.add(100 * kept);
      d1.add(100 * outlier);
      if (visible.empty() || visible(x, y) != 0) bad1.add(error > 1 ? 100 : 0);
      if (kept) d1_kept.add(100 * outlier);
      if (kept && !outlier) mae_kept.add(error);
    }
  }
  if (density.empty()) throw Error("the truth has no values");
  return {density.value(), d1.value(), bad1.value(), d1_kept.empty() ? 100 : d1_kept.value(),
          mae_kept.value()};
}

Scores mean_of(const std::vector<Scores>& scenes) {
  const auto mean = [&scenes](double Scores::*figure) {
    Mean all;
    for (const Scores& scene : scenes) all.add(scene.*figure);
    return all.value();
  };
  return {mean(&Scores::density), mean(&Scores::d1), mean(&Scores::bad1), mean(&Scores::d1_kept),
          mean(&Scores::mae_kept)};
}

}  // namespace score
}  // namespace cstereo
