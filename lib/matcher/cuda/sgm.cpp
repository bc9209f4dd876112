#include "lib/matcher/cuda/sgm.h"

#include "cstereo/error.h"
#include "kernels/dsi/block_dsi.h"
#include "kernels/sgm/fused.h"
#include "kernels/sgm/staged.h"
#include "kernels/transpose/transpose.h"
#include "kernels/tuning.h"
#include "lib/matcher/cuda/partition.h"

namespace cstereo {
namespace cuda {
namespace {

kernels::Arithmetic choose_arithmetic(GpuArithmetic wanted) {
  return wanted == GpuArithmetic::Half ? kernels::Arithmetic::Half : kernels::Arithmetic::Packed;
}

bool is_fused(const LevelPlan& plan, GpuEngine wanted) {
  const bool can_fuse =
      plan.sgm.paths == 4 &&
      rules::fits_fused_volume(plan.adaptation.horizontal.cap, plan.adaptation.vertical.cap);
  if (wanted == GpuEngine::Staged) return false;
  if (wanted == GpuEngine::Auto || can_fuse) return can_fuse;
  throw OptionError("the fused engine needs 4 paths, and a p2 no larger than the preset's");
}

bool wants_short_slices(GpuEngine engine) {
  if (engine != GpuEngine::Auto) return engine == GpuEngine::ShortSlices;
  return usable_multiprocessors() >= kernels::tuning::kShortSliceMultiprocessors;
}

}  // namespace

Sgm::Sgm(const LevelPlan& plan, const EngineSetup& setup, Arena& memory)
    : descriptors_(plan.consistency.descriptors),
      adaptation_(plan.consistency.adaptation),
      shape_(plan.blocks()),
      fused_(is_fused(plan, setup.gpu_engine)),
      sgm_{plan.sgm.disparities, plan.sgm.paths, plan.sgm.selection,
           choose_arithmetic(setup.arithmetic),
           memory.plane<rules::Winner>(plan.sgm.width, plan.sgm.height)} {
  const SgmPlan& size = plan.sgm;
  const kernels::BlockLayout layout =
      fused_ ? kernels::fused_layout(size.width, size.height, size.disparities,
                                     wants_short_slices(setup.gpu_engine))
             : kernels::dsi_layout(size.width, size.height, size.disparities);
  blocks_.layout = layout;
  blocks_.left = memory.plane<kernels::LeftBlock>(layout.width, layout.height);
  blocks_.right = memory.plane<uint4>(layout.banks() * layout.bank_fours(), layout.height);
  if (!fused_) blocks_.levels = memory.plane<std::uint8_t>(size.width, size.height);
}

std::uint64_t Sgm::stored_cells() const {
  return static_cast<std::uint64_t>(sgm_.winners.width * sgm_.winners.height) *
         blocks_.layout.depth();
}

std::uint64_t Sgm::volume_bytes() const {
  return fused_ ? kernels::fused_volume_bytes(blocks_.layout) : stored_cells() * (2 + sgm_.paths);
}

cudaError_t Sgm::merge_blocks(const Queue& queue) const {
  return kernels::merge_blocks(shape_, sgm_.winners.width, sgm_.winners.height, descriptors_,
                               adaptation_, blocks_, queue);
}

void Sgm::aggregate(std::uint8_t* volume, const Queue& queue) const {
  if (!fused_) return aggregate_staged(volume, queue);
  queue.stage("rows", kernels::aggregate_rows(sgm_, blocks_, volume, queue));
  queue.stage("columns", kernels::aggregate_columns(sgm_, blocks_, volume, queue));
}

void Sgm::aggregate_staged(std::uint8_t* volume, const Queue& queue) const {
  const int width = sgm_.winners.width, height = sgm_.winners.height;
  const int depth = blocks_.layout.depth();
  std::uint8_t *const costs = volume, *const transposed = costs + stored_cells();
  const kernels::StoredVolumes volumes = {depth, costs, transposed, transposed + stored_cells()};
  const rules::PenaltyTable* penalties = &adaptation_->penalties;
  queue.stage("DSI", kernels::block_dsi(blocks_, width, height, costs, queue));
  queue.stage("transpose", kernels::transpose(costs, transposed, width, height, depth, queue));
  queue.stage("aggregate", kernels::aggregate(sgm_, volumes, blocks_.levels, penalties, queue));
  queue.stage("select", kernels::select_winners(sgm_, volumes, queue));
}

}  // namespace cuda
}  // namespace cstereo
