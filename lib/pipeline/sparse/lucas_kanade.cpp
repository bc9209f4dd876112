// This is Baker and Matthews's inverse compositional form: the gradients are the patch's own, so
// they are worked out once.
#include "lib/pipeline/sparse/lucas_kanade.h"

#include <algorithm>

#include "lib/base/also_for_avx2.h"
#include "lib/rig/matrix.h"

namespace cstereo {
namespace sparse {
namespace {

constexpr int kPixels = kPatchSide * kPatchSide;
constexpr float kMiddle = (kPatchSide - 1) / 2.0F;
constexpr int kMostSteps = 8;
constexpr double kLastStepPx = 0.02, kFarthestPx = 2.5, kMostShear = 0.7;
constexpr double kLeastCorrelation = 0.7;

using Patch = std::array<float, kPixels>;

// Each column has a sum of its own, which lets compilers vectorise this.
template <typename Term>
float sum_of(const Term& term) {
  float sums[kPatchSide] = {};
  for (int row = 0; row < kPixels; row += kPatchSide) {
    for (int i = 0; i < kPatchSide; ++i) sums[i] += term(row + i);
  }
  for (int i = 0; i < 4; ++i) sums[i] = (sums[i] + sums[i + 8]) + (sums[i + 4] + sums[i + 12]);
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

double sum(const Patch& patch) {
  return sum_of([&](int i) { return patch[i]; });
}

double dot(const Patch& a, const Patch& b) {
  return sum_of([&](int i) { return a[i] * b[i]; });
}

// Gives a patch a mean of 0, and returns what would scale it to a length of 1.
double centre(Patch& patch) {
  const float mean = sum(patch) / kPixels;
  for (float& value : patch) value -= mean;
  return 1 / std::sqrt(dot(patch, patch) + 1e-3);
}

// Bilinear. False if the patch leaves the image.
bool sample(const Grey& image, int x, int y, const Shift& shift, Patch& patch) {
  const double top = y + shift.y_px;
  const double middle = x + shift.x_px, slant = std::fabs(shift.shear) * kMiddle;
  if (!(top >= 0 && top + kPatchSide < image.height && middle - slant >= 0 &&
        middle + slant + kPatchSide < image.width)) {
    return false;
  }
  const int first_row = static_cast<int>(top);
  const float down = top - first_row;
  std::uint8_t neighbours[4][kPixels];  // Upper left and right, then lower.
  Patch across;
  for (int row = 0; row < kPatchSide; ++row) {
    const double left = middle + shift.shear * (static_cast<double>(row) - kMiddle);
    const int column = static_cast<int>(left);
    std::fill_n(&across[row * kPatchSide], kPatchSide, static_cast<float>(left - column));
    const std::uint8_t *above = &image(column, first_row + row), *below = above + image.pitch_bytes;
    const std::uint8_t* const starts[] = {above, above + 1, below, below + 1};
    for (int i = 0; i < 4; ++i)
      std::memcpy(&neighbours[i][row * kPatchSide], starts[i], kPatchSide);
  }
  for (int i = 0; i < kPixels; ++i) {
    const auto between_rows = [&](float above, float below) {
      return above + down * (below - above);
    };
    const float left = between_rows(neighbours[0][i], neighbours[2][i]);
    const float right = between_rows(neighbours[1][i], neighbours[3][i]);
    patch[i] = left + across[i] * (right - left);
  }
  return true;
}

// A patch, and how it changes with each of a shift's three numbers. Brightness and contrast are
// free, so the slopes' means and their parts along the patch are taken out of their products.
struct Template {
  Template(const Grey& image, int x, int y) {
    const auto at = [&](int dx, int dy) { return square_at<kPatchSide>(image, x + dx, y + dy); };
    const auto here = at(0, 0), left = at(-1, 0), right = at(1, 0), above = at(0, -1),
               below = at(0, 1);
    for (int i = 0; i < kPixels; ++i) {
      const int row = i / kPatchSide;
      pixels[i] = here[i];
      slopes[0][i] = right[i] - left[i];
      slopes[1][i] = below[i] - above[i];
      slopes[2][i] = slopes[0][i] * (static_cast<float>(row) - kMiddle);
    }
    scale = centre(pixels);
    geometry::Vector sums;
    geometry::Matrix normal;
    for (int i = 0; i < 3; ++i) {
      sums[i] = sum(slopes[i]);
      along[i] = dot(slopes[i], pixels) * scale;
      for (int j = 0; j <= i; ++j) {
        const double rest =
            dot(slopes[i], slopes[j]) - sums[i] * sums[j] / kPixels - along[i] * along[j];
        normal[3 * i + j] = normal[3 * j + i] = rest * scale * scale / 4;
      }
    }
    inverse_normal = geometry::inverse(normal);
  }

  /// Returns the correlation with another patch, and the step that would raise it.
  double compare(Patch& seen, geometry::Vector& step) const {
    const double seen_scale = centre(seen), correlation = dot(pixels, seen) * scale * seen_scale;
    geometry::Vector pulls;
    for (int i = 0; i < 3; ++i)
      pulls[i] = dot(slopes[i], seen) * seen_scale - along[i] * correlation;
    step = geometry::scaled(geometry::times(inverse_normal, pulls),
                            scale / 2 / std::max(correlation, 0.5));
    return correlation;
  }

  Patch pixels, slopes[3];  // The slopes are over two pixels.
  double scale;
  geometry::Vector along;
  geometry::Matrix inverse_normal;
};

CSTEREO_ALSO_FOR_AVX2
bool descend(const Grey& from, int x, int y, const Grey& to, Shift& shift) {
  const Template patch(from, x, y);
  Shift now = shift;
  double correlation = 0;
  for (int i = 0; i < kMostSteps; ++i) {
    Patch seen;
    if (!sample(to, x, y, now, seen)) return false;
    geometry::Vector step;
    correlation = patch.compare(seen, step);
    now.x_px -= step[0];
    now.y_px -= step[1];
    now.shear -= step[2];
    if (std::fabs(step[0]) + std::fabs(step[1]) < kLastStepPx) break;
  }
  // A patch with no gradient across or down gives NaN, which fails these.
  const bool near = std::fabs(now.x_px - shift.x_px) < kFarthestPx &&
                    std::fabs(now.y_px - shift.y_px) < kFarthestPx;
  if (!(near && std::fabs(now.shear) < kMostShear && correlation > kLeastCorrelation)) return false;
  now.y_variance_px2 = std::fabs(2 * (1 - correlation) / kPixels * patch.inverse_normal[4]);
  shift = now;
  return true;
}

}  // namespace

bool refine(const Grey& from, int x, int y, const Grey& to, Shift& shift) {
  const bool inside =
      x >= 1 && y >= 1 && x + kPatchSide < from.width && y + kPatchSide < from.height;
  return inside && descend(from, x, y, to, shift);
}

}  // namespace sparse
}  // namespace cstereo
