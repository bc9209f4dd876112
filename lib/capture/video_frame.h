// One video frame, mapped for reading, and its split into a pair.
#pragma once

#include <gst/gst.h>
#include <gst/video/video.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "cstereo/capture.h"

namespace cstereo {
namespace capture {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Whether frames this far apart show different scenes, as far as a temporal filter can tell.
inline bool is_gap(std::int64_t step_ns, std::int64_t period_ns) {
  return step_ns > std::max<std::int64_t>(GST_SECOND, 2 * period_ns);
}

struct VideoFrame {
  InputImage image;                    ///< Of a planar YUV frame, the luma, with its chroma.
  bool partial = false;                ///< `image` does not have all of the frame's bytes.
  std::shared_ptr<const void> pixels;  ///< Keeps the buffer mapped.
  std::int64_t time_ns = -1;           ///< -1: it has no timestamp.
  std::int64_t period_ns = 0;          ///< 0: its rate is not declared.
  Clock::time_point arrival;
  std::int64_t capture_time_ns = 0;  ///< As in CapturedPair.
  bool after_cut = false;
  bool may_repeat = false;  ///< Its codec gives a still scene the same pixels each time.
  bool stuck = false;       ///< Its camera keeps sending this one frame.
};

/// What nvvidconv is to copy out of a Jetson's NVMM memory. It is the same whether or not colour is
/// wanted, so that the map is too.
constexpr char kOutOfNvmm[] = "video/x-raw,format=NV12";

/// The caps of the formats that need no conversion, in system memory and perhaps in CUDA's too.
std::string readable_caps(bool with_cuda_memory = false);

/// The caps of frames like `image`. A rate of 0 is one that varies.
std::string raw_caps(const InputImage& image, double frames_per_second);

/// Throws Error unless they are fixed caps of raw video.
GstVideoInfo info_of(const GstCaps* caps);

/// What caps say of their frames: everything but pixels and time.
VideoFrame describe(const GstVideoInfo& info);

/// Views a buffer's pixels in place. Throws Error if it is too short for them.
VideoFrame map_buffer(GstBuffer* buffer, const GstVideoInfo& info, GstMapFlags access);

/// The same for reading. With `in_cuda_memory`, a frame that is there gets a device view; without,
/// GStreamer downloads it.
VideoFrame read_buffer(GstBuffer* buffer, const GstVideoInfo& info, bool in_cuda_memory);

/// The same for a sample, which may also be of a Bayer mosaic. `time_ns` is the running time of its
/// pipeline.
VideoFrame map_frame(GstSample* sample, bool in_cuda_memory = false);

/// These throw Error for frames that cannot be a pair.
Rect left_area(const VideoFrame& frame, FrameLayout layout, const FrameViews& views);
CapturedPair split(const VideoFrame& frame, FrameLayout layout, const FrameViews& views, bool swap);

/// Why two cameras' frames cannot be joined, or nothing.
std::string size_mismatch(const VideoFrame& left, const VideoFrame& right);
CapturedPair join(const VideoFrame& left, const VideoFrame& right);

/// For messages.
std::string size_of(const InputImage& image);

}  // namespace capture
}  // namespace cstereo
