// A GStreamer plug-in with the names, caps, properties and defaults of a Jetson's elements.
// nvarguscamerasrc and nvvidconv print their settings, and nvjpegdec aborts as the real one does.
// With $MOCK_NO_ARGUS the camera ends before its first frame, as for a sensor that Argus lacks.
#include <gst/base/gstbasetransform.h>
#include <gst/base/gstpushsrc.h>
#include <gst/video/video.h>

#include <cstdio>
#include <cstdlib>
#include <initializer_list>

#include "tests/cameras/mock_scene.h"

namespace cstereo {
namespace test {
namespace {

constexpr char kNvmm[] = "video/x-raw(memory:NVMM),format=NV12",
               kPlain[] = "video/x-raw,format=NV12";

void set_property(GObject* element, guint, const GValue* value, GParamSpec* spec) {
  gchar* text = g_strdup_value_contents(value);
  std::fprintf(stderr, "mock %s: %s=%s\n", G_OBJECT_TYPE_NAME(element), spec->name, text);
  g_free(text);
  if (g_str_equal(spec->name, "sensor-id"))
    g_object_set_data(element, "right", g_value_get_int(value) == 1 ? element : nullptr);
}

void describe(gpointer type, const char* kind, const char* sink, const char* source) {
  GstElementClass* element = GST_ELEMENT_CLASS(type);
  gst_element_class_set_static_metadata(element, "Mock", kind, "A mock", "cstereo");
  for (const GstPadDirection direction : {GST_PAD_SINK, GST_PAD_SRC}) {
    if (direction == GST_PAD_SINK && !sink) continue;
    GstCaps* caps = gst_caps_from_string(direction == GST_PAD_SINK ? sink : source);
    gst_element_class_add_pad_template(
        element, gst_pad_template_new(direction == GST_PAD_SINK ? "sink" : "src", direction,
                                      GST_PAD_ALWAYS, caps));
    gst_caps_unref(caps);
  }
  G_OBJECT_CLASS(type)->set_property = set_property;
}

GstCaps* fixate(GstBaseSrc*, GstCaps* caps) {
  caps = gst_caps_make_writable(caps);
  GstStructure* fields = gst_caps_get_structure(caps, 0);
  gst_structure_fixate_field_nearest_int(fields, "width", 1920);
  gst_structure_fixate_field_nearest_int(fields, "height", 1080);
  gst_structure_fixate_field_nearest_fraction(fields, "framerate", 30, 1);
  return gst_caps_fixate(caps);
}

GstFlowReturn capture_frame(GstPushSrc* source, GstBuffer** buffer) {
  static thread_local int frames = 0;  // Each camera has a thread of its own.
  GstVideoInfo info;
  GstCaps* caps = gst_pad_get_current_caps(GST_BASE_SRC_PAD(source));
  gst_video_info_from_caps(&info, caps);
  gst_caps_unref(caps);
  if (std::getenv("MOCK_NO_ARGUS") != nullptr) return GST_FLOW_EOS;
  const int frame = ++frames;
  if (frame == 1)
    std::fprintf(stderr, "mock sensor: %dx%d at %d\n", info.width, info.height, info.fps_n);
  const gint64 period_us = G_USEC_PER_SEC / info.fps_n;
  g_usleep(period_us - g_get_monotonic_time() % period_us);
  const bool right = g_object_get_data(G_OBJECT(source), "right") != nullptr;
  guint8* pixels = static_cast<guint8*>(g_malloc0(info.size));
  for (int y = 0; y < info.height; ++y) {
    for (int x = 0; x < info.width; ++x)
      pixels[y * info.stride[0] + x] = mock_pixel(right, x, y, 0, frame);
  }
  *buffer = gst_buffer_new_wrapped(pixels, info.size);
  return GST_FLOW_OK;
}

void init_camera_class(gpointer type, gpointer) {
  describe(type, "Video/Capture", nullptr,
           "video/x-raw(memory:NVMM),format=NV12,width=[1,32767],height=[1,32767],framerate=[1/"
           "1,120/1]");
  guint id = 0;
  for (const char* name : {"sensor-id", "sensor-mode"}) {
    g_object_class_install_property(
        G_OBJECT_CLASS(type), ++id,
        g_param_spec_int(name, name, name, -1, 255, 0, G_PARAM_WRITABLE));
  }
  for (const char* name : {"exposuretimerange", "gainrange", "ispdigitalgainrange"}) {
    g_object_class_install_property(
        G_OBJECT_CLASS(type), ++id,
        g_param_spec_string(name, name, name, nullptr, G_PARAM_WRITABLE));
  }
  GST_BASE_SRC_CLASS(type)->fixate = fixate;
  GST_PUSH_SRC_CLASS(type)->create = capture_frame;
}

void init_camera(GTypeInstance* source, gpointer) {
  gst_base_src_set_live(GST_BASE_SRC(source), TRUE);
  gst_base_src_set_format(GST_BASE_SRC(source), GST_FORMAT_TIME);
  gst_base_src_set_do_timestamp(GST_BASE_SRC(source), TRUE);
}

// Only the caps change.
GstCaps* convert_caps(GstBaseTransform*, GstPadDirection direction, GstCaps* caps,
                      GstCaps* filter) {
  GstCaps* across = gst_caps_copy(caps);
  const bool to_plain = direction == GST_PAD_SINK;
  for (guint i = 0; i < gst_caps_get_size(across); ++i) {
    gst_caps_set_features(across, i,
                          to_plain ? nullptr : gst_caps_features_new("memory:NVMM", nullptr));
  }
  if (!filter) return across;
  GstCaps* filtered = gst_caps_intersect(across, filter);
  gst_caps_unref(across);
  return filtered;
}

void init_converter_class(gpointer type, gpointer) {
  describe(type, "Filter/Converter/Video/Scaler", kNvmm, kPlain);
  g_object_class_install_property(
      G_OBJECT_CLASS(type), 1,
      g_param_spec_int("flip-method", "flip", "flip", 0, 7, 0, G_PARAM_WRITABLE));
  GST_BASE_TRANSFORM_CLASS(type)->transform_caps = convert_caps;
  GST_BASE_TRANSFORM_CLASS(type)->transform_ip = [](GstBaseTransform*, GstBuffer*) {
    return GST_FLOW_OK;
  };
}

void init_decoder_class(gpointer type, gpointer) {
  describe(type, "Codec/Decoder/Image", "image/jpeg", kPlain);
}

void init_decoder(GTypeInstance*, gpointer) {
  std::fputs("JPEG parameter struct mismatch\n", stderr);
  std::_Exit(134);
}

gboolean init_plugin(GstPlugin* plugin) {
  const auto add = [plugin](const char* name, guint rank, GType parent, GClassInitFunc init_class,
                            GInstanceInitFunc init) {
    GTypeQuery sizes;
    g_type_query(parent, &sizes);
    return gst_element_register(
        plugin, name, rank,
        g_type_register_static_simple(parent, name, sizes.class_size, init_class,
                                      sizes.instance_size, init, GTypeFlags()));
  };
  return add("nvarguscamerasrc", GST_RANK_PRIMARY, GST_TYPE_PUSH_SRC, init_camera_class,
             init_camera) &&
         add("nvvidconv", GST_RANK_PRIMARY, GST_TYPE_BASE_TRANSFORM, init_converter_class,
             nullptr) &&
         add("nvjpegdec", GST_RANK_PRIMARY + 10, GST_TYPE_ELEMENT, init_decoder_class,
             init_decoder);
}

}  // namespace
}  // namespace test
}  // namespace cstereo

#define PACKAGE "cstereo"
#pragma GCC visibility push(default)
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, mockjetson, "A Jetson's elements",
                  cstereo::test::init_plugin, "1", "MIT/X11", "cstereo", "cstereo")
#pragma GCC visibility pop
