#include "lib/capture/v4l2_device.h"

#include <fcntl.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <map>

#include "lib/base/strings.h"
#include "lib/capture/media_pipeline.h"
#include "lib/io/files.h"

namespace cstereo {
namespace capture {
namespace {

// The formats of two bytes a pixel that v4l2src lacks, or has only since GStreamer 1.24. With each
// is the Bayer format that it is, if any.
const std::map<std::string, std::string>& raw_formats() {
  static const std::map<std::string, std::string> formats = {
      {"Y10 ", ""},         {"Y12 ", ""},         {"Y14 ", ""},         {"Y16 ", ""},
      {"Y8I ", ""},         {"BG10", "bggr10le"}, {"GB10", "gbrg10le"}, {"BA10", "grbg10le"},
      {"RG10", "rggb10le"}, {"BG12", "bggr12le"}, {"GB12", "gbrg12le"}, {"BA12", "grbg12le"},
      {"RG12", "rggb12le"}, {"BYR2", "bggr16le"}, {"GB16", "gbrg16le"}, {"GR16", "grbg16le"},
      {"RG16", "rggb16le"}};
  return formats;
}

bool is_deep_bayer(const CameraMode& mode) {
  const auto found = raw_formats().find(mode.format);
  return found != raw_formats().end() && !found->second.empty();
}

bool is_y8i(const CameraMode& mode) {
  return mode.format == "Y8I ";
}

double best_rate(int file, __u32 format, const CameraMode& mode) {
  v4l2_frmivalenum interval = {};
  interval.pixel_format = format;
  interval.width = mode.width;
  interval.height = mode.height;
  double best = 0;
  for (; ::ioctl(file, VIDIOC_ENUM_FRAMEINTERVALS, &interval) == 0; ++interval.index) {
    const bool discrete = interval.type == V4L2_FRMIVAL_TYPE_DISCRETE;
    const v4l2_fract period = discrete ? interval.discrete : interval.stepwise.min;
    if (period.numerator > 0) best = std::max(best, 1.0 * period.denominator / period.numerator);
    if (!discrete) break;
  }
  return best;
}

void add_modes(int file, __u32 format, CameraModes& modes) {
  CameraMode mode;
  for (int shift = 0; shift < 32; shift += 8) mode.format += char(format >> shift & 0x7f);
  v4l2_frmsizeenum size = {};
  size.pixel_format = format;
  for (; ::ioctl(file, VIDIOC_ENUM_FRAMESIZES, &size) == 0; ++size.index) {
    const bool discrete = size.type == V4L2_FRMSIZE_TYPE_DISCRETE;
    mode.width = discrete ? size.discrete.width : size.stepwise.max_width;
    mode.height = discrete ? size.discrete.height : size.stepwise.max_height;
    mode.fps = best_rate(file, format, mode);
    modes.push_back(mode);
    if (!discrete) break;
  }
}

}  // namespace

V4l2Device query_device(const std::string& node) {
  V4l2Device device;
  device.node = node;
  const int file = ::open(node.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) {
    device.problem = errno == EACCES ? "permission denied: add yourself to the group video"
                                     : std::strerror(errno);
    return device;
  }
  v4l2_fmtdesc format = {};
  format.type = V4L2_BUF_TYPE_VIDEO_CAPTURE;
  for (; ::ioctl(file, VIDIOC_ENUM_FMT, &format) == 0; ++format.index) {
    add_modes(file, format.pixelformat, device.modes);
  }
  v4l2_capability capability = {};
  ::ioctl(file, VIDIOC_QUERYCAP, &capability);
  ::close(file);
  device.name = text::printable(reinterpret_cast<const char*>(capability.card));
  device.may_suit_argus =
      std::strcmp(reinterpret_cast<char*>(capability.driver), "tegra-video") == 0 &&
      std::any_of(device.modes.begin(), device.modes.end(), is_deep_bayer);
  return device;
}

std::vector<V4l2Device> find_devices() {
  std::vector<V4l2Device> devices;
  for (int number = 0; number < 64; ++number) {
    const std::string node = "/dev/video" + std::to_string(number);
    if (!support::exists(node)) continue;
    const V4l2Device device = query_device(node);
    if (!device.modes.empty() || !device.problem.empty()) devices.push_back(device);
  }
  return devices;
}

bool has_pair_only_in_y8i(const V4l2Device& device) {
  return std::any_of(device.modes.begin(), device.modes.end(), is_y8i);
}

std::string piped_command(const V4l2Device& device, const CaptureOptions& options) {
  const bool interleaved = has_pair_only_in_y8i(device);
  CameraModes raw;
  for (const CameraMode& mode : device.modes) {
    if (interleaved ? is_y8i(mode) : raw_formats().count(mode.format) != 0) raw.push_back(mode);
  }
  CaptureOptions wanted = options;
  if (interleaved) wanted.layout = FrameLayout::Interleaved;
  const CameraMode* mode = best_mode(raw, wanted);
  if (!mode) return "";
  const std::string width = "width=" + std::to_string(mode->width);
  const std::string height = "height=" + std::to_string(mode->height);
  std::string source = "fdsrc ! rawvideoparse format=gray16-le " + width + " " + height;
  if (is_deep_bayer(*mode)) {
    source +=
        " ! capssetter join=false caps=video/x-bayer,format=" + raw_formats().at(mode->format);
  }
  const char* layout = interleaved                                ? " --layout interleaved"
                       : options.layout == FrameLayout::TopBottom ? " --layout top-bottom"
                                                                  : "";
  const Owned<gchar> node(g_shell_quote(device.node.c_str()));
  return std::string("v4l2-ctl -d ") + node.get() + " -v " + width + "," + height +
         ",pixelformat='" + mode->format +
         "' --stream-mmap --stream-to=- | cstereo live --source '" + source + "'" + layout;
}

}  // namespace capture
}  // namespace cstereo
