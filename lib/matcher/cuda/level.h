// The search at one scale on the GPU, from a grey pair to the estimates of its quads.
#pragma once

#include "cstereo/matcher.h"
#include "kernels/input/rectify.h"
#include "kernels/post/speckle.h"
#include "lib/matcher/cuda/sgm.h"

namespace cstereo {
namespace cuda {

class Level {
 public:
  Level(const LevelPlan& plan, const EngineSetup& setup, Arena& memory);

  /// The left camera and the right. A frame fills their grey images, and then calls the next three
  /// in turn. `coarse` has no data for the coarse level itself.
  kernels::Camera cameras[2] = {};
  void measure(const Queue& queue) const;
  void search(const Queue& queue) const;
  void filter(const rules::Plane<const rules::Estimate>& coarse, const Queue& queue) const;

  const rules::Consistency& consistency() const { return plan_.consistency; }
  const rules::Upsampling& upsampling() const { return plan_.upsampling; }

  /// What a frame needs only after aggregation, and so can lie where the cost volume was.
  struct Buffers {
    Buffers() = default;
    Buffers(const LevelPlan& plan, Allocator& memory);

    rules::Plane<rules::Winner> verified = {};
    rules::Plane<rules::Match> matches = {};
    rules::Plane<rules::Estimate> estimates = {};
    kernels::Components components = {};
    ImageView<Disparity> map;  ///< For a caller who gives none.
  };
  const Buffers& buffers() const { return buffers_; }

 private:
  LevelPlan plan_;
  Texture textures_[2];
  rules::PairStatistics* statistics_ = nullptr;
  rules::Adaptation* adaptation_ = nullptr;
  std::unique_ptr<Sgm> sgm_;
  std::uint8_t* volume_ = nullptr;
  Buffers buffers_;
};

}  // namespace cuda
}  // namespace cstereo
