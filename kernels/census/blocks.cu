// In each row of blocks, the first threads take a left block each, and the rest four right words.
// What the padding holds does not matter, so it repeats the nearest descriptor.
#include "kernels/census/blocks.h"

#include "kernels/launch/launch.cuh"

namespace cstereo {
namespace kernels {
namespace {

struct MergeBlocks {
  rules::Blocks blocks;
  int width, height, left_threads;
  rules::Descriptors descriptors;
  const rules::PenaltyTable* penalties;
  BlockDescriptors to;

  __device__ void operator()(int i, int y) const {
    if (i >= left_threads) return merge_right(i - left_threads, y);
    if (i < to.layout.width) merge_left(i, y);
  }

  __device__ void merge_left(int x, int y) const {
    const int u = rules::lesser(x, width - 1), v = rules::lesser(y, height - 1);
    const rules::Plane<std::uint8_t>& levels = descriptors.levels;
    const int level = blocks.level(levels, u, v);
    const int step_x = rules::distance(level, blocks.level(levels, rules::greater(u - 1, 0), v));
    const int step_y = rules::distance(level, blocks.level(levels, u, rules::greater(v - 1, 0)));
    const std::uint32_t from_left = x > 0 && x < width ? __ldg(penalties->horizontal + step_x) : 0;
    const std::uint32_t from_above = y > 0 && y < height ? __ldg(penalties->vertical + step_y) : 0;
    to.left(x, y) = {blocks.descriptor(descriptors.left, 2 * u, v), from_left | from_above << 16};
    if (to.levels.data != nullptr && to.levels.contains(x, y)) to.levels(x, y) = level;
  }

  __device__ void merge_right(int four, int y) const {
    const BlockLayout& layout = to.layout;
    const int in_bank = rules::small_quotient(four, layout.banks());
    const int place = (four - in_bank * layout.banks()) * layout.bank_fours() + in_bank;
    const rules::Plane<std::uint32_t>& plane = descriptors.right;
    const std::uint32_t* upper = &plane(0, blocks.top(rules::lesser(y, height - 1)));
    const std::uint32_t* lower = upper + plane.stride;
    const int first = descriptors.right_index(4 * four, to.layout.depth());
    std::uint32_t words[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int x = rules::clamped(first + i, 0, plane.width - 1);
      words[i] = rules::merge_rows(__ldg(upper + x), __ldg(lower + x), blocks.from_lower);
    }
    to.right(place, y) = make_uint4(words[0], words[1], words[2], words[3]);
  }
};

}  // namespace

cudaError_t merge_blocks(const rules::Blocks& blocks, int width, int height,
                         const rules::Descriptors& descriptors, const rules::Adaptation* adaptation,
                         const BlockDescriptors& to, const Launcher& launcher) {
  const int left_threads = rules::round_up(to.layout.width, kWarp);
  return each_pixel(
      left_threads + to.right.width, to.layout.height, launcher,
      MergeBlocks{blocks, width, height, left_threads, descriptors, &adaptation->penalties, to});
}

}  // namespace kernels
}  // namespace cstereo
