// What the paths that `match` is given are, and the images of a job.
#pragma once

#include "apps/cstereo/match/jobs.h"

namespace cstereo {
namespace app {

enum class InputKind {
  Images,   ///< Two, or one that holds both sides.
  Folders,  ///< Two, or one of images that hold both sides.
  DataSet,
  Videos,  ///< Two, or one that holds both sides, or a recording.
};

/// For one path or two. One image, or one folder of them, needs a layout or views unless the halves
/// of the first are seen to be a pair, since RIGHT may have been forgotten. Throws UsageError.
InputKind kind_of(const Strings& paths, const Framing& framing, const CalibrationHints& hints);

/// The size of one side, from the file's header.
cv::Size size_of_images(const Job& job);

/// Any thread may call these.
ImagePair read_images(const Job& job);

/// The images, or none if they are so large that the matcher's memory should be found first.
ImagePair read_unless_large(const Job& job);

}  // namespace app
}  // namespace cstereo
