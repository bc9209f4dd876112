// The flags that choose a camera or a video, shared by `live` and `calibrate`.
#pragma once

#include "apps/cstereo/common/command_line.h"
#include "cstereo/capture.h"

namespace cstereo {
namespace app {

class SourceFlags {
 public:
  /// Declares --source, --layout and their kin on `line`, which must not outlive this object's use.
  explicit SourceFlags(CommandLine& line);
  SourceFlags(const SourceFlags&) = delete;
  SourceFlags& operator=(const SourceFlags&) = delete;

  /// After parsing: whether --source was given.
  bool given() const { return !options_.sources.empty(); }

  /// After parsing: --layout, or null if it was not given.
  const FrameLayout* layout() const { return layout_given_ ? &options_.layout : nullptr; }

  /// After parsing: options for a Capture whose notices go to stderr. Throws UsageError.
  CaptureOptions options() const;

 private:
  CaptureOptions options_;
  bool layout_given_ = false;
};

}  // namespace app
}  // namespace cstereo
