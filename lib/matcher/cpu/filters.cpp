#include "lib/matcher/cpu/filters.h"

#include <utility>

namespace cstereo {
namespace cpu {

Filters::Filters(const Routines& routines, const LevelPlan& plan, Pool& pool, Arena& arena)
    : routines_(routines), plan_(plan), pool_(pool), height_(plan.quad_rows()) {
  // The holes between two rows take a whole vector past the first, and then any tap's reach.
  constexpr int kBorderRows = rules::Smoothing::tap_row(rules::Smoothing::reach_y(false)) + 1;
  const int width = plan.quad_columns(), stride = rules::round_up(width, kMostLanes) + kMostLanes;
  const int size = stride * (height_ + 2 * kBorderRows), first = stride * kBorderRows;
  const auto plane = [&](std::int16_t value) {
    return arena.take<std::int16_t>(size, value) + first;
  };
  matches_ = estimates_ = {
      plane(kNoMatch), plane(0), plane(kNoMatch), arena.take<std::uint8_t>(size), width, stride};
  estimates_.disparity = plane(kNoMatch);
  estimates_.quality = plane(0);
  const auto pixel_plane = [&] {
    return arena.take<std::int16_t>(4 * stride * height_ << plan.consistency.pixels.shift);
  };
  pixels_ = {pixel_plane(), pixel_plane(), nullptr, nullptr, plan.match_area().width, 2 * stride};
  nodes_ = plan.speckles.least_size > 0 ? arena.take<ComponentNode>(stride * height_) : nullptr;
  for (int worker = 0; worker < pool.workers(); ++worker) {
    scratch_.push_back({arena.take<std::uint32_t>(stride),
                        arena.take<std::uint32_t>(plan.consistency.claims()),
                        arena.take<std::uint32_t>(2 * stride),
                        arena.take<std::int16_t>(ConsistencyScratch::kRows * stride), stride});
  }
}

void Filters::check_consistency(const rules::Plane<const rules::Winner>& winners) {
  pool_.each(height_, 16, [&](int y, int worker) {
    routines_.check_consistency(plan_.consistency, y, &winners(0, y), scratch_[worker],
                                row_of(matches_, y));
  });
}

void Filters::smooth() {
  if (plan_.smoothing.mean) {
    pool_.each_row(height_, [&](int y) {
      routines_.draw_together(plan_.smoothing, row_of(matches_, y), estimates(y).disparity);
    });
    std::swap(matches_.disparity, estimates_.disparity);
  }
  const int alike_grey = plan_.consistency.adaptation->alike_grey;
  pool_.each_row(height_, [&](int y) {
    routines_.smooth(plan_.smoothing, alike_grey, row_of(matches_, y), estimates(y));
  });
}

// Strips of rows label their components apart, and are then sewn together.
void Filters::remove_speckles() {
  constexpr int kStripRows = 32;
  if (nodes_ == nullptr) return;
  pool_.each(height_, kStripRows, [&](int y, int) {
    routines_.label_components(components(y), estimates(y), true, y % kStripRows != 0);
  });
  for (int y = kStripRows; y < height_; y += kStripRows) {
    routines_.label_components(components(y), estimates(y), false, true);
  }
  pool_.each_row(height_, [&](int y) { routines_.erase_speckles(components(y), estimates(y)); });
}

void Filters::upsample() {
  pool_.each(height_, 16, [&](int y, int worker) {
    routines_.upsample(plan_.upsampling, y, estimates(y),
                       reinterpret_cast<std::uint8_t*>(scratch_[worker].rows),
                       pixels(2 * y << plan_.consistency.pixels.shift));
  });
}

}  // namespace cpu
}  // namespace cstereo
