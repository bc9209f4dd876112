#include "lib/capture/decoders.h"

#include <map>
#include <string>

#include "lib/base/strings.h"
#include "lib/capture/media_pipeline.h"

namespace cstereo {
namespace capture {
namespace {

bool is_decoder(GstElementFactory* factory) {
  return factory &&
         gst_element_factory_list_is_type(factory, GST_ELEMENT_FACTORY_TYPE_DECODER |
                                                       GST_ELEMENT_FACTORY_TYPE_MEDIA_VIDEO |
                                                       GST_ELEMENT_FACTORY_TYPE_MEDIA_IMAGE);
}

// A Jetson ranks nvjpegdec first. Its private libjpeg exports the names of the system's, which we
// link, and the mix crashes. So JPEG goes only to the software decoders.
int on_autoplug_select(GstElement*, GstPad*, GstCaps* caps, GstElementFactory* factory, gpointer) {
  constexpr int kTry = 0, kSkip = 2;  // GstAutoplugSelectResult, which has no public header.
  const std::string name = GST_OBJECT_NAME(factory);
  const bool unwanted = media_type(caps) == "image/jpeg" && is_decoder(factory) &&
                        name != "jpegdec" && name != "avdec_mjpeg";
  return unwanted ? kSkip : kTry;
}

// tsdemux throws away a frame that lacks a packet, but does not mark the next one. So the packets'
// continuity counters are followed here. One of these belongs to each demuxer.
class TransportStream {
 public:
  static void follow(GstElement* demuxer, const std::atomic<bool>& live) {
    TransportStream* stream = new TransportStream(live);
    g_object_set_data_full(G_OBJECT(demuxer), "cstereo-stream", stream,
                           [](gpointer self) { delete static_cast<TransportStream*>(self); });
    gst_pad_add_probe(pad_of(demuxer, "sink").get(), GST_PAD_PROBE_TYPE_BUFFER, on_packets, stream,
                      nullptr);
    g_signal_connect(demuxer, "pad-added", G_CALLBACK(on_output), stream);
  }

 private:
  explicit TransportStream(const std::atomic<bool>& live) : live_(live) {}

  static void on_output(GstElement*, GstPad* pad, gpointer self) {
    if (!text::starts_with(GST_PAD_NAME(pad), "video")) return;
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, on_frame, self, nullptr);
  }

  // A stream's counter rises with each packet that has a payload, unless the packet is sent twice.
  static GstPadProbeReturn on_packets(GstPad*, GstPadProbeInfo* info, gpointer self) {
    constexpr gsize kPacketBytes = 188;
    constexpr int kSync = 0x47, kHasPayload = 0x10, kPadding = 0x1fff;
    TransportStream& stream = *static_cast<TransportStream*>(self);
    GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(info);
    const gsize size = gst_buffer_get_size(buffer);
    const bool readable = stream.live_ && size % kPacketBytes == 0;
    if (!readable) stream.counters_.clear();
    for (gsize at = 0; readable && at < size; at += kPacketBytes) {
      guint8 header[4];
      gst_buffer_extract(buffer, at, header, sizeof header);
      const int id = GST_READ_UINT16_BE(header + 1) & kPadding, counter = header[3] & 15;
      if (header[0] != kSync || id == kPadding || (header[3] & kHasPayload) == 0) continue;
      int& last = stream.counters_.emplace(id, counter).first->second;
      if (((counter - last) & 15) > 1) stream.lost_ = true;
      last = counter;
    }
    return GST_PAD_PROBE_OK;
  }

  static GstPadProbeReturn on_frame(GstPad*, GstPadProbeInfo* info, gpointer self) {
    bool& lost = static_cast<TransportStream*>(self)->lost_;
    if (!lost) return GST_PAD_PROBE_OK;
    lost = false;
    info->data = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(info));
    GST_BUFFER_FLAG_SET(GST_PAD_PROBE_INFO_BUFFER(info), GST_BUFFER_FLAG_DISCONT);
    return GST_PAD_PROBE_OK;
  }

  const std::atomic<bool>& live_;
  std::map<int, int> counters_;  // By the streams' packet identifiers.
  bool lost_ = false;
};

}  // namespace

struct DecoderGuard::Stream {
  DecoderGuard& guard;
  bool started, damaged;
};

void DecoderGuard::guard(GstElement* element) {
  if (g_signal_lookup("autoplug-select", G_OBJECT_TYPE(element)) != 0) {
    g_signal_connect(element, "autoplug-select", G_CALLBACK(on_autoplug_select), nullptr);
  }
  if (GST_IS_BIN(element)) {
    g_signal_connect(element, "element-added", G_CALLBACK(on_element_added), this);
    for (GstElement* child : elements_of(gst_bin_iterate_elements(GST_BIN(element)))) guard(child);
    return;
  }
  GstElementFactory* factory = gst_element_get_factory(element);
  if (factory && g_str_equal(GST_OBJECT_NAME(factory), "tsdemux"))
    TransportStream::follow(element, live_);
  const Owned<GstPad> input = pad_of(element, "sink");
  if (!input || !is_decoder(factory)) return;
  gst_pad_add_probe(input.get(), GST_PAD_PROBE_TYPE_BUFFER, on_encoded_frame,
                    new Stream{*this, false, false},
                    [](gpointer stream) { delete static_cast<Stream*>(stream); });
}

void DecoderGuard::on_element_added(GstBin*, GstElement* element, DecoderGuard* self) {
  self->guard(element);
}

// Decoders conceal a loss, and do not mark what they made up. But the elements before them mark the
// first buffer after a loss as a discontinuity. That buffer may be incomplete, and every frame up
// to the next key frame is predicted from it. In a file, a discontinuity at a key frame is only a
// cut.
GstPadProbeReturn DecoderGuard::on_encoded_frame(GstPad* pad, GstPadProbeInfo* info,
                                                 gpointer data) {
  Stream& stream = *static_cast<Stream*>(data);
  GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(info);
  const Owned<GstCaps> caps(gst_pad_get_current_caps(pad));
  const bool pictures = text::starts_with(media_type(caps.get()), "image/");
  const bool predicted = !pictures && GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_DELTA_UNIT);
  const bool after_loss = !pictures && stream.started && GST_BUFFER_IS_DISCONT(buffer) &&
                          (predicted || stream.guard.live_);
  if (predicted) stream.guard.predicted_ = true;
  stream.started = true;
  stream.damaged = after_loss || (predicted && stream.damaged) ||
                   GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_CORRUPTED);
  if (!stream.damaged) return GST_PAD_PROBE_OK;
  stream.guard.on_damage_();
  return GST_PAD_PROBE_DROP;
}

}  // namespace capture
}  // namespace cstereo
