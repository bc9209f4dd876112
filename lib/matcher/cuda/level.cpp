#include "lib/matcher/cuda/level.h"

#include <algorithm>

#include "kernels/census/descriptors.h"
#include "kernels/input/adapt.h"
#include "kernels/post/consistency.h"
#include "kernels/post/smooth.h"
#include "kernels/post/verification.h"

namespace cstereo {
namespace cuda {
namespace {

rules::Descriptors make_descriptor_planes(const rules::SearchSpace& area, Arena& memory) {
  const int height = rules::round_up(area.height, kernels::kDescriptorRowMultiple);
  const int width = rules::Descriptors::left_width(area);
  return {memory.plane<std::uint32_t>(width, height),
          memory.plane<std::uint32_t>(rules::Descriptors::right_width(area), height),
          memory.plane<std::uint8_t>(width, height), area.disparities};
}

}  // namespace

Level::Buffers::Buffers(const LevelPlan& plan, Allocator& memory) {
  const int width = plan.quad_columns(), height = plan.quad_rows();
  verified = memory.plane<rules::Winner>(width, height);
  matches = memory.plane<rules::Match>(width, height);
  estimates = memory.plane<rules::Estimate>(width, height);
  components = {plan.speckles, memory.plane<std::uint8_t>(width, height),
                memory.plane<int>(width, height),
                memory.plane<kernels::ComponentWeight>(width, height),
                memory.plane<std::uint32_t>(rules::divide_up(width, 32), height)};
  map = memory.image<Disparity>(plan.width, plan.height);
}

Level::Level(const LevelPlan& plan, const EngineSetup& setup, Arena& memory) : plan_(plan) {
  for (int side = 0; side < 2; ++side) {
    cameras[side].grey = memory.plane<std::uint8_t>(plan.width, plan.height);
    cameras[side].margins = {memory.array<rules::Span>(plan.width + plan.height), plan.height};
    if (!memory.only_counts()) textures_[side] = Texture(cameras[side].grey);
  }
  const rules::PairStatistics none = {};
  statistics_ = memory.copy_of(&none, 1);
  adaptation_ = memory.array<rules::Adaptation>(1);
  plan_.attach(make_descriptor_planes(plan.match_area(), memory), adaptation_);
  plan_.consistency.left_margins = cameras[0].margins;
  plan_.consistency.right_margins = cameras[1].margins;
  sgm_.reset(new Sgm(plan_, setup, memory));

  Suballocator counter(nullptr);
  buffers_ = Buffers(plan, counter);
  volume_ = memory.array<std::uint8_t>(std::max(sgm_->volume_bytes(), counter.bytes()));
  Suballocator after_aggregation(memory.only_counts() ? nullptr : volume_);
  buffers_ = Buffers(plan, after_aggregation);
  plan_.verification.propagation.winners = sgm_->winners();
  plan_.upsampling.left = cameras[0].grey;
  plan_.upsampling.estimates = buffers_.estimates;
}

void Level::measure(const Queue& queue) const {
  const kernels::Camera &left = cameras[0], &right = cameras[1];
  queue.stage("margins", kernels::measure_margins(left, right, queue));
  queue.stage("noise", kernels::adapt(plan_.adaptation, left.grey, right.grey, statistics_,
                                      adaptation_, queue));
}

void Level::search(const Queue& queue) const {
  queue.stage("census",
              kernels::make_descriptors({textures_[0].get(), textures_[1].get()},
                                        plan_.match_area(), plan_.consistency.pixels.shift != 0,
                                        adaptation_, plan_.consistency.descriptors, queue));
  queue.stage("blocks", sgm_->merge_blocks(queue));
  sgm_->aggregate(volume_, queue);
}

void Level::filter(const rules::Plane<const rules::Estimate>& coarse, const Queue& queue) const {
  rules::Verification rule = plan_.verification;
  rule.coarse.estimates = coarse;
  queue.stage("verification", kernels::verify(rule, buffers_.verified, queue));
  queue.stage("left-right check", kernels::check_consistency(plan_.consistency, buffers_.verified,
                                                             buffers_.matches, queue));
  queue.stage("smooth", kernels::smooth(plan_.smoothing, adaptation_, buffers_.matches,
                                        buffers_.estimates, buffers_.components.evidence, queue));
  if (plan_.speckles.least_size == 0) return;
  queue.stage("speckles", kernels::remove_speckles(buffers_.estimates, buffers_.components, queue));
}

}  // namespace cuda
}  // namespace cstereo
