// The node's private parameters: a few of its own, and a row of the option table each.
#pragma once

#include "cstereo/options.h"

namespace cstereo {
namespace robot {

struct Parameters {
  Options options;
  bool approximate_sync = false;
  bool rectified = false;
  bool swap = false;
  int queue_size = 5;
  std::string scan_frame_id = "stereo_scan";
};

/// Warns of each that means nothing to this node. Throws Error for an impossible setting.
Parameters read_parameters();

}  // namespace robot
}  // namespace cstereo
