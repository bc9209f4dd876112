#include "lib/capture/video_frame.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/base/size_text.h"
#include "lib/capture/bayer.h"
#include "lib/capture/cuda_memory.h"
#include "lib/capture/frame_views.h"
#include "lib/capture/media_pipeline.h"

namespace cstereo {
namespace capture {
namespace {

const struct {
  const char* name;
  PixelFormat format;
} kFormats[] = {
    {"GRAY8", PixelFormat::Grey8},
    {G_BYTE_ORDER == G_LITTLE_ENDIAN ? "GRAY16_LE" : "GRAY16_BE", PixelFormat::Grey16},
    {"BGR", PixelFormat::Bgr8},
    {"RGB", PixelFormat::Rgb8},
    {"BGRx", PixelFormat::Bgra8},
    {"BGRA", PixelFormat::Bgra8},
    {"RGBx", PixelFormat::Rgba8},
    {"RGBA", PixelFormat::Rgba8},
    {"YUY2", PixelFormat::Yuyv},
    {"YVYU", PixelFormat::Yuyv},
    {"UYVY", PixelFormat::Uyvy},
    // The first plane of each of these is a grey image.
    {"I420", PixelFormat::Grey8},
    {"YV12", PixelFormat::Grey8},
    {"NV12", PixelFormat::Grey8},
    {"NV21", PixelFormat::Grey8},
    {"NV16", PixelFormat::Grey8},
    {"Y41B", PixelFormat::Grey8},
    {"Y42B", PixelFormat::Grey8},
    {"Y444", PixelFormat::Grey8},
};

// videoconvert cannot touch CUDA memory, so there the luma of a decoder's deep formats is read too.
constexpr const char* kDeepCudaFormats[] = {"P010_10LE", "P012_LE", "P016_LE", "Y444_16LE"};

PixelFormat format_called(const std::string& name) {
  for (const char* deep : kDeepCudaFormats) {
    if (name == deep) return PixelFormat::Grey16;
  }
  for (const auto& entry : kFormats) {
    if (name == entry.name) return entry.format;
  }
  throw Error("the format " + name + " cannot be read");
}

// GStreamer trusts a GstVideoMeta without looking at the buffer's size.
bool holds_image(GstBuffer* buffer, const GstVideoInfo& info) {
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  if (!meta) return gst_buffer_get_size(buffer) >= info.size;
  if (meta->stride[0] < 0) throw Error("a frame is stored bottom up");
  if (meta->format != GST_VIDEO_INFO_FORMAT(&info)) return false;
  for (guint component = 0; component < GST_VIDEO_INFO_N_COMPONENTS(&info); ++component) {
    const guint plane = GST_VIDEO_INFO_COMP_PLANE(&info, component);
    const std::int64_t stride = meta->stride[plane];
    const std::int64_t row_bytes = std::int64_t{GST_VIDEO_INFO_COMP_WIDTH(&info, component)} *
                                   GST_VIDEO_INFO_COMP_PSTRIDE(&info, component);
    const std::uint64_t bytes =
        stride * (GST_VIDEO_INFO_COMP_HEIGHT(&info, component) - 1) + row_bytes;
    if (stride < row_bytes || meta->offset[plane] + bytes > gst_buffer_get_size(buffer))
      return false;
  }
  return true;
}

Chroma chroma_in(const GstVideoFrame& frame) {
  const GstVideoFormatInfo& format = *frame.info.finfo;
  Chroma chroma;
  if (!GST_VIDEO_FORMAT_INFO_IS_YUV(&format) || format.bits != 8 ||
      GST_VIDEO_FRAME_COMP_STRIDE(&frame, 1) != GST_VIDEO_FRAME_COMP_STRIDE(&frame, 2)) {
    return chroma;
  }
  chroma.u = GST_VIDEO_FRAME_COMP_DATA(&frame, 1);
  chroma.v = GST_VIDEO_FRAME_COMP_DATA(&frame, 2);
  chroma.pitch_bytes = GST_VIDEO_FRAME_COMP_STRIDE(&frame, 1);
  chroma.step_bytes = GST_VIDEO_FRAME_COMP_PSTRIDE(&frame, 1);
  chroma.across = 1 << format.w_sub[1];
  chroma.down = 1 << format.h_sub[1];
  chroma.bt709 = frame.info.colorimetry.matrix == GST_VIDEO_COLOR_MATRIX_BT709;
  chroma.full_range = frame.info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
  return chroma;
}

// gst_video_frame_map takes offsets and strides from the buffer's GstVideoMeta where it has one,
// and holds a reference to the buffer.
struct Mapping {
  Mapping(GstVideoInfo info, GstBuffer* buffer, GstMapFlags access) {
    if (!holds_image(buffer, info) || !gst_video_frame_map(&frame, &info, buffer, access)) {
      throw Error("a frame's buffer does not hold the image that its caps describe");
    }
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() { gst_video_frame_unmap(&frame); }
  GstVideoFrame frame;
};

std::array<Rect, 2> areas_of(const VideoFrame& frame, FrameLayout layout, const FrameViews& views) {
  const InputImage& image = frame.image;
  const int bytes = layout == FrameLayout::Interleaved ? bytes_per_pixel(image.format) : 1;
  if (layout == FrameLayout::Interleaved && (bytes > 2 || frame.partial)) {
    throw Error("the interleaved layout needs frames labelled YUY2, UYVY, GRAY16_LE or GRAY8");
  }
  return areas_in("the frame", image.width * bytes, image.height, layout, views);
}

CapturedPair pair_timed_as(const VideoFrame& frame) {
  CapturedPair pair;
  pair.time_ns = frame.time_ns;
  pair.capture_time_ns = frame.capture_time_ns;
  pair.arrival = frame.arrival;
  pair.after_cut = frame.after_cut;
  pair.pixels = frame.pixels;
  return pair;
}

}  // namespace

std::string readable_caps(bool with_cuda_memory) {
  std::string list;
  for (const auto& entry : kFormats) list += (list.empty() ? "" : ",") + std::string(entry.name);
  std::string caps = "video/x-raw,format={" + list + "}";
  if (!with_cuda_memory) return caps;
  for (const char* deep : kDeepCudaFormats) list += std::string(",") + deep;
  return caps + ";" + kCudaVideo + ",format={" + list + "}";
}

std::string raw_caps(const InputImage& image, double frames_per_second) {
  int frames = 0, seconds = 1;
  if (frames_per_second > 0)
    gst_util_double_to_fraction(std::round(frames_per_second * 100) / 100, &frames, &seconds);
  for (const auto& entry : kFormats) {
    if (image.format != entry.format) continue;
    return std::string("video/x-raw,format=") + entry.name +
           ",width=" + std::to_string(image.width) + ",height=" + std::to_string(image.height) +
           ",framerate=" + std::to_string(frames) + "/" + std::to_string(seconds);
  }
  throw Error("GStreamer has no format for 16-bit colour");
}

std::string size_of(const InputImage& image) {
  return size_text(image.width, image.height);
}

GstVideoInfo info_of(const GstCaps* caps) {
  GstVideoInfo info;
  gst_video_info_init(&info);
  if (!caps || !gst_video_info_from_caps(&info, caps))
    throw Error("a frame has no format and size");
  return info;
}

VideoFrame describe(const GstVideoInfo& info) {
  VideoFrame frame;
  frame.image = InputImage(nullptr, format_called(info.finfo->name), info.width, info.height);
  frame.partial = GST_VIDEO_INFO_N_PLANES(&info) > 1;
  if (info.fps_n > 0)
    frame.period_ns = gst_util_uint64_scale_int(GST_SECOND, info.fps_d, info.fps_n);
  return frame;
}

VideoFrame map_buffer(GstBuffer* buffer, const GstVideoInfo& info, GstMapFlags access) {
  VideoFrame frame = describe(info);
  frame.arrival = Clock::now();
  const auto mapping = std::make_shared<Mapping>(info, buffer, access);
  frame.image.data = GST_VIDEO_FRAME_PLANE_DATA(&mapping->frame, 0);
  frame.image.pitch_bytes = GST_VIDEO_FRAME_PLANE_STRIDE(&mapping->frame, 0);
  frame.image.chroma = chroma_in(mapping->frame);
  frame.pixels = mapping;
  frame.after_cut = GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_RESYNC);
  return frame;
}

VideoFrame read_buffer(GstBuffer* buffer, const GstVideoInfo& info, bool in_cuda_memory) {
  if (!in_cuda_memory || !is_in_cuda_memory(buffer)) return map_buffer(buffer, info, GST_MAP_READ);
  VideoFrame frame = map_buffer(buffer, info, static_cast<GstMapFlags>(GST_MAP_READ | kMapCuda));
  frame.image.memory = Memory::Device;
  wait_for_cuda_memory(buffer);
  return frame;
}

VideoFrame map_frame(GstSample* sample, bool in_cuda_memory) {
  GstBuffer* buffer = gst_sample_get_buffer(sample);
  if (!buffer) throw Error("a frame has no pixels");
  const GstCaps* caps = gst_sample_get_caps(sample);
  VideoFrame frame = media_type(caps) == kBayerCaps
                         ? grey_from_bayer(buffer, gst_caps_get_structure(caps, 0))
                         : read_buffer(buffer, info_of(caps), in_cuda_memory);
  const GstSegment* segment = gst_sample_get_segment(sample);
  GstClockTime time = GST_BUFFER_PTS(buffer);
  if (GST_CLOCK_TIME_IS_VALID(time) && segment && segment->format == GST_FORMAT_TIME) {
    time = gst_segment_to_running_time(segment, GST_FORMAT_TIME, time);
  }
  // Times past this limit, which is 73 years, could overflow in sums.
  if (time < (GstClockTime(1) << 61)) frame.time_ns = time;
  return frame;
}

CapturedPair split(const VideoFrame& frame, FrameLayout layout, const FrameViews& views,
                   bool swap) {
  CapturedPair pair = pair_timed_as(frame);
  const std::array<Rect, 2> areas = areas_of(frame, layout, views);
  pair.left = frame.image.crop(areas[0]);
  pair.right = frame.image.crop(areas[1]);
  if (layout == FrameLayout::Interleaved) {
    pair.left.format = PixelFormat::Yuyv;
    pair.right.format = PixelFormat::Uyvy;
    pair.left.chroma = pair.right.chroma = Chroma();
  }
  if (swap) std::swap(pair.left, pair.right);
  return pair;
}

Rect left_area(const VideoFrame& frame, FrameLayout layout, const FrameViews& views) {
  return areas_of(frame, layout, views)[0];
}

std::string size_mismatch(const VideoFrame& left, const VideoFrame& right) {
  if (size_of(left.image) == size_of(right.image)) return "";
  return "the left frames are " + size_of(left.image) + ", but the right are " +
         size_of(right.image);
}

CapturedPair join(const VideoFrame& left, const VideoFrame& right) {
  CapturedPair pair = pair_timed_as(left);
  pair.left = left.image;
  pair.right = right.image;
  pair.skew_ns = right.time_ns - left.time_ns;
  pair.arrival = std::max(left.arrival, right.arrival);
  pair.after_cut = left.after_cut || right.after_cut;
  using Pixels = std::shared_ptr<const void>;
  pair.pixels = std::make_shared<std::pair<Pixels, Pixels>>(left.pixels, right.pixels);
  return pair;
}

}  // namespace capture
}  // namespace cstereo
