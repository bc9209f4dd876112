// Pushes the element's frames downstream from a thread of its own. The next frame is then matched
// while an encoder works on the last, or while a sink waits for its time.
#pragma once

#include <gst/gst.h>

#include "lib/base/worker.h"

namespace cstereo {
namespace gst {

/// Only the streaming thread may use it.
class Sender {
 public:
  explicit Sender(GstPad* pad) : pad_(pad) {}

  /// Waits until the last frame has gone, and returns downstream's answer to that one.
  GstFlowReturn send(GstBuffer* frame) {
    const GstFlowReturn last = wait();
    worker_.start([this, frame] { flow_ = gst_pad_push(pad_, frame); });
    return last;
  }

  /// The same wait, for whatever must not overtake that frame.
  GstFlowReturn wait() {
    worker_.wait();
    return flow_;
  }

  /// After a flush, or in a new segment, the last answer no longer holds.
  void restart() {
    wait();
    flow_ = GST_FLOW_OK;
  }

 private:
  GstPad* const pad_;
  GstFlowReturn flow_ = GST_FLOW_OK;
  Worker worker_;
};

}  // namespace gst
}  // namespace cstereo
