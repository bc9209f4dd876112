#include "apps/cstereo/match/inputs.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <set>

#include "cstereo/opencv.h"
#include "cstereo/recorder.h"
#include "lib/io/files.h"
#include "lib/io/stretched_grey.h"

namespace cstereo {
namespace app {
namespace {

// An image of this size takes a tenth of a second to decode.
constexpr int kLargePixels = 1 << 24;

void require_existing(const std::string& path) {
  if (!support::exists(path)) support::fail_to("read", path, ENOENT);
}

bool is_video(const std::string& path) {
  static const std::set<std::string> kExtensions = {
      ".avi", ".mkv",   ".mp4",  ".m4v",  ".mov", ".webm", ".mpg",  ".mpeg", ".ts",
      ".ogv", ".mjpeg", ".mjpg", ".h264", ".264", ".h265", ".hevc", ".y4m"};
  return !support::is_folder(path) &&
         (kExtensions.count(support::extension_of(path)) > 0 || is_recording(path));
}

void refuse_bag(const std::string& path) {
  static const std::set<std::string> kExtensions = {".bag", ".db3", ".mcap"};
  const bool folder = support::is_folder(path);
  if (folder && !support::exists(support::join(path, "metadata.yaml"))) return;
  for (const std::string& name : folder ? support::list_folder(path) : Strings{path}) {
    if (kExtensions.count(support::extension_of(name)) == 0) continue;
    throw UsageError(path +
                     " is a ROS bag, which the Python package's command cstereo-bag matches");
  }
}

// A pipe cannot be read a second time.
bool is_side_by_side(const std::string& path) {
  if (!support::has_content(path)) return false;
  const cv::Mat whole = read_image(path);
  const int width = whole.cols / 2;
  if (whole.cols % 2 != 0) return false;
  const cv::Mat left = support::stretched_grey(input_of(whole.colRange(0, width)));
  const cv::Mat right = support::stretched_grey(input_of(whole.colRange(width, whole.cols)));
  const Health health = check_health(view_of<const std::uint8_t>(left),
                                     view_of<const std::uint8_t>(right), Options());
  return health.evidence == Health::Evidence::Enough;
}

bool is_data_set(const std::string& folder, const CalibrationHints& hints) {
  if (list_images(folder).empty()) return true;  // Listing it will say what is wrong.
  try {
    list_data_set(folder, hints.left_camera, hints.right_camera);
  } catch (const OptionError&) {
    return false;
  }
  return true;
}

InputKind kind_of_one(const std::string& path, const FrameLayout* layout,
                      const CalibrationHints& hints) {
  require_existing(path);
  refuse_bag(path);
  if (is_video(path)) return InputKind::Videos;
  if (layout && *layout == FrameLayout::Interleaved) {
    throw UsageError("--layout is interleaved, but an image must be side-by-side or top-bottom");
  }
  const bool folder = support::is_folder(path);
  if (folder && !layout && is_data_set(path, hints)) return InputKind::DataSet;
  const std::string first = folder ? list_stereo_images(path).pairs.front().files.left : path;
  if (!layout && !is_side_by_side(first)) {
    const std::string got =
        folder ? "folder that holds no KITTI, Middlebury or EuRoC layout" : "file";
    throw UsageError("match needs LEFT and RIGHT, but got one " + got + ", and " + first +
                     " is not seen to be a pair side by side; if it holds both " +
                     "images, give --layout or --views");
  }
  return folder ? InputKind::Folders : InputKind::Images;
}

}  // namespace

InputKind kind_of(const Strings& paths, const Framing& framing, const CalibrationHints& hints) {
  const FrameLayout* layout = framing.splits() ? &framing.layout : nullptr;
  if (paths.size() == 1) return kind_of_one(paths[0], layout, hints);
  if (layout)
    throw UsageError(framing.splitting_flag +
                     " splits the frames of one input, but two were given");
  const bool folders = support::is_folder(paths[0]);
  if (folders != support::is_folder(paths[1])) {
    require_existing(paths[folders]);
    throw UsageError("LEFT and RIGHT must be two files or two folders, but only " +
                     paths[!folders] + " is a folder");
  }
  if (folders) return InputKind::Folders;
  if (!is_video(paths[0]) || !is_video(paths[1])) return InputKind::Images;
  for (const std::string& path : paths) require_existing(path);  // Else it may pass for a pipeline.
  return InputKind::Videos;
}

cv::Size size_of_images(const Job& job) {
  const cv::Size size = read_image_size(job.inputs.left);
  return job.in_one_file ? job.framing.view_size(job.inputs.left, size) : size;
}

ImagePair read_images(const Job& job) {
  return job.framing.read(job.inputs, job.in_one_file);
}

ImagePair read_unless_large(const Job& job) {
  // A few bytes that claim a large image are better named as truncated.
  const std::string& path = job.inputs.left;
  const bool large = support::has_content(path) &&
                     std::ifstream(path, std::ios::ate).tellg() > 1024 &&
                     read_image_size(path).area() > kLargePixels;
  return large ? ImagePair() : read_images(job);
}

}  // namespace app
}  // namespace cstereo
