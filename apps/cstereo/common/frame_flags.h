// The flags that say where a source's two images are, for `match`, `live` and `calibrate`.
#pragma once

#include "apps/cstereo/common/command_line.h"
#include "cstereo/capture.h"
#include "cstereo/io.h"

namespace cstereo {
namespace app {

struct Framing {
  FrameLayout layout = FrameLayout::SideBySide;
  FrameViews views;
  bool swap = false;
  std::string splitting_flag;  ///< "--layout" or "--views", if one was given.

  /// Declares the flags on `line`. With `count`, --views N sets that instead.
  void declare(CommandLine& line, int* count = nullptr);

  /// Whether the flags say that one frame holds both images.
  bool splits() const { return !splitting_flag.empty(); }

  void apply_to(CaptureOptions& options) const;

  /// The size of one view in an image of this size. `path` is for errors.
  cv::Size view_size(const std::string& path, cv::Size whole) const;

  /// The left and the right image. With `in_one_file`, both are in `files.left`.
  ImagePair read(const PairFiles& files, bool in_one_file) const;
};

}  // namespace app
}  // namespace cstereo
