// A Pipeline's side of the depth limits, the mask, decimation, the ground and the scan.
#pragma once

#include "lib/matcher/disparity_limit.h"
#include "lib/pipeline/frame_pool.h"
#include "lib/pipeline/navigation/navigation.h"
#include "lib/pipeline/notices.h"

namespace cstereo {
namespace pipeline {

/// What a set of options comes to. Making one changes nothing else, so it may throw.
struct NavigationSetup {
  std::string mask_path;
  Image<std::uint8_t> mask;
  int greatest_disparity = kFarthestDisparity;

  /// These wait for a rig and a size.
  Options options;  ///< With the range that is searched.
  std::shared_ptr<const NavigationPlan> plan;

  /// Reads the mask, if the options name another. `reader` may be null.
  void read_mask(const Options& given, const Pipeline::MaskReader& reader);
  void fit(const Options& given, const RectifiedGeometry& geometry, Notices& notices);
};

class Navigator {
 public:
  /// The request for a frame, with memory for what `outputs` ask of it.
  Navigation request(const NavigationSetup& setup, unsigned outputs, const Frame& frame,
                     FrameBuffers& buffers);

  /// The next ground has nothing to do with the last.
  void forget() { forget_ = true; }

  /// Gives a frame the ground and the scan of its finished request.
  void deliver(const Navigation& request, Frame& frame);

 private:
  bool forget_ = true, told_of_no_ground_ = false;
  std::array<double, 4> pose_ = {};  // As the options of the last request had it.
  rules::Vector last_ground_ = {};
};

}  // namespace pipeline
}  // namespace cstereo
