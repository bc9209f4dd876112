// Options::correct_rows: a constant offset of the rows, measured once for each size of image.
#pragma once

#include <map>

#include "lib/pipeline/notices.h"
#include "lib/rig/rectify_pair.h"

namespace cstereo {
namespace pipeline {

inline bool self_calibrates(const Options& options, Pipeline::Mode mode) {
  if (options.self_calibrate != Switch::Auto) return options.self_calibrate == Switch::On;
  return mode == Pipeline::Mode::Live && !options.correct_rows;
}

/// As rectify_pair, for a pair in either kind of memory.
RectifiedPair rectify_on_host(const TimedPair& pair, const Rectification& rectification,
                              const Options& options);

/// It serves one rig.
class RowCorrector {
 public:
  /// Measures the offset on the first pair of each size that shows it.
  void learn_from(const TimedPair& pair, const Rectification& calibrated, const Options& options,
                  Notices& notices);

  /// For raw images of this size.
  Rectification corrected(Rectification calibrated, int width, int height,
                          const Options& options) const;

 private:
  struct Entry {
    std::shared_ptr<const RectifyMaps> maps;  ///< Null if there is nothing to correct.
    bool measured = false;
    unsigned attempts = 0;
  };
  std::map<std::pair<int, int>, Entry> by_size_;
};

}  // namespace pipeline
}  // namespace cstereo
