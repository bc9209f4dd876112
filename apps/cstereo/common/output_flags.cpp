#include "apps/cstereo/common/output_flags.h"

namespace cstereo {
namespace app {

void declare_format(CommandLine& line, const OutputKind& kind, ByOutput& formats) {
  if (kind.format_flag.empty()) return;
  line.add_choice(kind.format_flag, kind.formats,
                  "their format in a folder (" + kind.formats[0] + ")",
                  [&](int index) { formats[&kind] = kind.formats[index]; });
}

void require_metric_for(const ByOutput& outputs, const Calibration* calibration) {
  for (const auto& output : outputs) {
    if ((output.first->needs & (Frame::kDepthM | Frame::kPoints | Frame::kScan)) == 0) continue;
    require_metric(calibration, "--" + output.first->flag);
  }
}

}  // namespace app
}  // namespace cstereo
