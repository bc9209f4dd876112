// A worker denoises a strip of rows into a buffer of its own, and describes it while that is in the
// cache.
#include "lib/matcher/cpu/descriptors.h"

#include <algorithm>
#include <numeric>

namespace cstereo {
namespace cpu {
namespace {

using rules::kWindowReachX;
using rules::kWindowReachY;

constexpr int kStripRows = 32;  // Of the image.

void sample(const rules::Grey& image, std::uint32_t* greys, rules::PairStatistics& statistics) {
  using rules::PatchNoise;
  const rules::SampleGrid grid = rules::SampleGrid::of(image.width, image.height);
  for (int y = 0; y < image.height; y += grid.pixel_step) {
    for (int x = 0; x < image.width; x += grid.pixel_step) ++greys[image(x, y)];
  }
  greys[0] = 0;
  std::partial_sum(greys, greys + 256, greys);
  for (int y = 0; y + PatchNoise::kHeight <= image.height; y += grid.patch_step) {
    for (int x = 0; x + PatchNoise::kWidth <= image.width; x += grid.patch_step) {
      const PatchNoise patch = PatchNoise::at(image, x, y);
      statistics.noise[patch.noise] += patch.clipped ? 0 : 1;
      statistics.gradient[patch.gradient] += patch.clipped ? 0 : 1;
    }
  }
}

// Columns `begin` to `end` of row y have values. The others repeat the nearest of those.
template <typename T>
void extend(const rules::Plane<T>& plane, int y, int begin, int end) {
  T* const row = &plane(0, y);
  std::fill(row, row + begin, row[begin]);
  std::fill(row + end, row + plane.width, row[end - 1]);
}

}  // namespace

DescriptorStage::DescriptorStage(const Routines& routines, const LevelPlan& plan, Pool& pool,
                                 Arena& arena)
    : routines_(routines), plan_(plan), pool_(pool) {
  const rules::SearchSpace& search = plan.match_area();
  const int width = rules::Descriptors::left_width(search),
            rows = rules::Descriptors::height(search);
  descriptors_ = {take_plane<std::uint32_t>(width, rows, arena),
                  take_plane<std::uint32_t>(rules::Descriptors::right_width(search), rows, arena),
                  take_plane<std::uint8_t>(width, rows, arena), search.disparities};
  block_levels_ = {arena.take<std::uint8_t>(plan.sgm.width * plan.sgm.height), plan.sgm.width,
                   plan.sgm.height, plan.sgm.width};
  stride_ = descriptors_.right.stride + kMostLanes;

  // The costs are also taken of padded blocks, which read before the right row's start, and of
  // padded disparities.
  constexpr int kLead = 2 * kMostLanes;
  const int cost_stride = CostRow::stride_for(kLead + stride_);
  constexpr int kBytes = sizeof(std::uint32_t);
  for (int worker = 0; worker < pool.workers(); ++worker) {
    const CostRow costs = {plan.sgm.disparities,
                           kBytes,
                           cost_stride,
                           width,
                           arena.take<std::uint8_t>(kBytes * cost_stride),
                           arena.take<std::uint8_t>(kLead + 2 * kBytes * cost_stride) + kLead};
    scratch_.push_back({arena.take<std::int16_t>(stride_ * (kStripRows + 2 * kWindowReachY)),
                        arena.take<std::int16_t>(stride_), arena.take<std::uint32_t>(stride_),
                        costs});
  }
}

void DescriptorStage::adapt(const rules::Grey& left, const rules::Grey& right) {
  rules::PairStatistics statistics = {};
  sample(left, statistics.left, statistics);
  sample(right, statistics.right, statistics);
  for (std::uint32_t* bins : {statistics.noise, statistics.gradient}) {
    std::partial_sum(bins, bins + rules::PairStatistics::kNoiseBins, bins);
  }
  for (int i = 0; i < 256; ++i) plan_.adaptation(statistics, i, adaptation_);
}

void DescriptorStage::describe(const rules::Grey& left, const rules::Grey& right) {
  const int image_rows = descriptors_.left.height << plan_.consistency.pixels.shift;
  pool_.each(2 * rules::divide_up(image_rows, kStripRows), 1, [&](int task, int worker) {
    describe_strip(task % 2 == 0 ? left : right, task % 2 == 0, task / 2, scratch_[worker]);
  });
  pool_.each_row(block_levels_.height, [&](int y) {
    const rules::Blocks blocks = plan_.blocks();  // Copies, which no store can alias.
    const rules::Plane<std::uint8_t> pixels = descriptors_.levels, levels = block_levels_;
    for (int x = 0; x < levels.width; ++x) levels(x, y) = blocks.level(pixels, x, y);
  });
}

void DescriptorStage::describe_strip(const rules::Grey& image, bool is_left, int strip,
                                     const Scratch& scratch) {
  const rules::SearchSpace& search = plan_.match_area();
  const rules::Plane<std::uint32_t>& to = is_left ? descriptors_.left : descriptors_.right;
  const int first_column = is_left ? search.left : search.right_x(0, search.disparities);
  // If the whole row lies beyond an edge, one descriptor is made, of that edge.
  const int begin = rules::clamped(-first_column, 0, to.width - 1);
  const int end = rules::clamped(image.width - first_column, begin + 1, to.width);
  const int column = rules::clamped(first_column + begin, 0, image.width - 1);

  const int shift = plan_.consistency.pixels.shift, first_row = strip * kStripRows >> shift;
  const int rows = std::min(kStripRows >> shift, to.height - first_row);
  const int top = plan_.consistency.image_row(first_row) - kWindowReachY;
  for (int i = 0; i < (rows << shift) + 2 * kWindowReachY; ++i) {
    routines_.denoise(image, column - kWindowReachX, top + i, end - begin + 2 * kWindowReachX,
                      adaptation_.denoise, scratch.column_sums, scratch.denoised + i * stride_);
  }
  for (int i = 0; i < rows; ++i) {
    const int y = first_row + i;
    routines_.describe({scratch.denoised + ((i << shift) + kWindowReachY) * stride_ + kWindowReachX,
                        stride_, end - begin, shift != 0, &adaptation_,
                        adaptation_.levels[is_left ? 0 : 1], &to(begin, y),
                        is_left ? &descriptors_.levels(begin, y) : nullptr});
    extend(to, y, begin, end);
    if (is_left) extend(descriptors_.levels, y, begin, end);
  }
}

void DescriptorStage::begin_row(int y, int worker) {
  const Scratch& scratch = scratch_[worker];
  routines_.merge_blocks(plan_.blocks(), descriptors_, y, scratch.words, scratch.costs);
}

void DescriptorStage::write_costs(int begin, int end, std::uint8_t* cells, int worker) {
  routines_.costs(scratch_[worker].costs, 2 * begin, 2, end - begin, cells);
}

}  // namespace cpu
}  // namespace cstereo
