// Whether the depth can be trusted, as a level and a sentence. The ROS nodes' diagnostics and the
// web page show this, and a status light of your own can too.
#pragma once

#include <string>

#include "cstereo/api.h"
#include "cstereo/pipeline.h"

namespace cstereo {

struct Verdict {
  enum class Level {
    Good,       ///< The health check found nothing wrong.
    Unchecked,  ///< Nothing is known to be wrong, but the check is off, pending or cannot tell.
    Warning,    ///< The check found a fault, the ground is missing, or the first pair is awaited.
    Fault,      ///< There is no depth.
  };
  Level level;
  std::string text;  ///< One line for a person.
};

/// "good", "unchecked", "warning" or "fault".
CSTEREO_API const char* to_string(Verdict::Level level);

CSTEREO_API Verdict verdict_on(const Frame& frame);

/// For a time without a current Frame: `silent_s` is how long no pair has come, once the next is
/// overdue, and 0 while the first is still expected.
CSTEREO_API Verdict verdict_while_waiting(double silent_s = 0);

}  // namespace cstereo
