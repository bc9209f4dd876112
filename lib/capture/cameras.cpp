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

// Suggests a command for each camera in turn. Frames that are too narrow for two images are taken
// for one camera's, if another camera's are of the same size.
class Commands {
 public:
  void add(const capture::V4l2Device& device, std::vector<CameraDevice>& cameras) {
    const CaptureOptions defaults;
    const capture::CameraModes modes =
        device.needs_argus ? device.modes : deliverable_modes(device.node);
    const capture::CameraMode* mode = capture::best_mode(modes, defaults);
    std::string& command = cameras.back().command;
    if (!mode) {
      command = capture::piped_command(device, defaults);
      if (command.empty()) throw Error("none of its formats can be read");
      return;
    }
    const std::string source =
        " --source " + (device.needs_argus ? "csi://" + std::to_string(sensors_++) : device.node);
    const std::string size = " --camera-size " + size_text(mode->width, mode->height);
    command = "cstereo live" + source + size;
    if (capture::has_stereo_shape(*mode, defaults)) return;
    const auto partner = single_.emplace(size, Single{cameras.size() - 1, source});
    if (partner.second) return;
    command = "cstereo live" + partner.first->second.source + source + size;
    cameras[partner.first->second.index].command = command;
    single_.erase(partner.first);
  }

 private:
  struct Single {
    std::size_t index;
    std::string source;
  };
  std::map<std::string, Single> single_;  // By size.
  int sensors_ = 0;
};

}  // namespace

std::vector<CameraDevice> list_cameras() {
  std::vector<CameraDevice> cameras;
  Commands commands;
  for (const capture::V4l2Device& device : capture::find_devices()) {
    cameras.push_back({device.node, device.name, to_lines(device.modes), "", device.problem});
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
