// One video frame, mapped for reading, and its split into a pair.
#pragma once

#include <gst/gst.h>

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

struct Frame {
  InputImage image;                    ///< Of a planar YUV frame, the luma plane.
  bool chroma_apart = false;           ///< So `image` is not all of the frame.
  std::shared_ptr<const void> pixels;  ///< Keeps the buffer mapped.
  std::int64_t time_ns = -1;           ///< -1: it has no timestamp.
  std::int64_t period_ns = 0;          ///< 0: its rate is not declared.
  Clock::time_point arrival;
  bool after_cut = false;
};

/// The caps of the formats that need no conversion.
std::string readable_caps();

/// The caps of frames like `image`. A rate of 0 is one that varies.
std::string raw_caps(const InputImage& image, double frames_per_second);

/// Views a sample's pixels in place. `time_ns` is the running time of its pipeline.
Frame map_frame(GstSample* sample);

/// These throw Error for frames that cannot be a pair.
CapturedPair split(const Frame& frame, FrameLayout layout);
CapturedPair join(const Frame& left, const Frame& right);

/// For messages.
std::string size_of(const InputImage& image);
std::string number_text(double value);

}  // namespace capture
}  // namespace cstereo
