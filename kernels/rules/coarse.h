// The coarse level. The paths cover only the first disparities of a long range. What lies past them
// is near, and so is large in the image: a match of the shrunk pair finds it, at little cost.
// Noise has averaged out there too, so it also mends and supports the winners that the paths are
// unsure of, as on a road at night.
#pragma once

#include "kernels/rules/filters.h"

namespace cstereo {
namespace rules {

/// Pixel (x, y) of an image at the coarse scale: the mean of a square, 2 or 4 pixels wide.
template <int kShift>
CSTEREO_RULE int shrunk(const Grey& image, int x, int y) {
  constexpr int kSide = 1 << kShift;
  int sum = kSide * kSide / 2;
  CSTEREO_UNROLL
  for (int i = 0; i < kSide * kSide; ++i) {
    sum += image.nearest(kSide * x + i % kSide, kSide * y + i / kSide);
  }
  return sum >> 2 * kShift;
}

/// A whole disparity of the fine level, or less than 0 for none.
struct Proposal {
  int disparity, confidence;
  bool near;      ///< It is at the end of the paths' disparities, or past them.
  bool borrowed;  ///< From a coarse pixel close by.
};

struct CoarseMap {
  static constexpr int kOverlap = 2;  ///< With the disparities that the paths cover.
  static constexpr int kReach = 2;    ///< In coarse pixels.

  int shift;                        ///< A coarse pixel is 2 to this power wide.
  int searched;                     ///< The disparities that the fine level's paths cover.
  Plane<const Estimate> estimates;  ///< Without data for the coarse level itself.

  /// For pixel (x, y) of the fine level's area. The coarse map is unsure of an object's outline, so
  /// a pixel that is not near may borrow from one that is.
  CSTEREO_RULE Proposal at(const SearchSpace& fine, int x, int y) const {
    if (estimates.data == nullptr) return {-1, 0, false, false};
    const int u = ((fine.left + x) >> shift) - (fine.left >> shift);
    const int v = ((fine.top + y) >> shift) - (fine.top >> shift);
    const int offset = fine.min_disparity & ((1 << shift) - 1);
    const int least = (searched - kOverlap + offset) * (16 >> shift);
    const auto whole = [&](int disparity) {
      return ((disparity * (1 << shift) + 8) >> 4) - offset;
    };
    const Estimate own = load_whole(&estimates(u, v));
    const bool has_near = searched < fine.disparities;
    const Proposal plain = {whole(own.disparity), own.confidence,
                            has_near && own.disparity >= least, false};
    if (plain.near || !has_near) return plain;

    const auto rank = [&](int i, int j) { return rank_of(load_whole(&estimates(i, j))); };
    const int best = greater(
        greater(rank(greater(u - kReach, 0), v), rank(lesser(u + kReach, estimates.width - 1), v)),
        greater(rank(u, greater(v - kReach, 0)),
                rank(u, lesser(v + kReach, estimates.height - 1))));
    const int disparity = best >> kConfidenceBits, confidence = best & ((1 << kConfidenceBits) - 1);
    return disparity < least ? plain : Proposal{whole(disparity), confidence, true, true};
  }

  /// The nearest estimate ranks highest, and of those the surest.
  static constexpr int kConfidenceBits = 8;
  static CSTEREO_RULE int rank_of(Estimate estimate) {
    return estimate.disparity * (1 << kConfidenceBits) + estimate.confidence;
  }
};

}  // namespace rules
}  // namespace cstereo
