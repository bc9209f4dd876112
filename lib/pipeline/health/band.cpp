#include "lib/pipeline/health/band.h"

#include <algorithm>
#include <cmath>

namespace cstereo {
namespace health {
namespace {

constexpr int kClip = 15;
static_assert(kClip * kClip * kPatchWidth * kPatchHeight <= INT16_MAX,
              "a patch's products are summed in 16 bits, which compilers vectorise well");

void sobel_row(const Grey& image, int y, int sixteenths, std::int16_t* out) {
  const int weights[] = {16 - sixteenths, 32 - sixteenths, 16 + sixteenths, sixteenths};
  const int end = image.width - 1;
  for (int i = 0; i < 4; ++i) {
    const std::uint8_t* row = image.row(std::min(std::max(y + i - 1, 0), image.height - 1));
    const std::int16_t weight = weights[i];
    for (int x = 1; x < end; ++x) out[x] += weight * (row[x + 1] - row[x - 1]);
  }
  for (int x = 1; x < end; ++x) {
    out[x] = std::min<std::int16_t>(std::max<std::int16_t>(out[x] / 32, -kClip), kClip);
  }
}

void add_products(const std::int16_t* patch_row, const std::int16_t* row, int count,
                  std::int16_t* sums) {
  std::int16_t weights[kPatchWidth];  // A copy cannot alias the sums.
  std::copy_n(patch_row, kPatchWidth, weights);
  for (int x = 0; x < count; ++x) {
    std::int16_t sum = sums[x];
    for (int i = 0; i < kPatchWidth; ++i) sum += weights[i] * row[x + i];
    sums[x] = sum;
  }
}

}  // namespace

Band::Band(const Grey& image, int first_top, int last_top, int sixteenths)
    : width_(image.width),
      first_top_(first_top),
      gradient_(width_, last_top - first_top + kPatchHeight),
      energy_(last_x() + 1, last_top - first_top + 1),
      inverse_norm_(energy_.width(), energy_.height()) {
  for (int y = 0; y < gradient_.height(); ++y) {
    sobel_row(image, first_top + y, sixteenths, &gradient_(0, y));
  }
  measure_patches();
}

void Band::measure_patches() {
  std::vector<std::int16_t> columns(width_), ones(kPatchWidth, 1);
  const auto add_row = [&](int y, int sign) {
    const std::int16_t* row = &gradient_(0, y);
    for (int x = 0; x < width_; ++x) columns[x] += sign * row[x] * row[x];
  };
  for (int y = 0; y < kPatchHeight - 1; ++y) add_row(y, 1);
  for (int y = 0; y < energy_.height(); ++y) {
    add_row(y + kPatchHeight - 1, 1);
    add_products(ones.data(), columns.data(), energy_.width(), &energy_(0, y));
    for (int x = 0; x < energy_.width(); ++x) {
      inverse_norm_(x, y) = 1 / std::sqrt(energy_(x, y) + 1.0F);
    }
    add_row(y, -1);
  }
}

std::vector<float> Band::correlate(const Band& other, int x, int y, int first_x, int last_x,
                                   int top) const {
  std::vector<float> scores(last_x - first_x + 1);
  const int begin = std::max(first_x, 0), count = std::min(last_x, this->last_x()) + 1 - begin;
  if (count <= 0) return scores;

  const int their_row = y - other.first_top_, our_row = top - first_top_;
  std::vector<std::int16_t> sums(count);
  for (int i = 0; i < kPatchHeight; ++i) {
    add_products(&other.gradient_(x, their_row + i), &gradient_(begin, our_row + i), count,
                 sums.data());
  }
  const float scale = other.inverse_norm_(x, their_row);
  const float* inverse_norms = &inverse_norm_(begin, our_row);
  float* out = &scores[begin - first_x];
  for (int i = 0; i < count; ++i) out[i] = sums[i] * scale * inverse_norms[i];
  return scores;
}

}  // namespace health
}  // namespace cstereo
