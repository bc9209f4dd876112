// Which decoders a source may use, and which of its encoded frames they get.
#pragma once

#include <gst/gst.h>

#include <atomic>
#include <functional>
#include <utility>

namespace cstereo {
namespace capture {

/// It must outlive the streaming threads of the pipeline that it guards.
class DecoderGuard {
 public:
  /// `on_damage` is called on a streaming thread, for each frame that is dropped.
  DecoderGuard(const std::atomic<bool>& live, std::function<void()> on_damage)
      : live_(live), on_damage_(std::move(on_damage)) {}

  /// Guards every decoder that is in `element`, or is added to it later.
  void guard(GstElement* element);

  /// Whether frames are predicted from others, as in H.264. A still scene then repeats exactly.
  bool has_predicted_frames() const { return predicted_; }

 private:
  struct Stream;
  static void on_element_added(GstBin* bin, GstElement* element, DecoderGuard* self);
  static GstPadProbeReturn on_encoded_frame(GstPad* pad, GstPadProbeInfo* info, gpointer stream);

  const std::atomic<bool>& live_;
  std::function<void()> on_damage_;
  std::atomic<bool> predicted_{false};
};

}  // namespace capture
}  // namespace cstereo
