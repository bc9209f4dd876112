#include "apps/gst/caps.h"

#include <algorithm>
#include <initializer_list>

#include "lib/capture/video_frame.h"

namespace cstereo {
namespace gst {
namespace {

constexpr const char* kSixteenBits = G_BYTE_ORDER == G_LITTLE_ENDIAN ? "GRAY16_LE" : "GRAY16_BE";

GstCaps* of_any_size(const std::string& formats) {
  GstCaps* caps = gst_caps_from_string(formats.c_str());
  gst_caps_set_simple(caps, "width", GST_TYPE_INT_RANGE, 1, G_MAXINT, "height", GST_TYPE_INT_RANGE,
                      1, G_MAXINT, "framerate", GST_TYPE_FRACTION_RANGE, 0, 1, G_MAXINT, 1,
                      nullptr);
  return caps;
}

// Gives `to` the side of `from`, times `up` and over `down`. A list leaves it open, and so does a
// length that does not divide: that is refused with the first frame, when the cause can be named.
void scale_side(const GstStructure* from, const char* side, int up, int down, GstStructure* to) {
  const auto scaled = [=](std::int64_t length) {
    return static_cast<int>(std::min<std::int64_t>((length * up + down - 1) / down, G_MAXINT));
  };
  const GValue* value = gst_structure_get_value(from, side);
  if (!value) return;
  if (G_VALUE_HOLDS_INT(value) && g_value_get_int(value) % down == 0) {
    gst_structure_set(to, side, G_TYPE_INT, scaled(g_value_get_int(value)), nullptr);
  } else if (GST_VALUE_HOLDS_INT_RANGE(value)) {
    const int least = scaled(gst_value_get_int_range_min(value));
    const int most = scaled(gst_value_get_int_range_max(value));
    if (least < most) gst_structure_set(to, side, GST_TYPE_INT_RANGE, least, most, nullptr);
  }
}

void carry_over(const GstStructure* from, GstPadDirection direction, const Setup& setup,
                GstStructure* to) {
  for (const char* field : {"framerate", "pixel-aspect-ratio", "interlace-mode"}) {
    const GValue* value = gst_structure_get_value(from, field);
    if (value) gst_structure_set_value(to, field, value);
  }
  // A calibration or the views may choose the size, and an interleaved width depends on the format.
  if (!setup.calibration.empty() || !setup.views.empty()) return;
  const auto scale = [&](const char* side, FrameLayout halving) {
    const int parts = setup.layout == halving ? 2 : 1;
    const bool inward = direction == GST_PAD_SINK;
    scale_side(from, side, inward ? 1 : parts, inward ? parts : 1, to);
  };
  if (setup.layout != FrameLayout::Interleaved) scale("width", FrameLayout::SideBySide);
  scale("height", FrameLayout::TopBottom);
}

}  // namespace

GstCaps* sink_caps() {
  return of_any_size(capture::readable_caps(true));
}

GstCaps* source_caps() {
  return of_any_size(std::string("video/x-raw,format={BGR,") + kSixteenBits + "}");
}

GstCaps* caps_across(const GstCaps* caps, GstPadDirection direction, const Setup& setup) {
  const bool is_picture = setup.output == Output::Overlay || setup.output == Output::Colour;
  const char* const format = is_picture ? "BGR" : kSixteenBits;
  GstCaps* across = gst_caps_new_empty();
  for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
    GstCaps* one = direction == GST_PAD_SINK ? source_caps() : sink_caps();
    if (direction == GST_PAD_SINK)
      gst_caps_set_simple(one, "format", G_TYPE_STRING, format, nullptr);
    for (guint j = 0; j < gst_caps_get_size(one); ++j) {
      carry_over(gst_caps_get_structure(caps, i), direction, setup, gst_caps_get_structure(one, j));
    }
    across = gst_caps_merge(across, one);
  }
  return across;
}

}  // namespace gst
}  // namespace cstereo
