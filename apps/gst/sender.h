// Pushes the element's frames downstream from a thread of its own. The next frame is then matched
// while an encoder works on the last, or while a sink waits for its time.
#pragma once

#include <gst/gst.h>

#include <atomic>

#include "lib/base/worker.h"

namespace cstereo {
namespace gst {

/// Only the streaming thread may use it.
class Sender {
 public:
  explicit Sender(GstPad* pad) : pad_(pad) {}

  /// Waits until this frame makes at `most` so many on their way. Returns any refusal of an earlier
  /// one, once.
  GstFlowReturn send(GstBuffer* frame, std::size_t most) {
    worker_.wait(most - 1);
    const GstFlowReturn earlier = flow_.exchange(GST_FLOW_OK);
    worker_.start([this, frame] { push(frame); }, most);
    return earlier;
  }

  /// Waits until all have gone, for whatever must not overtake them. Returns any refusal.
  GstFlowReturn wait() {
    worker_.wait();
    return flow_;
  }

  /// After a flush, or in a new segment, a refusal no longer holds.
  void restart() {
    wait();
    flow_ = GST_FLOW_OK;
  }

 private:
  void push(GstBuffer* frame) {
    const GstFlowReturn flow = gst_pad_push(pad_, frame);
    if (flow != GST_FLOW_OK) flow_ = flow;
  }

  GstPad* const pad_;
  std::atomic<GstFlowReturn> flow_{GST_FLOW_OK};
  Worker worker_;
};

}  // namespace gst
}  // namespace cstereo
