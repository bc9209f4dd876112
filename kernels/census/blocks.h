// The blocks' descriptors and penalties, laid out for the kernels that compute costs from them.
#pragma once

#include "kernels/launch/launcher.h"
#include "kernels/rules/descriptor.h"

namespace cstereo {
namespace kernels {

/// Costs are computed for this many adjacent blocks at a time, which share their right descriptors.
constexpr int kBatch = 4;

/// How a block's disparities are spread over lanes, and the sizes that follow from that.
struct BlockLayout {
  int lanes, pairs;   ///< Each lane has a slice of 2 * pairs adjacent disparities.
  int width, height;  ///< In blocks, padded. The width is whole batches.

  CSTEREO_RULE int depth() const { return 2 * pairs * lanes; }

  /// Disparity d of the block at pixel column x meets right word x - d + depth(). A row of those is
  /// interleaved, four words at a time, over as many banks as a slice has fours. So the lanes of a
  /// block read adjacent addresses.
  CSTEREO_RULE int banks() const { return pairs / 2; }
  CSTEREO_RULE int bank_fours() const {
    return rules::round_up(rules::divide_up((2 * width + depth()) / 4, banks()), 8);
  }
};

/// The penalties are those into a block: P1 and P2 from the left, then from above. They are 0 where
/// a path enters the searched area, and in the padding, so a path forgets what it met there.
struct alignas(8) LeftBlock {
  std::uint32_t word, penalties;
};

struct BlockDescriptors {
  BlockLayout layout;
  rules::Plane<LeftBlock> left;
  rules::Plane<uint4> right;          ///< It is banks() * bank_fours() wide.
  rules::Plane<std::uint8_t> levels;  ///< Without padding. Only filled if it has data.
};

/// Fills `to`, padding included, for `width` by `height` blocks.
cudaError_t merge_blocks(const rules::Blocks& blocks, int width, int height,
                         const rules::Descriptors& descriptors, const rules::Adaptation* adaptation,
                         const BlockDescriptors& to, const Launcher& launcher);

}  // namespace kernels
}  // namespace cstereo
