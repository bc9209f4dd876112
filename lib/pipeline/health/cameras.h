// Finds cameras that are frozen, stalled, dark or duplicates, and takes the depth out of their
// pairs.
#pragma once

#include <array>

#include "cstereo/pipeline.h"
#include "lib/pipeline/health/sample_grid.h"
#include "lib/pipeline/notices.h"

namespace cstereo {
namespace pipeline {

class CameraMonitor {
 public:
  explicit CameraMonitor(Pipeline::Mode mode) : mode_(mode) {}

  /// Of a pair on the GPU, this many rows are enough to sample.
  static constexpr int kLeastRows = 40;

  /// Before a host pair is matched. Returns the outputs that judge() needs the Frame to have.
  unsigned sample(const TimedPair& pair, const Options& options);

  /// Whether judge() may find a fault. If not, it needs none of the Frame's pixels.
  bool suspects_fault() const;

  /// Before the next pair. Gives the Frame the cameras' states, and tells of each change in them.
  void judge(Frame& frame, Notices& notices);

  /// One camera has repeated its image while the other moved, if only once so far.
  bool out_of_step() const { return cameras_[0].behind || cameras_[1].behind; }

 private:
  struct Camera {
    support::SampleGrid grid;
    support::SampleGrid::Contrast contrast;
    // What the other camera first saw while this one has had its present image.
    support::SampleGrid::Sums others_first{};
    bool has_others_first = false;
    bool behind = false, looks_dark = false;
    CameraState state = CameraState::Working;
  };

  void take_samples(const InputImage& left, const InputImage& right, int input_bits);
  bool looks_dark(const Camera& camera, const Camera& other) const;
  bool both_show_something() const;
  bool either_looks_dark() const { return cameras_[0].looks_dark || cameras_[1].looks_dark; }
  CameraState state_of(const Camera& camera) const;

  Pipeline::Mode mode_;
  TimedPair::Origin origin_ = TimedPair::Origin::Camera;
  std::array<Camera, 2> cameras_;
  bool enabled_ = false, duplicate_ = false;
  bool pair_matches_ = true;  // Though it looks dark.
};

/// Marks every pixel of the outputs as unknown. The rectified pair and the points' colours stay.
void clear_depth(const DepthOutputs& outputs);

}  // namespace pipeline
}  // namespace cstereo
