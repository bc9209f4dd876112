#include "apps/cstereo/common/calibration_flags.h"

namespace cstereo {
namespace app {

CalibrationFlags::CalibrationFlags(CommandLine& line) {
  line.add("calibration", "FILE", "the rig's calibration; twice if it is in two files", &paths);
  for (const HintRow& row : hint_table()) {
    line.add(row.name, row.value, row.help, [this, &row](const std::string& text) {
      hint_flag_ = std::string("--") + row.name;
      row.set(hints, text);
    });
  }
}

std::shared_ptr<const Calibration> CalibrationFlags::load() const {
  if (!given() && !hint_flag_.empty()) {
    throw UsageError(hint_flag_ + " needs --calibration" +
                     (hint_flag_ == "--baseline" ? " or --focal" : ""));
  }
  if (given() && !loaded_) loaded_ = std::make_shared<const Calibration>(paths, hints);
  return loaded_;
}

void CalibrationFlags::default_to(const DataSet::Sequence& sequence) {
  if (given() || sequence.calibration.empty()) return;
  paths = sequence.calibration;
  hints.left_camera = sequence.left_camera;
  hints.right_camera = sequence.right_camera;
  report("using the data set's own calibration, " + paths.front());
}

void require_metric(const Calibration* calibration, const std::string& need) {
  if (!calibration) throw UsageError(need + " needs --calibration, or --focal and --baseline");
  if (calibration->rigs().front().metric) return;
  throw Error(need + " needs the baseline in metres; give --calibration-unit or --baseline");
}

void require_metric_for(const Options& options, const Calibration* calibration) {
  if (options.min_depth_m > 0) require_metric(calibration, "--min-depth");
  if (options.max_depth_m > 0) require_metric(calibration, "--max-depth");
  if (options.show_scan) require_metric(calibration, "--show-scan");
}

}  // namespace app
}  // namespace cstereo
