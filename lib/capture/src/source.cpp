#include "lib/capture/src/source.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "lib/capture/src/pipeline.h"
#include "lib/capture/src/recording.h"
#include "lib/support/files.h"

namespace cstereo {
namespace capture {
namespace {

constexpr std::size_t kNowhere = std::string::npos;
constexpr char kSpaces[] = " \t\r\n";

bool starts_with(const std::string& text, const std::string& prefix) {
  return text.compare(0, prefix.size(), prefix) == 0;
}

// "rtsp" for "RTSP://host", and nothing for what is not a URL.
std::string scheme_of(const std::string& name) {
  std::string scheme = name.substr(0, name.find("://"));
  if (scheme.size() == name.size()) return "";
  for (char& c : scheme) {
    if (!g_ascii_isalnum(c)) return "";
    c = g_ascii_tolower(c);
  }
  return scheme;
}

// Cameras take passwords in the path and the query too, so only the host is shown.
std::string url_label(const std::string& url) {
  const std::size_t start = url.find("://") + 3, at = url.rfind('@');
  const std::size_t host = at == kNowhere ? start : at + 1;
  const bool in_query = at != kNowhere && url.find('=') < at && url.find('/', start) < at;
  if (in_query) return url.substr(0, start) + "...";
  return url.substr(0, start) + url.substr(host, url.find_first_of("/?", host) - host);
}

std::string mode_fields(const CaptureOptions& options) {
  std::string fields;
  if (options.camera_width > 0) fields += ",width=" + std::to_string(options.camera_width);
  if (options.camera_height > 0) fields += ",height=" + std::to_string(options.camera_height);
  if (options.camera_fps > 0) fields += ",framerate=" + std::to_string(options.camera_fps) + "/1";
  return fields;
}

Source located(Source::Kind kind, const std::string& element, const std::string& property,
               const std::string& location) {
  Source source;
  source.kind = kind;
  source.head = element + " name=" + kSourceName;
  source.property = property;
  source.label = source.location = location;
  return source;
}

Source v4l2_camera(const std::string& node, const CaptureOptions& options) {
  Source source = located(Source::Kind::Camera, "v4l2src", "device", node);
  const std::string mode = mode_fields(options);
  source.head += " ! capsfilter caps=\"video/x-raw" + mode + ";image/jpeg" + mode + "\"";
  return source;
}

Source csi_camera(const std::string& name, const CaptureOptions& options) {
  const std::string sensor = name.substr(name.find("://") + 3);
  if (sensor.empty() || sensor.size() > 3 || sensor.find_first_not_of("0123456789") != kNowhere) {
    throw OptionError("a CSI camera is named by its sensor's number, as in csi://0");
  }
  Source source;
  source.kind = Source::Kind::Camera;
  source.label = name;
  source.head = "nvarguscamerasrc sensor-id=" + sensor + " ! video/x-raw(memory:NVMM)" +
                mode_fields(options) + " ! nvvidconv ! video/x-raw,format=I420";
  return source;
}

Source rtsp_camera(const std::string& url) {
  Source source = located(Source::Kind::Camera, "rtspsrc", "location", url);
  source.head += " latency=100 ! application/x-rtp,media=video";
  source.label = url_label(url);
  return source;
}

Source file(const std::string& path) {
  if (!support::exists(path)) throw Error("cannot read " + path + ": there is no such file");
  if (support::is_folder(path)) throw Error(path + " is a folder, not a video");
  if (is_recording(path)) return located(Source::Kind::Recording, "appsrc", "", path);
  return located(Source::Kind::File, "filesrc", "location", path);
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
  return source;
}

Source classify(const std::string& name, const CaptureOptions& options) {
  const std::string scheme = scheme_of(name);
  if (scheme == "csi") return csi_camera(name, options);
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
  if (starts_with(name, "/dev/video") || starts_with(name, "/dev/v4l/") || links_to_node) {
    return v4l2_camera(name, options);
  }
  if (support::exists(name)) return file(name);
  if (looks_like_pipeline(name)) return pipeline(name);
  return file(without_passwords(name, name));
}

// Passwords follow a URL's "user:", or a key that ends like one of these.
std::vector<std::string> passwords_in(const std::string& text) {
  std::vector<std::string> passwords;
  for (std::size_t url = text.find(":/"); url != kNowhere; url = text.find(":/", url + 1)) {
    const std::size_t colon = text.find(':', url + 1);
    const std::size_t at = text.rfind('@', text.find("://", url + 1));
    if (at != kNowhere && colon < at) passwords.push_back(text.substr(colon + 1, at - colon - 1));
  }
  for (const std::string key : {"pw=", "pwd=", "pass=", "password=", "passphrase="}) {
    for (std::size_t at = text.find(key); at != kNowhere; at = text.find(key, at + 1)) {
      const bool quoted = text[at + key.size()] == '"';
      const std::size_t start = at + key.size() + quoted;
      passwords.push_back(
          text.substr(start, text.find_first_of(quoted ? "\"" : " &", start) - start));
    }
  }
  return passwords;
}

}  // namespace

Source parse_source(const std::string& name, const CaptureOptions& options) {
  if (name.find_first_not_of(kSpaces) == kNowhere) throw OptionError("a source is empty");
  Source source = classify(name, options);
  source.given = name;
  return source;
}

std::string without_passwords(std::string message, const std::string& given) {
  for (const std::string& password : passwords_in(given)) {
    // The pipeline parser splits an unquoted password at these, and may quote any piece of it.
    gchar** pieces = g_strsplit_set(password.c_str(), " !", -1);
    for (gchar** piece = pieces; *piece; ++piece) {
      const std::string secret = *piece;
      std::size_t at = secret.empty() ? kNowhere : message.find(secret);
      for (; at != kNowhere; at = message.find(secret, at + 3)) {
        message.replace(at, secret.size(), "***");
      }
    }
    g_strfreev(pieces);
  }
  return message;
}

}  // namespace capture
}  // namespace cstereo
