// The flags that choose a camera or a video, shared by `live` and `calibrate`.
#pragma once

#include "apps/cstereo/common/frame_flags.h"

namespace cstereo {
namespace app {

class SourceFlags {
 public:
  /// Declares --source, --layout and their kin on `line`, which must not outlive this object's use.
  /// `view_count` is as in Framing::declare.
  explicit SourceFlags(CommandLine& line, int* view_count = nullptr);
  SourceFlags(const SourceFlags&) = delete;
  SourceFlags& operator=(const SourceFlags&) = delete;

  /// After parsing: whether --source was given.
  bool given() const { return !options_.sources.empty(); }

  /// After parsing: --layout, --views and --swap.
  const Framing& framing() const { return framing_; }

  /// After parsing: options for a Capture whose notices go to stderr. Throws UsageError.
  CaptureOptions options() const;

 private:
  CaptureOptions options_;
  Framing framing_;
};

}  // namespace app
}  // namespace cstereo
