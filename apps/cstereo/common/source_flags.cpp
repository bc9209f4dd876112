#include "apps/cstereo/common/source_flags.h"

namespace cstereo {
namespace app {

SourceFlags::SourceFlags(CommandLine& line, int* view_count) {
  line.add("source", "SOURCE",
           "file, folder, /dev/videoN, csi://N, RTSP or pipeline; twice: left, right",
           &options_.sources);
  framing_.declare(line, view_count);
  line.add("camera-size", "WxH", "frame size to ask of a /dev/video or csi:// camera",
           [this](const std::string& text) {
             const std::vector<int> size = parse_ints("--camera-size", text, "WxH", 'x');
             options_.camera_width = size[0];
             options_.camera_height = size[1];
           });
  line.add("camera-fps", "N", "frame rate to ask of it", &options_.camera_fps);
  line.add("sensor-mode", "N", "the mode of csi:// cameras, by its number",
           &options_.csi.sensor_mode);
  line.add("flip", "HOW", "turn their images: rotate-180, horizontal or vertical",
           &options_.csi.flip);
  line.add("exposure", "MS", "one exposure time for both of them (automatic)",
           &options_.csi.exposure_ms);
  line.add("gain", "FACTOR", "one gain for both of them (automatic)", &options_.csi.gain);
  line.add("max-skew", "MS", "between two sources' frames in a pair (about half a period)",
           &options_.max_skew_ms);
  line.add("stall", "SECONDS", "reconnect a camera that is silent this long (3)",
           &options_.stall_s);
  line.add("give-up", "SECONDS", "wait this long for a camera or a pair, then fail",
           &options_.give_up_s);
}

CaptureOptions SourceFlags::options() const {
  if (!given()) throw UsageError("--source is needed: a camera, a video file or a pipeline");
  if (options_.sources.size() > 2) throw UsageError("--source may be given only once or twice");
  if (options_.sources.size() == 2 && framing_.splits()) {
    throw UsageError(framing_.splitting_flag +
                     " splits the frames of one source, but two were given");
  }
  CaptureOptions options = options_;
  framing_.apply_to(options);
  options.on_notice = report;
  return options;
}

}  // namespace app
}  // namespace cstereo
