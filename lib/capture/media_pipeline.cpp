#include "lib/capture/media_pipeline.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace cstereo {
namespace capture {
namespace {

// GLib aborts, and plug-ins crash, when they run out of address space, so some is asked for first.
void require_address_space() {
  constexpr std::size_t kMebibytes =
      96;  // The plug-ins of a plain source, and their threads' stacks.
  void* room = ::mmap(nullptr, kMebibytes << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) {
    throw Error("out of memory: GStreamer needs " + std::to_string(kMebibytes) +
                " MiB more address space (see ulimit -v)");
  }
  ::munmap(room, kMebibytes << 20);
}

void start_gstreamer() {
  if (!gst_is_initialized()) require_address_space();
  static const bool started = gst_init_check(nullptr, nullptr, nullptr);
  if (!started) throw Error("GStreamer cannot start");
}

std::string missing_elements(GstParseContext* context) {
  gchar** names = gst_parse_context_get_missing_elements(context);
  std::string list;
  for (gchar** name = names; name && *name; ++name) {
    if (has_element(*name)) continue;  // An element with a misspelt property is listed too.
    const std::string package = package_of(*name);
    list += (list.empty() ? "'" : " or '") + std::string(*name) + "'";
    if (!package.empty()) list += " (it comes with " + package + ")";
  }
  g_strfreev(names);
  return list;
}

// An error's debug text is a line of source position, then the detail, which is often the cause.
std::string error_text(const GError* error, const gchar* debug) {
  std::string text = error->message;
  text.erase(text.find_last_not_of(". \n") + 1);
  const std::string lines = debug ? debug : "";
  const std::size_t newline = lines.find('\n');
  if (newline == std::string::npos) return text;
  if (lines.find("not-negotiated") != std::string::npos) {
    return "its elements cannot agree on a format, size and rate (not-negotiated)";
  }
  return text + " (" + lines.substr(newline + 1, lines.find('\n', newline + 1) - newline - 1) + ")";
}

// Cameras' own plug-ins, such as Argus's, report in domains of their own. A refused password is not
// tried again, as that can lock an account.
bool may_pass(const GError* error) {
  if (error->domain == GST_RESOURCE_ERROR) return error->code != GST_RESOURCE_ERROR_NOT_AUTHORIZED;
  return error->domain != GST_CORE_ERROR && error->domain != GST_STREAM_ERROR &&
         error->domain != GST_LIBRARY_ERROR;
}

bool is_missing_decoder(GstMessage* message) {
  const GstStructure* fields = gst_message_get_structure(message);
  if (!fields || !gst_structure_has_name(fields, "missing-plugin")) return false;
  // Sound is never played, so its decoders are not missed.
  const Owned<gchar> text(gst_structure_to_string(fields));
  return gst_structure_get_string(fields, "name") && !g_strrstr(text.get(), "audio/");
}

}  // namespace

Owned<GstPad> pad_of(GstElement* element, const char* name) {
  return Owned<GstPad>(gst_element_get_static_pad(element, name));
}

std::vector<GstElement*> elements_of(GstIterator* iterator) {
  std::vector<GstElement*> elements;
  const auto add = [](const GValue* item, gpointer list) {
    static_cast<std::vector<GstElement*>*>(list)->push_back(GST_ELEMENT(g_value_get_object(item)));
  };
  gst_iterator_foreach(Owned<GstIterator>(iterator).get(), add, &elements);
  return elements;
}

std::string media_type(const GstCaps* caps) {
  if (!caps || gst_caps_get_size(caps) == 0) return "";
  return gst_structure_get_name(gst_caps_get_structure(caps, 0));
}

bool matches(const char* pattern, const std::string& text) {
  return g_regex_match_simple(pattern, text.c_str(), G_REGEX_RAW, GRegexMatchFlags());
}

Owned<GstBuffer> new_buffer(std::size_t size) {
  void* memory = g_try_malloc0(size);
  if (!memory) throw std::bad_alloc();
  return Owned<GstBuffer>(gst_buffer_new_wrapped(memory, size));
}

bool has_element(const std::string& factory) {
  start_gstreamer();
  return Owned<GstElementFactory>(gst_element_factory_find(factory.c_str())) != nullptr;
}

std::string package_of(const std::string& element) {
  static const struct {
    const char *package, *elements;
  } packages[] = {
      {"gstreamer1.0-plugins-base",
       " appsink appsrc decodebin rawvideoparse videoconvert videotestsrc "},
      {"gstreamer1.0-plugins-good",
       " avidemux avimux capssetter jpegdec jpegenc matroskamux mp4mux qtmux rtpjpegpay rtspsrc "
       "udpsink v4l2src vp8enc webmmux "},
      {"gstreamer1.0-plugins-bad", " bayer2rgb h264parse h265parse openh264enc "},
      {"gstreamer1.0-plugins-ugly", " x264enc "},
      {"gstreamer1.0-libav", " avdec_h264 avdec_h265 "},
      {"NVIDIA's JetPack", " nvarguscamerasrc nvcamerasrc nvvidconv nvv4l2decoder "},
  };
  for (const auto& entry : packages) {
    if (g_strrstr(entry.elements, (" " + element + " ").c_str())) return entry.package;
  }
  return "";
}

std::string first_element(const std::string& text) {
  const std::size_t start = std::min(text.find_first_not_of(" \t\r\n("), text.size());
  return text.substr(start, text.find_first_of(" \t\r\n(!", start) - start);
}

bool looks_like_pipeline(const std::string& text) {
  const std::string first = first_element(text);
  if (first.empty() || first.find_first_of("/.:=\"'") != std::string::npos) return false;
  return text.find_first_of("!=") != std::string::npos || has_element(first);
}

void post_error(GstElement* element, const std::string& message) {
  const Owned<GError> error(
      g_error_new_literal(GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, message.c_str()));
  gst_element_post_message(element, gst_message_new_error(GST_OBJECT(element), error.get(), ""));
}

MediaPipeline::MediaPipeline(const std::string& text, Warnings warnings) : warnings_(warnings) {
  start_gstreamer();
  const Owned<GstParseContext> context(gst_parse_context_new());
  GError* raw_error = nullptr;
  GstElement* parsed =
      gst_parse_launch_full(text.c_str(), context.get(), GST_PARSE_FLAG_FATAL_ERRORS, &raw_error);
  const Owned<GError> error(raw_error);
  if (parsed) pipeline_.reset(GST_ELEMENT(gst_object_ref_sink(parsed)));
  const std::string missing = missing_elements(context.get());
  if (!missing.empty()) throw Error("no installed GStreamer plug-in has the element " + missing);
  if (error) throw Error(error->message);
  if (!GST_IS_PIPELINE(parsed)) throw Error("it is not a whole pipeline");
  bus_.reset(gst_element_get_bus(parsed));
}

MediaPipeline::~MediaPipeline() {
  gst_element_set_state(get(), GST_STATE_NULL);
}

GstElement* MediaPipeline::element(const char* name) const {
  GstElement* found = gst_bin_get_by_name(GST_BIN(get()), name);
  if (!found) throw Error(std::string("the pipeline has no element called ") + name);
  gst_object_unref(found);
  return found;
}

GstStateChangeReturn MediaPipeline::set_state(GstState state) {
  const GstStateChangeReturn result = gst_element_set_state(get(), state);
  if (result != GST_STATE_CHANGE_FAILURE) return result;
  wait_for_end(std::chrono::milliseconds(0));
  throw Error("the pipeline does not start");
}

bool MediaPipeline::wait_for_end(std::chrono::milliseconds timeout) {
  // Every message is taken, or the bus would grow for as long as the pipeline runs. Only the first
  // is waited for, so that a talkative element cannot keep the caller here.
  GstClockTime wait = timeout.count() * GST_MSECOND;
  while (const Owned<GstMessage> message{gst_bus_timed_pop(bus_.get(), wait)}) {
    wait = 0;
    if (GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_EOS) return true;
    check(message.get());
  }
  return false;
}

void MediaPipeline::check(GstMessage* message) {
  const GstMessageType type = GST_MESSAGE_TYPE(message);
  if (is_missing_decoder(message)) {
    missing_decoder_ = gst_structure_get_string(gst_message_get_structure(message), "name");
  }
  const bool failed = type == GST_MESSAGE_ERROR;
  if (!failed && (type != GST_MESSAGE_WARNING || warnings_ == Warnings::Ignore)) return;
  GError* raw_error = nullptr;
  gchar* raw_debug = nullptr;
  (failed ? gst_message_parse_error : gst_message_parse_warning)(message, &raw_error, &raw_debug);
  const Owned<GError> error(raw_error);
  const Owned<gchar> debug(raw_debug);
  const std::string text = error_text(error.get(), debug.get());
  if (!failed) {
    if (!g_error_matches(error.get(), GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT)) return;
    throw Error(std::string(GST_MESSAGE_SRC_NAME(message)) + " discards its input: " + text);
  }
  if (!missing_decoder_.empty()) {
    throw Error("a GStreamer plug-in is missing: " + missing_decoder_ +
                " (gstreamer1.0-libav and gstreamer1.0-plugins-bad have most)");
  }
  if (may_pass(error.get())) throw Unavailable(text);
  throw Error(text);
}

}  // namespace capture
}  // namespace cstereo
