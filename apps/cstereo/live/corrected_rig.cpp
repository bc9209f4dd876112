#include "apps/cstereo/live/corrected_rig.h"

#include "apps/cstereo/common/calibration_flags.h"
#include "apps/cstereo/live/saving.h"
#include "lib/io/files.h"

namespace cstereo {
namespace app {
namespace live {

CorrectedRig::CorrectedRig(std::string path, const Options& options, const Calibration* calibration)
    : path_(std::move(path)) {
  if (path_.empty()) return;
  const std::string extension = support::extension_of(path_);
  if (extension != ".yaml" && extension != ".yml") {
    throw UsageError("--save-calibration is " + path_ + ", but must end in .yaml or .yml");
  }
  if (options.self_calibrate == Switch::Off) {
    throw UsageError("--save-calibration needs --self-calibrate");
  }
  require_metric(calibration, "--save-calibration");
  require_new(path_);
  support::require_writable(path_);
}

void CorrectedRig::save() const {
  if (path_.empty() || !rig_) return;
  require_new(path_);
  const std::string text = to_yaml(*rig_);
  support::write_file(path_, text.data(), text.size());
  report("wrote " + path_);
}

}  // namespace live
}  // namespace app
}  // namespace cstereo
