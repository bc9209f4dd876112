// One connection to a source: its pipeline, through a decoder if it needs one, to an appsink.
#pragma once

#include <gst/app/gstappsink.h>

#include <atomic>
#include <functional>
#include <string>

#include "lib/capture/decoders.h"
#include "lib/capture/media_pipeline.h"
#include "lib/capture/source.h"
#include "lib/capture/video_frame.h"

namespace cstereo {
namespace capture {

class Receiver {
 public:
  struct Handlers {
    /// Runs on a streaming thread, and may block or throw. For a live source `now_ns` and the
    /// frame's time are on the system's monotonic clock; for a file `now_ns` is -1.
    std::function<void(VideoFrame frame, std::int64_t now_ns)> on_frame;
    std::function<void()>
        on_damage;  ///< Runs on a streaming thread, for each frame that is dropped.
    std::function<void(const std::string&)> on_mode;  ///< Told the mode of a V4L2 camera.
  };

  /// Starts the pipeline. Throws Error.
  Receiver(const Source& source, const CaptureOptions& options, Handlers handlers);

  /// As MediaPipeline::wait_for_end.
  bool wait_for_end(std::chrono::milliseconds timeout) { return pipeline_.wait_for_end(timeout); }

 private:
  void connect_source(const Source& source);
  void connect_sink();
  void choose_mode(const std::string& node, const CaptureOptions& options);
  void link_decoder(GstPad* pad, const GstCaps* caps);
  static void on_decoded_pad(GstElement* decoder, GstPad* pad, Receiver* self);
  static void on_last_pad(GstElement* decoder, Receiver* self);
  static GstFlowReturn on_sample(GstAppSink* sink, Receiver* self);

  Handlers handlers_;
  const bool device_memory_;
  std::atomic<bool> live_{false}, has_video_{false};
  DecoderGuard decoders_;
  Owned<GstClock> clock_;
  MediaPipeline pipeline_;  ///< Last, so that its threads stop before the rest is destroyed.
};

}  // namespace capture
}  // namespace cstereo
