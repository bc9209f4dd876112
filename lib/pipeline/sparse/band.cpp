#include "lib/pipeline/sparse/band.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "lib/base/also_for_avx2.h"

namespace cstereo {
namespace sparse {
namespace {

constexpr float kLeastLead = 0.1F;  // Of a unique peak, over the best score elsewhere.

constexpr int kClip = 15;
static_assert(kClip * kClip * kPatchWidth * kPatchHeight <= INT16_MAX,
              "a patch's products are summed in 16 bits, which compilers vectorise well");

CSTEREO_ALSO_FOR_AVX2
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

CSTEREO_ALSO_FOR_AVX2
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

// Compilers vectorise a count, but neither an early exit nor the maximum of floats.
int count_above(const float* scores, int begin, int end, float limit) {
  int above = 0;
  for (int i = begin; i < end; ++i) above += scores[i] > limit;
  return above;
}

int index_of_greatest(const std::vector<float>& scores) {
  constexpr int kRun = 32;
  const int count = static_cast<int>(scores.size());
  int best = 0;
  for (int begin = 0; begin < count; begin += kRun) {
    const int end = std::min(begin + kRun, count);
    if (count_above(scores.data(), begin, end, scores[best]) == 0) continue;
    for (int i = begin; i < end; ++i) {
      if (scores[i] > scores[best]) best = i;
    }
  }
  return best;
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

Peak Band::seek(const Band& other, int x, int y, const Rect& places) const {
  const int columns = places.width, count = columns * places.height;
  const int their_row = y - other.first_top_;
  const float scale = other.inverse_norm_(x, their_row);
  std::vector<float> scores(count);
  std::vector<std::int16_t> sums;
  for (int row = 0; row < places.height; ++row) {
    const int our_row = places.y + row - first_top_;
    sums.assign(columns, 0);
    for (int i = 0; i < kPatchHeight; ++i) {
      add_products(&other.gradient_(x, their_row + i), &gradient_(places.x, our_row + i), columns,
                   sums.data());
    }
    const float* inverse_norms = &inverse_norm_(places.x, our_row);
    float* out = scores.data() + row * columns;
    for (int i = 0; i < columns; ++i) out[i] = sums[i] * scale * inverse_norms[i];
  }

  const int best = index_of_greatest(scores), column = best % columns, row = best / columns;
  const float rival = scores[best] - kLeastLead;
  int rivals = count_above(scores.data(), 0, count, rival);
  for (int i = std::max(row - kPeakReach, 0); i <= row + kPeakReach && i < places.height; ++i) {
    rivals -= count_above(scores.data() + i * columns, std::max(column - kPeakReach, 0),
                          std::min(column + kPeakReach + 1, columns), rival);
  }
  return {places.x + column, places.y + row, scores[best], rivals == 0};
}

}  // namespace sparse
}  // namespace cstereo
