// --calibration and the flags that say what its files leave open, for `match`, `live` and
// `calibrate`.
#pragma once

#include <memory>

#include "apps/cstereo/common/command_line.h"
#include "cstereo/calibration.h"
#include "cstereo/data_set.h"
#include "cstereo/options.h"

namespace cstereo {
namespace app {

class CalibrationFlags {
 public:
  /// Declares the flags on `line`, which must not outlive this object's use.
  explicit CalibrationFlags(CommandLine& line);
  CalibrationFlags(const CalibrationFlags&) = delete;
  CalibrationFlags& operator=(const CalibrationFlags&) = delete;

  bool given() const { return !paths.empty() || hints.focal_px > 0; }

  /// After parsing: reads the files. Null if none was given.
  std::shared_ptr<const Calibration> load() const;

  /// Every file that load() read.
  Strings files() const { return loaded_ ? loaded_->paths() : Strings(); }

  /// After parsing: takes the data set's own calibration, unless one was given.
  void default_to(const DataSet::Sequence& sequence);

  Strings paths;
  CalibrationHints hints;

 private:
  std::string hint_flag_;  // The last one given.
  mutable std::shared_ptr<const Calibration> loaded_;
};

/// Throws unless there is a calibration that gives depth in metres. `need` is what asks for it,
/// such as "--depth".
void require_metric(const Calibration* calibration, const std::string& need);

/// The same for each of these options that is in metres.
void require_metric_for(const Options& options, const Calibration* calibration);

}  // namespace app
}  // namespace cstereo
