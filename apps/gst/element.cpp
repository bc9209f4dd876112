// The `cstereo` element and its plug-in: GStreamer's callbacks, which no exception leaves.
#include <gst/video/gstvideofilter.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>
#include <new>

#include "apps/gst/caps.h"
#include "apps/gst/converter.h"
#include "apps/gst/latency.h"
#include "apps/gst/sender.h"
#include "cstereo/spelling.h"
#include "lib/capture/media_pipeline.h"

namespace cstereo {
namespace gst {
namespace {

using capture::Owned;

constexpr GstClockTime kMostFramesSent = 8;

struct State {
  Settings settings;
  Latency latency;
  std::atomic<GstClockTime> sink_latency{0};  // The whole pipeline's, if its sinks wait for it.

  // These belong to the streaming thread, between start and stop.
  std::unique_ptr<Converter> converter;
  std::unique_ptr<Sender> sender;
  int arrivals = 0;  // Since the last frame that was sent. QoS drops some.
  GstVideoInfo input, output;
  std::array<CameraState, 2> cameras{};
};

// GObject makes this with no constructor. GstVideoFilter brings the buffer pools and QoS.
struct Element {
  GstVideoFilter filter;
  State* state;
};

gpointer parent_class = nullptr;

State& state_of(void* element) {
  return *static_cast<Element*>(element)->state;
}

void post(void* element, GstMessageType type, GQuark domain, int code, const char* text) {
  gst_element_message_full(GST_ELEMENT(element), type, domain, code, g_strdup(text), nullptr,
                           __FILE__, "cstereo", __LINE__);
}

void warn(void* element, const std::string& text) {
  post(element, GST_MESSAGE_WARNING, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, text.c_str());
}

// Whether `work` went well. If not, the bus is told why.
template <typename Work>
bool attempt(void* element, const Work& work) {
  try {
    work();
    return true;
  } catch (const OptionError& error) {
    post(element, GST_MESSAGE_ERROR, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, error.what());
  } catch (const std::bad_alloc&) {
    post(element, GST_MESSAGE_ERROR, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED,
         "out of memory");
  } catch (const std::exception& error) {
    post(element, GST_MESSAGE_ERROR, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, error.what());
  }
  return false;
}

void set_property(GObject* element, guint id, const GValue* value, GParamSpec* spec) {
  attempt(element, [&] {
    if (state_of(element).settings.set(id, value)) return;
    warn(element, spec->name + std::string(" cannot change while the element runs"));
  });
}

void get_property(GObject* element, guint id, GValue* value, GParamSpec*) {
  attempt(element, [&] { state_of(element).settings.get(id, value); });
}

gboolean stop(GstBaseTransform* element) {
  state_of(element).sender.reset();
  state_of(element).arrivals = 0;
  state_of(element).sink_latency = 0;
  state_of(element).converter.reset();
  state_of(element).cameras = {};
  state_of(element).settings.stop();
  return TRUE;
}

gboolean start(GstBaseTransform* element) {
  State& state = state_of(element);
  const bool started = attempt(element, [&] {
    state.settings.start();
    state.sender.reset(new Sender(element->srcpad));
    state.converter.reset(
        new Converter(state.settings.setup(), state.settings.options(),
                      [element](const std::string& note) { warn(element, note); }));
  });
  if (!started) stop(element);
  return started;
}

GstCaps* transform_caps(GstBaseTransform* element, GstPadDirection direction, GstCaps* caps,
                        GstCaps* filter) {
  Owned<GstCaps> across;
  attempt(element,
          [&] { across.reset(caps_across(caps, direction, state_of(element).settings.setup())); });
  if (!across) return gst_caps_new_empty();
  if (!filter) return across.release();
  return gst_caps_intersect_full(filter, across.get(), GST_CAPS_INTERSECT_FIRST);
}

// The output has one possible format and size. `across` may add fields that the peer wants; if it
// cannot take these at all, the base class finds that out.
GstCaps* fixate_caps(GstBaseTransform* element, GstPadDirection direction, GstCaps* caps,
                     GstCaps* across) {
  State& state = state_of(element);
  if (direction != GST_PAD_SINK || !state.converter) return gst_caps_fixate(across);
  const Owned<GstCaps> wanted(across);
  Owned<GstCaps> ours;
  const bool fits = attempt(element, [&] {
    const RectifiedGeometry geometry =
        state.converter->fit_to(capture::describe(capture::info_of(caps)));
    ours.reset(caps_across(caps, direction, state.settings.setup()));
    gst_caps_set_simple(ours.get(), "width", G_TYPE_INT, geometry.width, "height", G_TYPE_INT,
                        geometry.height, nullptr);
  });
  if (!fits) return gst_caps_new_empty();
  if (gst_caps_can_intersect(ours.get(), across))
    ours.reset(gst_caps_intersect(ours.get(), across));
  return gst_caps_fixate(ours.release());
}

gboolean set_caps(GstBaseTransform* element, GstCaps* input, GstCaps* output) {
  return attempt(element, [&] {
    if (state_of(element).sender) state_of(element).sender->wait();
    state_of(element).input = capture::info_of(input);
    state_of(element).output = capture::info_of(output);
  });
}

// GST_CLOCK_TIME_NONE unless the source is live.
GstClockTime upstream_latency(GstBaseTransform* element) {
  GstQuery* query = gst_query_new_latency();
  gboolean live = FALSE;
  GstClockTime least = 0;
  if (gst_pad_peer_query(element->sinkpad, query))
    gst_query_parse_latency(query, &live, &least, nullptr);
  gst_query_unref(query);
  return live ? least : GST_CLOCK_TIME_NONE;
}

// A frame that waits for the matcher is not lost, so the greatest latency grows as the least does.
gboolean answer_query(GstBaseTransform* element, GstPadDirection direction, GstQuery* query) {
  if (GST_QUERY_IS_SERIALIZED(query) && state_of(element).sender) state_of(element).sender->wait();
  if (!GST_BASE_TRANSFORM_CLASS(parent_class)->query(element, direction, query)) return FALSE;
  if (GST_QUERY_TYPE(query) != GST_QUERY_LATENCY || direction != GST_PAD_SRC) return TRUE;
  gboolean live = FALSE;
  GstClockTime least = 0, most = 0;
  gst_query_parse_latency(query, &live, &least, &most);
  const GstClockTime own = state_of(element).latency.declared();
  gst_query_set_latency(query, live, least + own,
                        GST_CLOCK_TIME_IS_VALID(most) ? most + own : most);
  return TRUE;
}

// An event in the stream goes after the last frame. Upstream never hears the answer to the very
// last one, so it cannot report a refusal.
void keep_in_order(GstBaseTransform* element, Sender& sender, GstEventType type) {
  const GstFlowReturn flow = sender.wait();
  if (type == GST_EVENT_FLUSH_STOP || type == GST_EVENT_SEGMENT) sender.restart();
  if (type != GST_EVENT_EOS || (flow >= GST_FLOW_EOS && flow != GST_FLOW_NOT_LINKED)) return;
  attempt(element, [&] {
    throw Error(std::string("the last frame was refused: ") + gst_flow_get_name(flow));
  });
}

gboolean sink_event(GstBaseTransform* element, GstEvent* event) {
  if (GST_EVENT_IS_SERIALIZED(event) && state_of(element).sender) {
    keep_in_order(element, *state_of(element).sender, GST_EVENT_TYPE(event));
  }
  // One comes after every seek, and between the clips of a playlist.
  if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT && state_of(element).converter) {
    state_of(element).converter->note_cut();
    state_of(element).converter->set_live(GST_CLOCK_TIME_IS_VALID(upstream_latency(element)));
  }
  if (GST_EVENT_TYPE(event) == GST_EVENT_EOS && state_of(element).converter) {
    attempt(element, [&] { state_of(element).converter->finish(); });
  }
  return GST_BASE_TRANSFORM_CLASS(parent_class)->sink_event(element, event);
}

gboolean source_event(GstBaseTransform* element, GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_LATENCY) {
    GstClockTime latency = 0;
    gst_event_parse_latency(event, &latency);
    state_of(element).sink_latency = latency;
  }
  return GST_BASE_TRANSFORM_CLASS(parent_class)->src_event(element, event);
}

// A running stream outlasts a wrong setting, as two that belong together are set one by one.
void follow_settings(GstBaseTransform* element) {
  State& state = state_of(element);
  try {
    if (state.settings.take_change()) state.converter->change(state.settings.options());
  } catch (const Error& error) {
    warn(element, error.what() + std::string("; the earlier settings stay in force"));
  }
}

// A frame without depth is flagged, and the application is told whenever a camera's state changes.
void tell_of_cameras(GstBaseTransform* element, std::array<CameraState, 2> cameras,
                     GstBuffer* output) {
  if (cameras != std::array<CameraState, 2>{})
    GST_BUFFER_FLAG_SET(output, GST_BUFFER_FLAG_CORRUPTED);
  if (cameras == state_of(element).cameras) return;
  state_of(element).cameras = cameras;
  GstStructure* fields = gst_structure_new(
      "cstereo-cameras", "left", G_TYPE_STRING, to_string(cameras[0]), "right", G_TYPE_STRING,
      to_string(cameras[1]), "timestamp", G_TYPE_UINT64, GST_BUFFER_PTS(output), nullptr);
  gst_element_post_message(GST_ELEMENT(element),
                           gst_message_new_element(GST_OBJECT(element), fields));
}

// A finished frame needs as much as it is later than the source has declared. Behind a leaky queue
// it has waited for at most a period. Any longer wait is a backlog, which QoS clears.
void follow_latency(GstBaseTransform* element, GstBuffer* frame, GstClockTimeDiff time_and_period) {
  const GstClockTime upstream = upstream_latency(element);
  if (!GST_CLOCK_TIME_IS_VALID(upstream) || element->segment.format != GST_FORMAT_TIME) return;
  const GstClockTime taken =
      gst_segment_to_running_time(&element->segment, GST_FORMAT_TIME, GST_BUFFER_PTS(frame));
  const Owned<GstClock> clock(gst_element_get_clock(GST_ELEMENT(element)));
  if (!clock || !GST_CLOCK_TIME_IS_VALID(taken)) return;
  const GstClockTime due = gst_element_get_base_time(GST_ELEMENT(element)) + taken + upstream;
  const GstClockTimeDiff late = GST_CLOCK_DIFF(due, gst_clock_get_time(clock.get()));
  const GstClockTime needed = std::max<GstClockTimeDiff>(std::min(late, time_and_period), 0);
  if (!state_of(element).latency.follow(needed)) return;
  gst_element_post_message(GST_ELEMENT(element), gst_message_new_latency(GST_OBJECT(element)));
}

void count_arrival(GstBaseTransform* element, GstBuffer*) {
  ++state_of(element).arrivals;
}

// A sink that synchronises keeps as many frames waiting as its latency spans. For any other, more
// than one would only grow old.
std::size_t most_on_their_way(const State& state) {
  const GstClockTime period = capture::describe(state.input).period_ns;
  return period == 0 ? 1 : std::min(1 + state.sink_latency / period, kMostFramesSent);
}

// The base class is told that the frame was dropped, or it would push it too. So its bookkeeping
// is done here.
GstFlowReturn send(GstBaseTransform* element, GstBuffer* frame) {
  State& state = state_of(element);
  if (state.arrivals > 1) GST_BUFFER_FLAG_SET(frame, GST_BUFFER_FLAG_DISCONT);
  state.arrivals = 0;
  if (GST_BUFFER_PTS_IS_VALID(frame) && element->segment.format == GST_FORMAT_TIME) {
    const GstClockTime length = GST_BUFFER_DURATION_IS_VALID(frame) ? frame->duration : 0;
    element->segment.position = frame->pts + length;
  }
  const GstFlowReturn last = state.sender->send(gst_buffer_ref(frame), most_on_their_way(state));
  return last == GST_FLOW_OK ? GST_BASE_TRANSFORM_FLOW_DROPPED : last;
}

// GstVideoFilter's own answers a buffer that it cannot map by sending on the recycled output
// buffer, which holds an old map.
GstFlowReturn transform(GstBaseTransform* element, GstBuffer* input, GstBuffer* output) {
  State& state = state_of(element);
  const GstClockTime began = gst_util_get_timestamp();
  const bool done = attempt(element, [&] {
    follow_settings(element);
    const capture::VideoFrame frame =
        capture::read_buffer(input, state.input, state.converter->on_gpu());
    const capture::VideoFrame result = capture::map_buffer(output, state.output, GST_MAP_WRITE);
    tell_of_cameras(element, state.converter->convert(frame, GST_BUFFER_PTS(input), result.image),
                    output);
    follow_latency(element, input, gst_util_get_timestamp() - began + frame.period_ns);
  });
  GstFlowReturn flow = GST_FLOW_ERROR;
  if (done) attempt(element, [&] { flow = send(element, output); });
  return flow;
}

void finalize(GObject* element) {
  delete &state_of(element);
  G_OBJECT_CLASS(parent_class)->finalize(element);
}

void add_pad(GstElementClass* element_class, const char* name, GstPadDirection direction,
             GstCaps* caps) {
  gst_element_class_add_pad_template(element_class,
                                     gst_pad_template_new(name, direction, GST_PAD_ALWAYS, caps));
  gst_caps_unref(caps);
}

// These two cannot report a failure. Without a few bytes they end the program, as GLib does.
void init_instance(GTypeInstance* element, gpointer) noexcept {
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new)
  reinterpret_cast<Element*>(element)->state = new State;
  gst_pad_set_getrange_function(GST_BASE_TRANSFORM_SRC_PAD(element), nullptr);  // It only pushes.
}

void init_class(gpointer type, gpointer) noexcept {
  parent_class = g_type_class_peek_parent(type);
  GObjectClass* object = G_OBJECT_CLASS(type);
  object->set_property = set_property;
  object->get_property = get_property;
  object->finalize = finalize;
  Settings::install(object);

  GstElementClass* element = GST_ELEMENT_CLASS(type);
  gst_element_class_set_static_metadata(element, "Stereo matcher", "Filter/Effect/Video",
                                        "Turns stereo frames into disparity, depth or an overlay",
                                        "The cstereo project");
  add_pad(element, "sink", GST_PAD_SINK, sink_caps());
  add_pad(element, "src", GST_PAD_SRC, source_caps());

  GstBaseTransformClass* base = GST_BASE_TRANSFORM_CLASS(type);
  base->start = start;
  base->stop = stop;
  base->transform_caps = transform_caps;
  base->fixate_caps = fixate_caps;
  base->set_caps = set_caps;
  base->query = answer_query;
  base->sink_event = sink_event;
  base->src_event = source_event;
  base->before_transform = count_arrival;
  base->transform = transform;
}

gboolean init_plugin(GstPlugin* plugin) {
  set_spelling(Spelling::Property);
  const GType type = g_type_register_static_simple(GST_TYPE_VIDEO_FILTER, "GstCstereo",
                                                   sizeof(GstVideoFilterClass), init_class,
                                                   sizeof(Element), init_instance, GTypeFlags());
  return gst_element_register(plugin, "cstereo", GST_RANK_NONE, type);
}

}  // namespace
}  // namespace gst
}  // namespace cstereo

// Before GStreamer 1.14 the macro does not export what it defines.
#pragma GCC visibility push(default)
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, cstereo, "Depth from stereo cameras",
                  cstereo::gst::init_plugin, CSTEREO_VERSION, "MIT/X11", PACKAGE, PACKAGE)
#pragma GCC visibility pop
