#include "cstereo/cameras.h"

#include <map>

#include "lib/base/size_text.h"
#include "lib/capture/media_pipeline.h"
#include "lib/capture/v4l2_device.h"

namespace cstereo {
namespace {

capture::CameraModes deliverable_modes(const std::string& node) {
  capture::MediaPipeline pipeline("v4l2src name=camera ! fakesink");
  g_object_set(pipeline.element("camera"), "device", node.c_str(), nullptr);
  pipeline.set_state(GST_STATE_READY);
  return capture::modes_of(pipeline.element("camera"), CaptureOptions());
}

// A RealSense has such a node beside that of its images.
bool gives_own_depth(const capture::V4l2Device& device) {
  return device.modes.front().format == "Z16 ";
}

// Suggests commands for each camera in turn, the last of `cameras`.
class Commands {
 public:
  void add(const capture::V4l2Device& device, std::vector<CameraDevice>& cameras) {
    if (gives_own_depth(device)) return;
    const Field direct =
        device.may_suit_argus ? &CameraDevice::command_without_argus : &CameraDevice::command;
    if (device.may_suit_argus) {
      suggest("csi://" + std::to_string(sensors_++), device.modes, cameras, &CameraDevice::command);
    }
    if (!has_pair_only_in_y8i(device)) {
      suggest(device.node, deliverable_modes(device.node), cameras, direct);
    }
    CameraDevice& camera = cameras.back();
    if ((camera.*direct).empty()) camera.*direct = piped_command(device, CaptureOptions());
    if (camera.command.empty()) throw Error("none of its formats can be read");
  }

 private:
  using Field = std::string CameraDevice::*;

  struct Single {
    std::size_t index;
    Field field;
    std::string source;
  };

  // Frames that are too narrow for two images are taken for one camera's, if another camera of the
  // same kind has frames of the same size.
  void suggest(const std::string& name, const capture::CameraModes& modes,
               std::vector<CameraDevice>& cameras, Field field) {
    const CaptureOptions defaults;
    const capture::CameraMode* mode = capture::best_mode(modes, defaults);
    if (!mode) return;
    const std::string source = " --source " + name;
    const std::string size = " --camera-size " + size_text(mode->width, mode->height);
    std::string& command = cameras.back().*field;
    command = "cstereo live" + source + size;
    if (capture::has_stereo_shape(*mode, defaults)) return;
    const std::string kind = name.substr(0, name.find('/'));
    const auto found = single_.emplace(kind + size, Single{cameras.size() - 1, field, source});
    if (found.second) return;
    const Single& partner = found.first->second;
    cameras[partner.index].*partner.field = command =
        "cstereo live" + partner.source + source + size;
    single_.erase(found.first);
  }

  std::map<std::string, Single> single_;  // By kind and size.
  int sensors_ = 0;
};

}  // namespace

std::vector<CameraDevice> list_cameras() {
  std::vector<CameraDevice> cameras;
  Commands commands;
  for (const capture::V4l2Device& device : capture::find_devices()) {
    cameras.push_back({device.node, device.name, to_lines(device.modes), "", device.problem, ""});
    try {
      if (device.problem.empty()) commands.add(device, cameras);
    } catch (const Error& error) {
      cameras.back().problem = error.what();
    }
  }
  return cameras;
}

std::vector<ElementInfo> list_elements() {
  std::vector<ElementInfo> elements;
  const auto add = [&](const char* purpose, bool essential, const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      elements.push_back(
          {name, purpose, capture::package_of(name), capture::has_element(name), essential});
    }
  };
  add("every source", true, {"decodebin", "videoconvert", "appsink"});
  add("USB cameras and the sample", true, {"v4l2src", "jpegdec", "avidemux"});
  add("CSI cameras", false, {"nvarguscamerasrc", "nvvidconv"});
  add("network cameras and H.264", false, {"rtspsrc", "h264parse", "avdec_h264"});
  add("the overlay", false, {"appsrc", "jpegenc", "matroskamux", "rtpjpegpay", "udpsink"});
  return elements;
}

std::string gstreamer_version() {
  return capture::Owned<gchar>(gst_version_string()).get();
}

}  // namespace cstereo
