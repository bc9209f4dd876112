// All that is computed of a pair on the processor that matches, but for the overlay.
#pragma once

#include "cstereo/stages.h"
#include "lib/pipeline/frame_images.h"

namespace cstereo {
namespace pipeline {

/// They serve one rig, size and set of the matcher's options.
class Stages {
 public:
  Stages(const Processor& processor, const MatchPlan& plan, const RectifiedGeometry& geometry,
         const EngineSetup& setup);

  MatchEngine& engine() { return *engine_; }
  const RectifiedGeometry& geometry() const { return geometry_; }

  /// The pair has been checked. It and `images` are in the engine's own kind of memory.
  void run(const TimedPair& pair, const FrameImages& images, Stream stream);

 private:
  RectifiedGeometry geometry_;
  CensusDsi
      dsi_;  // It outlasts the engine, whose end waits for the kernels that read its textures.
  std::unique_ptr<MatchEngine> engine_;
  std::unique_ptr<NavigationStages> navigation_;
};

}  // namespace pipeline
}  // namespace cstereo
