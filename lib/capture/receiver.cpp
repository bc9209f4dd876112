#include "lib/capture/receiver.h"

#include <gst/video/video.h>

#include <utility>

#include "lib/base/size_text.h"
#include "lib/base/strings.h"
#include "lib/capture/bayer.h"
#include "lib/capture/cuda_memory.h"
#include "lib/capture/v4l2_device.h"

namespace cstereo {
namespace capture {
namespace {

constexpr int kLongestFrameSide = 32767;  // videoconvert takes no more.

// decodebin passes raw video through, and videoconvert touches only formats that we cannot read.
// The two are linked once the decoder knows its streams.
std::string text_for(const Source& source) {
  return source.head + " ! decodebin name=cstereo_decoder videoconvert name=cstereo_converter ! " +
         "capsfilter name=cstereo_formats caps=\"" + readable_caps() + ";" + kBayerCaps +
         "\" ! appsink" + source.rest;
}

// There is no decoder for a mosaic, so decodebin must not look for one.
gboolean needs_decoding(GstElement*, GstPad*, GstCaps* caps, gpointer) {
  return media_type(caps) != kBayerCaps;
}

void require_size_within_limit(const GstCaps* caps) {
  int width = 0, height = 0;
  gst_structure_get_int(gst_caps_get_structure(caps, 0), "width", &width);
  gst_structure_get_int(gst_caps_get_structure(caps, 0), "height", &height);
  if (std::max(width, height) <= kLongestFrameSide) return;
  throw Error("its frames are " + size_text(width, height) +
              ", but each side of an image must be at most " + std::to_string(kMaxImageSide) +
              ", and of a frame that holds two " + std::to_string(kLongestFrameSide));
}

std::string why_no_mode(const std::string& node, const CameraModes& modes,
                        const CaptureOptions& options) {
  const V4l2Device device = query_device(node);
  const std::string offer = text::join(to_lines(device.modes.empty() ? modes : device.modes), "; ");
  const std::string command = piped_command(device, options);
  if (device.may_suit_argus) {
    return "it is a raw CSI sensor (" + offer + "): name it as in csi://0" +
           (command.empty() ? "" : ", or if Argus does not know it, pipe it in: " + command);
  }
  if (!command.empty()) {
    return "GStreamer cannot capture the format that is needed (" + offer +
           "); pipe it in: " + command;
  }
  if (modes.empty() && !has_pair_only_in_y8i(device)) {
    return "none of its formats can be read (" + offer +
           "): set its driver to one with whole bytes a pixel";
  }
  return "no mode has the size, rate and layout that were asked for; it offers " + offer;
}

// Without this offer, a camera or decoder whose rows are padded copies each frame to pack them.
GstPadProbeReturn offer_video_meta(GstPad*, GstPadProbeInfo* info, gpointer) {
  GstQuery* query = GST_PAD_PROBE_INFO_QUERY(info);
  if (GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION && gst_query_is_writable(query) &&
      !gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr)) {
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  }
  return GST_PAD_PROBE_OK;
}

// A Jetson's decoders leave frames in memory that only nvvidconv can read.
GstElement* add_nvmm_reader(GstElement* converter) {
  GstElement* reader = gst_element_factory_make("nvvidconv", nullptr);
  if (!reader) return converter;
  gst_bin_add(GST_BIN(GST_ELEMENT_PARENT(converter)), reader);
  const Owned<GstCaps> plain(gst_caps_from_string(kOutOfNvmm));
  gst_element_link_filtered(reader, converter, plain.get());
  gst_element_sync_state_with_parent(reader);
  return reader;
}

}  // namespace

Receiver::Receiver(const Source& source, const CaptureOptions& options, Handlers handlers)
    : handlers_(std::move(handlers)),
      device_memory_(options.device_memory),
      decoders_(live_, handlers_.on_damage),
      pipeline_(text_for(source)) {
  // Two cameras' times can be compared only on one clock.
  clock_.reset(gst_system_clock_obtain());
  gst_pipeline_use_clock(GST_PIPELINE(pipeline_.get()), clock_.get());
  connect_source(source);
  connect_sink();
  if (source.is_v4l2) choose_mode(source.location, options);
  live_ = pipeline_.set_state(GST_STATE_PAUSED) == GST_STATE_CHANGE_NO_PREROLL ||
          source.kind == Source::Kind::Camera;
  pipeline_.set_state(GST_STATE_PLAYING);
}

void Receiver::connect_source(const Source& source) {
  for (const auto& property : source.properties) {
    g_object_set(pipeline_.element(kSourceName), property.first.c_str(), property.second.c_str(),
                 nullptr);
  }
  GstElement* decoder = pipeline_.element("cstereo_decoder");
  decoders_.guard(pipeline_.get());
  g_signal_connect(decoder, "autoplug-continue", G_CALLBACK(needs_decoding), nullptr);
  g_signal_connect(decoder, "pad-added", G_CALLBACK(on_decoded_pad), this);
  g_signal_connect(decoder, "no-more-pads", G_CALLBACK(on_last_pad), this);
}

// Left to itself, v4l2src takes raw frames before compressed ones, however slowly they come.
void Receiver::choose_mode(const std::string& node, const CaptureOptions& options) {
  pipeline_.set_state(GST_STATE_READY);
  const bool hides_pair = options.sources.size() == 1 && has_pair_only_in_y8i(query_device(node));
  const CameraModes modes =
      hides_pair ? CameraModes() : modes_of(pipeline_.element(kSourceName), options);
  const CameraMode* mode = best_mode(modes, options);
  if (!mode) throw Error(why_no_mode(node, modes, options));
  gst_util_set_object_arg(G_OBJECT(pipeline_.element(kModeName)), "caps", mode->caps.c_str());
  handlers_.on_mode(to_text(*mode));
}

// The appsink is found through its link, as the user may have named it.
void Receiver::connect_sink() {
  const Owned<GstPad> pad(
      gst_pad_get_peer(pad_of(pipeline_.element("cstereo_formats"), "src").get()));
  const Owned<GstElement> sink(gst_pad_get_parent_element(pad.get()));
  g_object_set(sink.get(), "sync", FALSE, "enable-last-sample", FALSE, "emit-signals", TRUE,
               nullptr);
  g_signal_connect(sink.get(), "new-sample", G_CALLBACK(on_sample), this);
  gst_pad_add_probe(pad.get(), GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, offer_video_meta, nullptr,
                    nullptr);
}

void Receiver::on_decoded_pad(GstElement* decoder, GstPad* pad, Receiver* self) {
  Owned<GstCaps> caps(gst_pad_get_current_caps(pad));
  if (!caps) caps.reset(gst_pad_query_caps(pad, nullptr));
  if (!text::starts_with(media_type(caps.get()), "video/")) return;
  try {
    self->link_decoder(pad, caps.get());
  } catch (const std::exception& error) {
    post_error(decoder, error.what());
  }
}

void Receiver::link_decoder(GstPad* pad, const GstCaps* caps) {
  GstElement* next = pipeline_.element("cstereo_converter");
  if (gst_pad_is_linked(pad_of(next, "sink").get())) return;
  has_video_ = true;
  require_size_within_limit(caps);
  const Owned<gchar> text(gst_caps_to_string(caps));
  if (g_strrstr(text.get(), "memory:NVMM")) next = add_nvmm_reader(next);
  GstElement* formats = pipeline_.element("cstereo_formats");
  if (media_type(caps) == kBayerCaps) {
    gst_element_unlink(next, formats);
    next = formats;
  } else if (device_memory_ || g_strrstr(text.get(), kCudaVideo)) {
    // A decoder moves to CUDA memory as soon as that is accepted.
    gst_util_set_object_arg(G_OBJECT(formats), "caps", readable_caps(true).c_str());
  }
  if (gst_pad_link(pad, pad_of(next, "sink").get()) != GST_PAD_LINK_OK) {
    throw Error(std::string("its frames cannot be read: ") + text.get());
  }
}

void Receiver::on_last_pad(GstElement* decoder, Receiver* self) {
  if (!self->has_video_) post_error(decoder, "it holds no video");
}

GstFlowReturn Receiver::on_sample(GstAppSink* sink, Receiver* self) {
  const Owned<GstSample> sample(gst_app_sink_pull_sample(sink));
  if (!sample) return GST_FLOW_OK;
  try {
    GstBuffer* buffer = gst_sample_get_buffer(sample.get());
    if (buffer && GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_CORRUPTED)) {
      self->handlers_.on_damage();
      return GST_FLOW_OK;
    }
    VideoFrame frame = map_frame(sample.get(), self->device_memory_);
    frame.may_repeat = self->decoders_.has_predicted_frames();
    std::int64_t now_ns = -1;
    if (self->live_) {
      now_ns = gst_clock_get_time(self->clock_.get());
      if (frame.time_ns >= 0) frame.time_ns += gst_element_get_base_time(GST_ELEMENT(sink));
    }
    self->handlers_.on_frame(std::move(frame), now_ns);
    return GST_FLOW_OK;
  } catch (const std::exception& error) {
    post_error(GST_ELEMENT(sink), error.what());
    return GST_FLOW_ERROR;
  }
}

}  // namespace capture
}  // namespace cstereo
