// Stereo frames to output frames, for one run of the element. Failures throw Error.
#pragma once

#include <functional>
#include <string>

#include "apps/gst/settings.h"
#include "cstereo/pipeline.h"
#include "lib/capture/video_frame.h"

namespace cstereo {
namespace gst {

class Converter {
 public:
  /// Told each of the pipeline's notices.
  using Notify = std::function<void(const std::string&)>;

  /// Reads the calibration, and refuses now what could not give this output.
  Converter(Setup setup, const Options& options, Notify notify);

  /// Prepares for frames like this one, and returns the geometry that holds the output's size.
  RectifiedGeometry fit_to(const capture::VideoFrame& frame);

  /// If it throws, the earlier options stay in force.
  void change(const Options& options);

  /// Whether it takes frames in CUDA memory.
  bool on_gpu() const { return pipeline_.options().backend == Backend::Cuda; }

  /// The next frame does not follow on from the last.
  void note_cut() { after_cut_ = true; }

  /// At the end of the stream: tells of a health check that was still running.
  void finish() {
    for (const Notice& notice : pipeline_.finish()) notify_(notice.text);
  }

  /// Only a live source is taken to have stalled when its frames repeat.
  void set_live(bool live) { live_ = live; }

  /// Writes every pixel of `output`, which has the size that fit_to() returned. Returns the states
  /// of the left and the right camera.
  std::array<CameraState, 2> convert(const capture::VideoFrame& input, GstClockTime time,
                                     const InputImage& output);

 private:
  const Setup setup_;
  const FrameViews views_;
  const Notify notify_;
  Pipeline pipeline_;
  std::int64_t time_ns_ = 0;  // The last that a buffer had.
  bool after_cut_ = false, live_ = false;
};

}  // namespace gst
}  // namespace cstereo
