// What a user's name for a source means.
#pragma once

#include <map>
#include <string>

#include "cstereo/capture.h"

namespace cstereo {
namespace capture {

/// The element of Source::head that takes Source::properties.
constexpr char kSourceName[] = "cstereo_source";

/// The capsfilter that takes a V4L2 camera's mode.
constexpr char kModeName[] = "cstereo_mode";

struct Source {
  enum class Kind {
    Camera,  ///< Has no end: the end of its stream is a fault.
    File,
    Recording,
    Folder,
    Pipeline,
  };
  Kind kind = Kind::Pipeline;
  bool is_v4l2 = false;    ///< Its mode is chosen once it is open.
  bool is_device = false;  ///< It is known to be a camera, even if it is given as a pipeline.

  /// Pipeline text before the decoder, and after the word "appsink".
  std::string head, rest;

  /// Paths and URLs are set as properties, so that they are never parsed as pipeline text.
  std::map<std::string, std::string> properties;
  std::string location;

  std::string label;   ///< For messages. It holds no password.
  std::string given;   ///< As the user wrote it.
  std::string advice;  ///< Added to the error of a source that fails before its first frame.
};

/// Throws Error for a missing file and OptionError for a malformed name.
Source parse_source(const std::string& name, const CaptureOptions& options);

}  // namespace capture
}  // namespace cstereo
