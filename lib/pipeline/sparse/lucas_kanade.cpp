// This is Baker and Matthews's inverse compositional form: the gradients are the patch's own, so
// they are worked out once.
#include "lib/pipeline/sparse/lucas_kanade.h"

#include <algorithm>
#include <numeric>

#include "lib/rig/matrix.h"

namespace cstereo {
namespace sparse {
namespace {

constexpr int kPixels = kPatchSide * kPatchSide;
constexpr double kMiddle = (kPatchSide - 1) / 2.0;
constexpr int kMostSteps = 8;
constexpr double kLastStepPx = 0.02, kFarthestPx = 2.5, kMostShear = 0.7;
constexpr double kLeastCorrelation = 0.7;

using Patch = std::array<float, kPixels>;

// Each column has a sum of its own, which lets compilers vectorise this.
double dot(const Patch& a, const Patch& b) {
  float sums[kPatchSide] = {};
  for (int row = 0; row < kPixels; row += kPatchSide) {
    for (int i = 0; i < kPatchSide; ++i) sums[i] += a[row + i] * b[row + i];
  }
  return std::accumulate(sums, sums + kPatchSide, 0.0F);
}

void remove_part_along(const Patch& unit, Patch& patch) {
  const float part = dot(unit, patch);
  for (int i = 0; i < kPixels; ++i) patch[i] -= part * unit[i];
}

void remove_mean(Patch& patch) {
  Patch flat;
  flat.fill(1.0F / kPatchSide);
  remove_part_along(flat, patch);
}

// Gives a patch a mean of 0 and a length of 1, and returns what it was scaled by.
float normalise(Patch& patch) {
  remove_mean(patch);
  const float scale = 1 / std::sqrt(dot(patch, patch) + 1e-3);
  for (float& value : patch) value *= scale;
  return scale;
}

// Bilinear. False if the patch leaves the image.
bool sample(const Grey& image, int x, int y, const Shift& shift, Patch& patch) {
  const double top = y + shift.y_px;
  if (!(top >= 0 && top + kPatchSide < image.height)) return false;
  const int first_row = static_cast<int>(top);
  const float down = top - first_row;
  for (int row = 0; row < kPatchSide; ++row) {
    const double left = x + shift.x_px + shift.shear * (row - kMiddle);
    if (!(left >= 0 && left + kPatchSide < image.width)) return false;
    const int column = static_cast<int>(left);
    const float across = left - column;
    const std::uint8_t* above = image.row(first_row + row) + column;
    const std::uint8_t* below = image.row(first_row + row + 1) + column;
    float line[kPatchSide + 1];
    for (int i = 0; i <= kPatchSide; ++i) line[i] = above[i] + down * (below[i] - above[i]);
    for (int i = 0; i < kPatchSide; ++i) {
      patch[row * kPatchSide + i] = line[i] + across * (line[i + 1] - line[i]);
    }
  }
  return true;
}

// A normalised patch, and how it changes with each of a shift's three numbers.
struct Template {
  Template(const Grey& image, int x, int y) {
    for (int row = 0; row < kPatchSide; ++row) {
      const std::uint8_t *above = image.row(y + row - 1) + x, *here = image.row(y + row) + x,
                         *below = image.row(y + row + 1) + x;
      for (int i = 0, at = row * kPatchSide; i < kPatchSide; ++i, ++at) {
        pixels[at] = here[i];
        slopes[0][at] = here[i + 1] - here[i - 1];
        slopes[1][at] = below[i] - above[i];
        slopes[2][at] = slopes[0][at] * static_cast<float>(row - kMiddle);
      }
    }
    const float scale = normalise(pixels) / 2;
    for (Patch& slope : slopes) {
      for (float& value : slope) value *= scale;
      remove_mean(slope);
      remove_part_along(pixels, slope);
    }
    geometry::Matrix normal;
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j <= i; ++j)
        normal[3 * i + j] = normal[3 * j + i] = dot(slopes[i], slopes[j]);
    }
    inverse_normal = geometry::inverse(normal);
  }

  Patch pixels, slopes[3];
  geometry::Matrix inverse_normal;
};

}  // namespace

bool refine(const Grey& from, int x, int y, const Grey& to, Shift& shift) {
  if (x < 1 || y < 1 || x + kPatchSide >= from.width || y + kPatchSide >= from.height) return false;
  const Template patch(from, x, y);
  Shift now = shift;
  double correlation = 0;
  for (int i = 0; i < kMostSteps; ++i) {
    Patch seen;
    if (!sample(to, x, y, now, seen)) return false;
    normalise(seen);
    correlation = dot(patch.pixels, seen);
    const geometry::Vector pulls = {
        {dot(patch.slopes[0], seen), dot(patch.slopes[1], seen), dot(patch.slopes[2], seen)}};
    const geometry::Vector step = geometry::scaled(geometry::times(patch.inverse_normal, pulls),
                                                   1 / std::max(correlation, 0.5));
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

}  // namespace sparse
}  // namespace cstereo
