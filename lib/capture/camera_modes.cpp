#include "lib/capture/camera_modes.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "lib/base/size_text.h"
#include "lib/base/strings.h"
#include "lib/capture/bayer.h"
#include "lib/capture/frame_views.h"
#include "lib/capture/media_pipeline.h"

namespace cstereo {
namespace capture {
namespace {

using Size = std::array<int, 2>;

// Without a calibration, a larger frame is preferred to a rate above this.
constexpr double kSmoothFps = 29.5;

int pixel_bytes_of(const std::string& format) {
  return format == "GRAY8" || format == "GREY" ? 1 : 2;
}

std::string format_of(const GstStructure* fields) {
  if (gst_structure_has_name(fields, "image/jpeg")) return "MJPEG";
  const char* format = gst_structure_get_string(fields, "format");
  return (gst_structure_has_name(fields, kBayerCaps) ? "Bayer " : "") +
         std::string(format ? format : "raw");
}

CameraMode nearest_mode(const GstStructure* offer, Size size, int fps) {
  const Owned<GstCaps> caps(gst_caps_new_full(gst_structure_copy(offer), nullptr));
  GstStructure* fields = gst_caps_get_structure(caps.get(), 0);
  gst_structure_fixate_field_nearest_int(fields, "width", size[0] > 0 ? size[0] : G_MAXINT);
  gst_structure_fixate_field_nearest_int(fields, "height", size[1] > 0 ? size[1] : G_MAXINT);
  if (gst_structure_has_field(fields, "framerate")) {
    gst_structure_fixate_field_nearest_fraction(fields, "framerate", fps > 0 ? fps : 10000, 1);
  }
  // What the driver may settle only once it streams is left to it.
  gst_structure_remove_fields(fields, "colorimetry", "interlace-mode", nullptr);
  CameraMode mode;
  int frames = 0, seconds = 1;
  gst_structure_get_int(fields, "width", &mode.width);
  gst_structure_get_int(fields, "height", &mode.height);
  gst_structure_get_fraction(fields, "framerate", &frames, &seconds);
  mode.fps = 1.0 * frames / seconds;
  mode.format = format_of(fields);
  mode.caps = Owned<gchar>(gst_caps_to_string(caps.get())).get();
  return mode;
}

bool is_allowed(const CameraMode& mode, const CaptureOptions& options) {
  const bool interleaved = options.sources.size() < 2 && options.layout == FrameLayout::Interleaved;
  const Size least = extent_of(options.views);
  return mode.width >= least[0] && mode.height >= least[1] &&
         (options.camera_width == 0 || options.camera_width == mode.width) &&
         (options.camera_height == 0 || options.camera_height == mode.height) &&
         (options.camera_fps == 0 || std::abs(options.camera_fps - mode.fps) <= 0.5) &&
         (!interleaved || mode.caps.empty() || matches("^(YUY2|YVYU|UYVY|GRAY)", mode.format));
}

// 2 for a calibrated size, 1 for another of its shape, and else 0.
int fit_of(const CameraMode& mode, const CaptureOptions& options) {
  int fit = 0;
  for (const Size& image : options.calibrated_sizes) {
    const Size frame = frame_size(image, options, pixel_bytes_of(mode.format));
    const double stretch = 1.0 * mode.width * frame[1] / (1.0 * mode.height * frame[0]);
    if (frame == Size{{mode.width, mode.height}}) return 2;
    if (std::abs(stretch - 1) < 0.01) fit = 1;
  }
  return fit;
}

}  // namespace

Size frame_size(Size image, const CaptureOptions& options, int pixel_bytes) {
  if (options.sources.size() == 2) return image;
  if (are_given(options.views)) return extent_of(options.views);
  if (options.layout == FrameLayout::TopBottom) return {{image[0], 2 * image[1]}};
  return {
      {2 * image[0] / (options.layout == FrameLayout::Interleaved ? pixel_bytes : 1), image[1]}};
}

CameraModes modes_of(GstElement* source, const CaptureOptions& options) {
  const Owned<GstCaps> readable(gst_caps_from_string("video/x-raw; video/x-bayer; image/jpeg"));
  const Owned<GstCaps> offers(
      gst_caps_normalize(gst_pad_query_caps(pad_of(source, "src").get(), readable.get())));
  CameraModes modes;
  for (guint i = 0; i < gst_caps_get_size(offers.get()); ++i) {
    const GstStructure* offer = gst_caps_get_structure(offers.get(), i);
    const Size asked = {{options.camera_width, options.camera_height}};
    modes.push_back(nearest_mode(offer, asked, options.camera_fps));
    for (const Size& image : options.calibrated_sizes) {
      const Size frame = frame_size(image, options, pixel_bytes_of(format_of(offer)));
      modes.push_back(nearest_mode(offer, frame, options.camera_fps));
    }
  }
  return modes;
}

bool has_stereo_shape(const CameraMode& mode, const CaptureOptions& options) {
  if (options.sources.size() == 2 || options.layout == FrameLayout::Interleaved) return true;
  return options.layout == FrameLayout::TopBottom ? mode.height >= mode.width
                                                  : mode.width >= 2 * mode.height;
}

const CameraMode* best_mode(const CameraModes& modes, const CaptureOptions& options) {
  const auto merit = [&](const CameraMode& mode) {
    const int fit = fit_of(mode, options);
    // Views are of one mode, which is most likely the least that holds them.
    const double excess = are_given(options.views) ? 1.0 * mode.width * mode.height : 0;
    return std::make_tuple(-excess, fit, has_stereo_shape(mode, options),
                           fit == 2 ? mode.fps : std::min(mode.fps, kSmoothFps),
                           1.0 * mode.width * mode.height, mode.fps, mode.format != "MJPEG");
  };
  const CameraMode* best = nullptr;
  for (const CameraMode& mode : modes) {
    if (is_allowed(mode, options) && (!best || merit(mode) > merit(*best))) best = &mode;
  }
  return best;
}

std::string to_text(const CameraMode& mode) {
  const std::string rate = mode.fps > 0 ? " at " + text::rounded(mode.fps) + " fps" : "";
  return text::trimmed(text::trimmed(mode.format) + " " + size_text(mode.width, mode.height) +
                       rate);
}

std::vector<std::string> to_lines(const CameraModes& modes) {
  std::map<std::string, std::map<Size, CameraMode>> by_format;
  for (const CameraMode& mode : modes) {
    CameraMode& fastest = by_format[mode.format][{{-mode.width, -mode.height}}];
    if (mode.fps >= fastest.fps) fastest = mode;
  }
  std::vector<std::string> lines;
  for (auto& format : by_format) {
    std::vector<std::string> sizes;
    for (auto& size : format.second) {
      if (!sizes.empty()) size.second.format.clear();
      sizes.push_back(to_text(size.second));
    }
    lines.push_back(text::join(sizes, ", "));
  }
  return lines;
}

}  // namespace capture
}  // namespace cstereo
