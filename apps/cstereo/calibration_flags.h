// --calibration and the flags that settle what its files leave open, shared by `match`, `live` and
// `calibrate`.
#pragma once

#include <map>
#include <memory>
#include <utility>

#include "apps/cstereo/command_line.h"
#include "cstereo/calibration.h"

namespace cstereo {
namespace app {

class CalibrationFlags {
 public:
  /// Declares the flags on `line`, which must not outlive this object's use.
  explicit CalibrationFlags(CommandLine& line);
  CalibrationFlags(const CalibrationFlags&) = delete;
  CalibrationFlags& operator=(const CalibrationFlags&) = delete;

  /// After parsing and before any work: reads the files, if any, and reports what was assumed.
  void load();

  bool given() const { return !paths_.empty(); }
  const Words& paths() const { return paths_; }

  /// After load(): throws unless the calibration gives depth in metres. `need` is what asks for it,
  /// such as "--depth".
  void require_metric(const std::string& need) const;

  /// After load(): the rectification for raw images of this size, made once for each size. Its
  /// `maps` go into Options::rectification as they are. With no calibration, they are null and the
  /// geometry is all zeros. There is depth only where geometry().baseline_m > 0.
  const Rectification& rectification_for(int width, int height);

  /// After load(), if given().
  const Calibration& calibration() const { return *calibration_; }

 private:
  Words paths_;
  CalibrationHints hints_;
  std::string hint_flag_;  // The last one given.
  std::unique_ptr<Calibration> calibration_;
  std::map<std::pair<int, int>, Rectification> made_;
};

}  // namespace app
}  // namespace cstereo
