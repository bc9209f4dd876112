#include "lib/matcher/reference/descriptors.h"

#include <iterator>
#include <numeric>

#include "lib/matcher/reference/pixels.h"

namespace cstereo {
namespace reference {
namespace {

using rules::Census;

// The denoised image, as far beyond its edges as a window, or a padding row's window, reaches.
class Denoised {
 public:
  Denoised(const rules::Grey& image, rules::DenoiseLimits limits)
      : values_(image.width + 2 * kBorder, image.height + 2 * kBorder) {
    each_pixel(values_.width(), values_.height(), [&](int x, int y) {
      values_(x, y) = rules::denoised(image, x - kBorder, y - kBorder, limits);
    });
  }
  int operator()(int x, int y) const { return values_(x + kBorder, y + kBorder); }

 private:
  static constexpr int kBorder = 8;
  Image<std::int16_t> values_;
};

std::uint32_t compare(const Denoised& image, int x, int y, int threshold) {
  std::uint32_t bits = 0;
  for (int bit = 0; bit < Census::kComparisons; ++bit) {
    const rules::Comparison c = Census::comparison(bit);
    const int b = image(x + c.bx, y + c.by) + Census::threshold_sign(bit) * threshold;
    if (image(x + c.ax, y + c.ay) < b) bits |= 1U << bit;
  }
  return bits;
}

void sample(const rules::Grey& image, std::uint32_t* greys, rules::PairStatistics& statistics) {
  using rules::PatchNoise;
  const rules::SampleGrid grid = rules::SampleGrid::of(image.width, image.height);
  each_pixel(image.width, image.height, [&](int x, int y) {
    if (x % grid.pixel_step == 0 && y % grid.pixel_step == 0 && image(x, y) != 0)
      ++greys[image(x, y)];
    if (x % grid.patch_step != 0 || y % grid.patch_step != 0) return;
    if (x + PatchNoise::kWidth > image.width || y + PatchNoise::kHeight > image.height) return;
    const PatchNoise patch = PatchNoise::at(image, x, y);
    if (patch.clipped) return;
    ++statistics.noise[patch.noise];
    ++statistics.gradient[patch.gradient];
  });
}

template <typename Histogram>
void make_running_total(Histogram& bins) {
  std::partial_sum(std::begin(bins), std::end(bins), std::begin(bins));
}

}  // namespace

rules::Adaptation adapt(const rules::AdaptationRule& rule, const rules::Grey& left,
                        const rules::Grey& right) {
  rules::PairStatistics statistics = {};
  sample(left, statistics.left, statistics);
  sample(right, statistics.right, statistics);
  make_running_total(statistics.noise);
  make_running_total(statistics.gradient);
  make_running_total(statistics.left);
  make_running_total(statistics.right);
  rules::Adaptation adaptation = {};
  for (int i = 0; i < 256; ++i) rule(statistics, i, adaptation);
  return adaptation;
}

DescriptorStore::DescriptorStore(const LevelPlan& plan, const rules::Adaptation& adaptation,
                                 const rules::Grey& left, const rules::Grey& right)
    : left_(describe(plan, adaptation, left, true)),
      right_(describe(plan, adaptation, right, false)),
      disparities_(plan.match_area().disparities) {}

DescriptorStore::Side DescriptorStore::describe(const LevelPlan& plan,
                                                const rules::Adaptation& adaptation,
                                                const rules::Grey& image, bool is_left) {
  const rules::SearchSpace& search = plan.match_area();
  const int width =
      is_left ? rules::Descriptors::left_width(search) : rules::Descriptors::right_width(search);
  const int height = rules::Descriptors::height(search);
  const int first_column = is_left ? search.left : search.right_x(0, search.disparities);
  const Denoised denoised(image, adaptation.denoise);
  const auto entry = [&](int x, int y) {
    return adaptation.levels[is_left ? 0 : 1][denoised(x, y) / 8];
  };
  const auto word = [&](int x, int y) {
    return compare(denoised, x, y, adaptation.census_threshold) |
           static_cast<std::uint32_t>(entry(x, y) >> 8) << Census::kComparisons;
  };

  Side side;
  side.words = {width, height};
  side.levels = {width, height};
  each_pixel(width, height, [&](int u, int v) {
    const int x = rules::clamped(first_column + u, 0, image.width - 1);
    const int y = plan.consistency.image_row(v), lower = y + plan.consistency.pixels.shift;
    side.words(u, v) = word(x, y);
    if (lower != y) {
      side.words(u, v) =
          rules::merge_rows(side.words(u, v), word(x, lower), Census::bits_of_lower_row());
    }
    side.levels(u, v) = (entry(x, y) % 256 + entry(x, lower) % 256 + 1) / 2;
  });
  return side;
}

}  // namespace reference
}  // namespace cstereo
