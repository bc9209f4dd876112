#include "lib/capture/source.h"

#include <cmath>

#include "lib/base/passwords.h"
#include "lib/base/strings.h"
#include "lib/capture/media_pipeline.h"
#include "lib/capture/recording.h"
#include "lib/capture/v4l2_device.h"
#include "lib/io/files.h"

namespace cstereo {
namespace capture {
namespace {

using text::starts_with;

constexpr std::size_t kNowhere = std::string::npos;

// "rtsp" for "RTSP://host", and nothing for what is not a URL.
std::string scheme_of(const std::string& name) {
  const std::size_t end = name.find("://");
  return matches("^[[:alnum:]]+://", name) ? text::lower_case(name.substr(0, end)) : "";
}

// Where a URL's "user:password" ends. People leave the password unescaped, so it may hold '@', '/'
// and '?'; a path may hold '@' too. What can be read as "host:port/path" is.
std::size_t end_of_login(const std::string& url, std::size_t start) {
  const std::size_t path = url.find_first_of("/?", start), at = url.rfind('@', path);
  const std::size_t host = at == kNowhere ? start : at + 1;
  const std::string address = url.substr(host, path - host);
  return matches("^(\\[.*\\]|[\\w.-]+)(:\\d+)?$", address) ? at : url.rfind('@');
}

// A '%' that begins no escape stands for itself.
std::string unescaped(const std::string& text) {
  const Owned<gchar> plain(g_uri_unescape_string(text.c_str(), nullptr));
  return plain ? plain.get() : text;
}

// Argus asks for 1920x1080 and 30 frames a second unless it is told otherwise. On most sensors that
// size is a crop, with a narrower view than the calibration's; and it refuses a rate that the
// sensor cannot reach at the size.
std::string csi_caps(int sensor, const CaptureOptions& options) {
  std::array<int, 2> size = {{options.camera_width, options.camera_height}};
  if (size[0] == 0 && size[1] == 0 && !options.calibrated_sizes.empty()) {
    size = frame_size(options.calibrated_sizes[0], options);
  }
  double best_fps = 0;
  for (const V4l2Device& device : find_devices()) {
    if (!device.may_suit_argus || sensor-- != 0) continue;
    for (std::size_t i = 0; i < device.modes.size(); ++i) {
      const CameraMode& mode = device.modes[i];
      const bool serves = options.csi.sensor_mode < 0
                              ? mode.width >= size[0] && mode.height >= size[1]
                              : options.csi.sensor_mode == static_cast<int>(i);
      if (serves) best_fps = std::max(best_fps, mode.fps);
    }
  }
  const int slow_fps = best_fps < 29.5 ? std::lround(best_fps) : 0;
  const int fps = options.camera_fps > 0 ? options.camera_fps : slow_fps;
  std::string caps = "video/x-raw(memory:NVMM)";
  if (size[0] > 0) caps += ",width=" + std::to_string(size[0]);
  if (size[1] > 0) caps += ",height=" + std::to_string(size[1]);
  if (fps > 0) caps += ",framerate=" + std::to_string(fps) + "/1";
  return caps;
}

// Argus regulates exposure and gain within ranges, so a range of one value fixes them.
std::string argus_properties(const CaptureOptions::Csi& csi) {
  const auto fixed = [](const std::string& range, const std::string& value) {
    return " " + range + "=\"" + value + " " + value + "\"";
  };
  std::string text;
  if (csi.sensor_mode >= 0) text += " sensor-mode=" + std::to_string(csi.sensor_mode);
  if (csi.exposure_ms > 0) {
    text += fixed("exposuretimerange", std::to_string(std::llround(csi.exposure_ms * 1e6)));
  }
  if (csi.gain > 0)
    text += fixed("gainrange", text::rounded(csi.gain)) + fixed("ispdigitalgainrange", "1");
  return text;
}

std::string flip_property(const std::string& flip) {
  if (flip.empty()) return "";
  if (flip == "rotate-180") return " flip-method=2";
  if (flip == "horizontal") return " flip-method=4";
  if (flip == "vertical") return " flip-method=6";
  throw OptionError("flip is " + text::quoted(flip) +
                    ", but must be rotate-180, horizontal or vertical");
}

Source located(Source::Kind kind, const std::string& element, const std::string& property,
               const std::string& location) {
  Source source;
  source.kind = kind;
  source.head = element + " name=" + kSourceName;
  source.properties[property] = location;
  source.label = source.location = location;
  return source;
}

Source v4l2_camera(const std::string& node) {
  Source source = located(Source::Kind::Camera, "v4l2src", "device", node);
  source.head += std::string(" ! capsfilter name=") + kModeName;
  source.is_v4l2 = source.is_device = true;
  return source;
}

Source csi_camera(const std::string& name, const CaptureOptions& options) {
  const std::string sensor = name.substr(name.find("://") + 3);
  if (!matches("^\\d{1,3}\\z", sensor)) {
    throw OptionError("a CSI camera is named by its sensor's number, as in csi://0");
  }
  Source source;
  source.kind = Source::Kind::Camera;
  source.label = name;
  source.is_device = true;
  source.head = "nvarguscamerasrc sensor-id=" + sensor + argus_properties(options.csi) + " ! " +
                csi_caps(std::stoi(sensor), options) + " ! nvvidconv" +
                flip_property(options.csi.flip) + " ! " + kOutOfNvmm;
  source.advice =
      "; Argus may not know this sensor, as with Arducam's Jetvariety or an Alvium, for which "
      "cstereo doctor prints another command; or another program has the camera, or nvargus-daemon "
      "needs a restart";
  return source;
}

// rtspsrc logs its location, so the login is given to it apart.
Source rtsp_camera(std::string url) {
  const std::size_t start = url.find("://") + 3, at = end_of_login(url, start);
  const std::string login = at == kNowhere ? "" : url.substr(start, at - start);
  if (at != kNowhere) url.erase(start, login.size() + 1);
  Source source = located(Source::Kind::Camera, "rtspsrc", "location", url);
  source.is_device = true;
  source.head += " latency=100 ! application/x-rtp,media=video";
  if (!login.empty()) {
    const std::size_t colon = login.find(':');
    source.properties["user-id"] = unescaped(login.substr(0, colon));
    source.properties["user-pw"] = colon == kNowhere ? "" : unescaped(login.substr(colon + 1));
  }
  // Cameras take passwords in the path and the query too, so only the host is shown; and not even
  // that if it may be a piece of one.
  source.label = url.find('@') != kNowhere ? url.substr(0, start) + "..."
                                           : url.substr(0, url.find_first_of("/?", start));
  return source;
}

Source file(const std::string& path) {
  if (!support::exists(path)) throw Error("cannot read " + path + ": there is no such file");
  const Source::Kind kind = support::is_folder(path) ? Source::Kind::Folder
                            : is_recording(path)     ? Source::Kind::Recording
                                                     : Source::Kind::File;
  return located(kind, "filesrc", "location", path);
}

// Where the last "! appsink" outside quotes begins.
std::size_t link_to_appsink(const std::string& text) {
  std::size_t found = kNowhere;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == '"') {
      quoted = !quoted;
    } else if (text[i] == '!' && !quoted && first_element(text.substr(i + 1)) == "appsink") {
      found = i;
    }
  }
  return found;
}

Source pipeline(const std::string& text) {
  Source source;
  const std::size_t link = link_to_appsink(text);
  source.head = text.substr(0, link);
  if (link != kNowhere) source.rest = text.substr(text.find("appsink", link) + 7);
  source.label = "the " + first_element(text) + " pipeline";
  source.is_device = matches("^(v4l2|rtsp|.*camera)src$", first_element(text));
  return source;
}

Source classify(const std::string& name, const CaptureOptions& options) {
  const std::string scheme = scheme_of(name);
  if (scheme == "csi") return csi_camera(name, options);
  if (!argus_properties(options.csi).empty() || !options.csi.flip.empty()) {
    throw OptionError("the sensor mode, flip, exposure and gain are only for csi:// cameras");
  }
  if (starts_with(scheme, "rtsp")) return rtsp_camera(scheme + name.substr(scheme.size()));
  if (scheme == "file") {
    const Owned<gchar> path(g_filename_from_uri(name.c_str(), nullptr, nullptr));
    if (path) return file(path.get());
  }
  if (!scheme.empty()) {
    throw OptionError("there is no short name for " + scheme + ":// sources: give a pipeline");
  }
  const Owned<gchar> link(g_file_read_link(name.c_str(), nullptr));
  const bool links_to_node = link && starts_with(name, "/dev/") && starts_with(link.get(), "video");
  // A name that udev gives a camera is not there until the camera is.
  const bool absent_node = matches("^/dev/(?!shm/|fd/)", name) && !support::exists(name);
  if (absent_node || starts_with(name, "/dev/video") || starts_with(name, "/dev/v4l/") ||
      links_to_node) {
    return v4l2_camera(name);
  }
  if (support::exists(name)) return file(name);
  if (looks_like_pipeline(name)) return pipeline(name);
  return file(support::without_passwords(name, name));
}

}  // namespace

Source parse_source(const std::string& name, const CaptureOptions& options) {
  if (name.find_first_not_of(" \t\r\n") == kNowhere) throw OptionError("a source is empty");
  Source source = classify(name, options);
  source.given = name;
  return source;
}

}  // namespace capture
}  // namespace cstereo
