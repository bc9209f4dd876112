// Which maps to rectify a pair with: the rig's for its size, and any correction of the rows.
#pragma once

#include <map>
#include <utility>

#include "cstereo/pipeline.h"
#include "lib/pipeline/notices.h"

namespace cstereo {
namespace pipeline {

struct RectifiedPair {
  Image<std::uint8_t> left, right;
};

/// What a matcher's Outputs::left and right would be, without the matching.
RectifiedPair rectify_pair(const TimedPair& pair, const Rectification& rectification,
                           const Options& options);

inline bool self_calibrates(const Options& options, Pipeline::Mode mode) {
  if (options.self_calibrate != Switch::Auto) return options.self_calibrate == Switch::On;
  return mode == Pipeline::Mode::Live && !options.correct_rows;
}

class Rectifier {
 public:
  /// Without a function, `ready` serves.
  explicit Rectifier(Rectification ready = Rectification(), Pipeline::RigForSize rig_for = nullptr)
      : ready_(std::move(ready)), rig_for_(std::move(rig_for)) {}
  explicit Rectifier(const Rig& rig) : ready_(rectify(rig)), ready_rig_(new Rig(rig)) {}

  /// With Options::correct_rows, measures the offset on the first pair of each size that shows it.
  void learn_from(const TimedPair& pair, const Options& options, Notices& notices);

  /// For raw images of this size. The geometry always holds the rectified size.
  const Rectification& for_size(int width, int height, const Options& options, Notices& notices);

  /// After for_size(): the rig behind its maps, or null if there is none.
  const std::shared_ptr<const Rig>& rig_for_size(int width, int height) const {
    return by_size_.at({width, height}).rig;
  }

 private:
  struct Entry {
    Rectification calibrated, corrected;
    std::shared_ptr<const Rig> rig;
    bool measured = false;
    unsigned attempts = 0;
  };
  Entry& entry_for(int width, int height, Notices& notices);

  Rectification ready_;
  std::shared_ptr<const Rig> ready_rig_;
  Pipeline::RigForSize rig_for_;
  std::map<std::pair<int, int>, Entry> by_size_;
};

}  // namespace pipeline
}  // namespace cstereo
