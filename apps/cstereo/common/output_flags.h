// What `match` and `live` share of the flags that ask for files.
#pragma once

#include "apps/cstereo/common/calibration_flags.h"
#include "apps/cstereo/common/output_kinds.h"

namespace cstereo {
namespace app {

using results::ByOutput;
using results::output_kinds;
using results::OutputKind;

/// Declares the flag for the format of this output in a folder, if it has one.
void declare_format(CommandLine& line, const OutputKind& kind, ByOutput& formats);

/// Throws for an output in metres, unless the calibration gives them.
void require_metric_for(const ByOutput& outputs, const Calibration* calibration);

}  // namespace app
}  // namespace cstereo
